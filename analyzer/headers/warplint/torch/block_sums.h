// PyTorch's sums over a warp and a block. They are apart, since extensions keep their own copies.
#pragma once
#pragma clang system_header

#include "warps.h"

namespace at::native::cuda_utils {

// The sum is the first lane's.
template <class _Type> __WARPLINT_DEVICE _Type WarpReduceSum(_Type part)
{
#pragma unroll
    for (int distance = 16; distance >= 1; distance /= 2)
        part += WARP_SHFL_DOWN(part, distance);
    return part;
}

// The sum is the first thread's. `slots` is shared, has one element for each warp, and may still be
// in use by an earlier sum.
template <class _Type> __WARPLINT_DEVICE _Type BlockReduceSum(_Type part, _Type *slots)
{
    _Type of_warp = WarpReduceSum(part);
    __syncthreads();
    if (threadIdx.x % 32 == 0)
        slots[threadIdx.x / 32] = of_warp;
    __syncthreads();
    _Type gathered = threadIdx.x < blockDim.x / 32 ? slots[threadIdx.x] : _Type(0);
    return threadIdx.x < 32 ? WarpReduceSum(gathered) : gathered;
}

} // namespace at::native::cuda_utils
