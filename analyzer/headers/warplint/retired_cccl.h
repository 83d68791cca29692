// What Thrust and CUB had until CUDA 13. This is included only in a file that fails for want of it.
#pragma once
#pragma clang system_header

namespace thrust {

template <class _In, class _Out> struct unary_function {
    using argument_type = _In;
    using result_type = _Out;
};

template <class _Left, class _Right, class _Out> struct binary_function {
    using first_argument_type = _Left;
    using second_argument_type = _Right;
    using result_type = _Out;
};

} // namespace thrust

#define CUB_MAX(a, b) ((a) < (b) ? (b) : (a))
#define CUB_MIN(a, b) ((a) > (b) ? (b) : (a))

#if __has_include(<thrust/iterator/transform_iterator.h>)
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

namespace cub {

__WARPLINT_DEVICE void CTA_SYNC() { __syncthreads(); }
__WARPLINT_DEVICE void WARP_SYNC(unsigned mask) { __syncwarp(mask); }
__WARPLINT_DEVICE unsigned LaneId() { return __nvvm_read_ptx_sreg_laneid(); }

template <class _Value, class = ptrdiff_t>
using CountingInputIterator = thrust::counting_iterator<_Value>;
template <class _Value, class = ptrdiff_t>
using ConstantInputIterator = thrust::constant_iterator<_Value>;
template <class _Value, class _Function, class _Iterator, class = ptrdiff_t>
using TransformInputIterator = thrust::transform_iterator<_Function, _Iterator, _Value, _Value>;

} // namespace cub
#endif
