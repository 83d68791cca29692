#include "mix.cuh"

__global__ void __launch_bounds__(256, 8) squeezed(float *x, int rounds) // expect: register-spill __launch_bounds__(256, 8) allows 32
{
    mix<4, 60>(x, rounds);
}

__global__ void __maxnreg__(40) capped(float *x, int rounds) // expect: register-spill __maxnreg__ allows 40
{
    mix<4, 60>(x, rounds);
}

__global__ void __launch_bounds__(256, 2) roomy(float *x, int rounds) { mix<4, 60>(x, rounds); }

void launch(float *x)
{
    squeezed<<<4096, 256>>>(x, 100);
    capped<<<4096, 256>>>(x, 100);
    roomy<<<4096, 256>>>(x, 100);
}
