// The toolkit's libraries on top of our headers. NDEBUG makes libcu++ declare __assert_fail itself.
#define NDEBUG
#include <cub/block/block_reduce.cuh>
#include <cuda/barrier>
#include <cufft.h>
#include <thrust/complex.h>

__global__ void block_sum(float *p)
{
    using Reduce = cub::BlockReduce<float, 128>;
    __shared__ Reduce::TempStorage scratch;
    p[blockIdx.x] = Reduce(scratch).Sum(p[threadIdx.x]);
}

__global__ void shared_barrier()
{
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    if (threadIdx.x == 0)
        init(&barrier, blockDim.x);
    __syncthreads();
    barrier.arrive_and_wait();
}

__global__ void complex_numbers(cufftComplex *z, thrust::complex<float> *w)
{
    *w *= thrust::complex<float>(z->x, z->y);
}

__global__ void needs_no_library(int *p) { *p = 1; }
