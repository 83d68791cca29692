#include <mma.h>
using namespace nvcuda;
__global__ void reuses_a_slot_after_a_matrix(float *x)
{
    __shared__ __align__(32) float tile[16 * 16];
    __shared__ float slots[32];
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
    wmma::fill_fragment(sums, x[0]);
    slots[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    float other = slots[31 - threadIdx.x];
    wmma::store_matrix_sync(tile, sums, 16, wmma::mem_row_major);
    slots[threadIdx.x] = other * 2;
    __syncthreads();
    x[threadIdx.x] = slots[0] + tile[threadIdx.x];
}
void store_tile() { reuses_a_slot_after_a_matrix<<<1, 32>>>(0); }
