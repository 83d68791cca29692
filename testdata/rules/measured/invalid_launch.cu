#include "mix.cuh"

__global__ void heavy(float *x, int rounds) { mix<50, 2>(x, rounds); }

void launch(float *x)
{
    heavy<<<4096, 512>>>(x, 100); // expect: invalid-launch 512 threads of 156 registers
    heavy<<<4096, 384>>>(x, 100);
}
