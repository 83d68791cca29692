// PyTorch's wrappers of warp intrinsics. They are apart, since code that does without them writes
// its own.
#pragma once
#pragma clang system_header

#include "stand_in.h"

__WARPLINT_DEVICE unsigned ACTIVE_MASK() { return __activemask(); }
__WARPLINT_DEVICE void WARP_SYNC(unsigned mask = ~0u) { __syncwarp(mask); }
__WARPLINT_DEVICE unsigned WARP_BALLOT(int predicate, unsigned mask = ~0u)
{
    return __ballot_sync(mask, predicate);
}

#define __WARPLINT_TORCH_SHUFFLE(name, intrinsic) \
    template <class _Type> \
    __WARPLINT_DEVICE _Type name(_Type value, int lane, int width = 32, unsigned mask = ~0u) \
    { \
        if constexpr (c10::is_reduced_floating_point_v<_Type>) \
            return _Type(intrinsic(mask, (int)value.x, lane, width), _Type::from_bits()); \
        else if constexpr (std::is_same_v<_Type, c10::complex<float>> || \
                           std::is_same_v<_Type, c10::complex<double>>) \
            return _Type(intrinsic(mask, value.real(), lane, width), \
                         intrinsic(mask, value.imag(), lane, width)); \
        else \
            return intrinsic(mask, value, lane, width); \
    }

__WARPLINT_TORCH_SHUFFLE(WARP_SHFL, __shfl_sync)
__WARPLINT_TORCH_SHUFFLE(WARP_SHFL_XOR, __shfl_xor_sync)
__WARPLINT_TORCH_SHUFFLE(WARP_SHFL_UP, __shfl_up_sync)
__WARPLINT_TORCH_SHUFFLE(WARP_SHFL_DOWN, __shfl_down_sync)

template <class _Type> __WARPLINT_DEVICE _Type doLdg(const _Type *address)
{
    return __ldg(address);
}

// Older versions have this here. An extension's own copy is a better match.
namespace __warplint::thc {
template <class _Count, class _Step> __WARPLINT_BOTH auto THCCeilDiv(_Count count, _Step step)
{
    return (count + step - 1) / step;
}
} // namespace __warplint::thc
using namespace __warplint::thc;
