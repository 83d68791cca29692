#include "mix.cuh"

__global__ void forty_one(float *x, int rounds) { mix<2, 31>(x, rounds); } // expect: occupancy-cliff 41 registers allow 2 blocks per SM, where 40 would allow 3
__global__ void forty(float *x, int rounds) { mix<2, 30>(x, rounds); }

// The same step, in a kernel that arithmetic bounds.
__global__ void busy_forty_one(float *x, int rounds) { mix<2, 31>(x, rounds); }

void launch(float *x)
{
    forty_one<<<65536, 512>>>(x, 1);
    forty<<<65536, 512>>>(x, 1);
    busy_forty_one<<<65536, 512>>>(x, 1000);
}
