// .warplint-baseline.yaml holds each kernel as it was before the edit that its comment names.
#include "../measured/mix.cuh"

// One more value: 41 registers for 40.
__global__ void one_register_more(float *x, int rounds) { mix<2, 31>(x, rounds); } // expect: regression registers 40 -> 41

// Four more values: 40 registers for 36, which keeps every block.
__global__ void within_the_step(float *x, int rounds) { mix<2, 30>(x, rounds); }

// The cap is new. That it spills is accepted; that it did not before is not.
__global__ void __maxnreg__(40) capped(float *x, int rounds) { mix<4, 60>(x, rounds); } // expect: regression more bytes spilled

// The table was 4 KB.
__global__ void larger_table(float *x) // expect: regression shared bytes 4096 -> 32768
{
    __shared__ float table[8192];
    table[threadIdx.x] = x[blockIdx.x * 256 + threadIdx.x];
    __syncthreads();
    x[blockIdx.x * 256 + threadIdx.x] = table[255 - threadIdx.x];
}

// The index was a constant.
__global__ void indexed(const int *which, double *x) // expect: regression more bytes of local memory
{
    int i = blockIdx.x * 256 + threadIdx.x;
    double choices[8];
    for (int k = 0; k < 8; k++)
        choices[k] = x[i] * k;
    x[i] = choices[which[i]];
}

void launch(float *x, double *y, const int *which)
{
    one_register_more<<<4096, 512>>>(x, 100);
    within_the_step<<<4096, 512>>>(x, 100);
    capped<<<4096, 256>>>(x, 100);
    larger_table<<<4096, 256>>>(x);
    indexed<<<4096, 256>>>(which, y);
}
