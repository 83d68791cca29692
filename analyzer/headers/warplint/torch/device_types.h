// The PyTorch types that kernels use: 16-bit floats, tensor accessors and accumulator types.
#pragma once

#include <stdint.h>

#include <type_traits>

#include "../../cuda_bf16.h"

// Arithmetic is done in float. Its result is narrowed again only if both operands were narrow.
#define __WARPLINT_TORCH_OPERATOR(type, symbol) \
    __WARPLINT_BOTH type operator symbol(type a, type b) { return (float)a symbol(float) b; } \
    template <class _Number, class = std::enable_if_t<std::is_arithmetic<_Number>::value>> \
    __WARPLINT_BOTH auto operator symbol(type a, _Number b) \
    { \
        return (float)a symbol b; \
    } \
    template <class _Number, class = std::enable_if_t<std::is_arithmetic<_Number>::value>> \
    __WARPLINT_BOTH auto operator symbol(_Number a, type b) \
    { \
        return a symbol(float) b; \
    } \
    __WARPLINT_BOTH type &operator symbol## = (type & a, type b) { return a = a symbol b; }

#define __WARPLINT_TORCH_FLOAT(type, native) \
    struct alignas(2) type { \
        unsigned short x; \
        type() = default; \
        __WARPLINT_BOTH type(float value) : x(native::__narrow(value)) {} \
        __WARPLINT_BOTH type(const native &value) \
            : x(__builtin_bit_cast(unsigned short, value)) {} \
        __WARPLINT_BOTH operator native() const { return __builtin_bit_cast(native, x); } \
        __WARPLINT_BOTH operator float() const { return __builtin_bit_cast(native, x).__widen(); } \
    }; \
    __WARPLINT_BOTH type operator-(type a) { return -(float)a; } \
    __WARPLINT_TORCH_OPERATOR(type, +) \
    __WARPLINT_TORCH_OPERATOR(type, -) \
    __WARPLINT_TORCH_OPERATOR(type, *) \
    __WARPLINT_TORCH_OPERATOR(type, /) \
    __WARPLINT_DEVICE type __ldg(const type *address) { return ::__ldg((const native *)address); }

namespace c10 {

__WARPLINT_TORCH_FLOAT(Half, __half)
__WARPLINT_TORCH_FLOAT(BFloat16, __nv_bfloat16)

} // namespace c10

#define __WARPLINT_TORCH_ATOMIC_ADD(type, native) \
    __WARPLINT_DEVICE type gpuAtomicAdd(type *address, type value) \
    { \
        return atomicAdd((native *)address, (native)value); \
    }

__WARPLINT_TORCH_ATOMIC_ADD(int, int)
__WARPLINT_TORCH_ATOMIC_ADD(float, float)
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700
__WARPLINT_TORCH_ATOMIC_ADD(double, double)
__WARPLINT_DEVICE c10::Half gpuAtomicAdd(c10::Half *address, c10::Half value)
{
    return atomicAdd((__half *)address, value.operator __half());
}
__WARPLINT_DEVICE c10::BFloat16 gpuAtomicAdd(c10::BFloat16 *address, c10::BFloat16 value)
{
    return atomicAdd((__nv_bfloat16 *)address, value.operator __nv_bfloat16());
}
#endif

namespace at {

template <class _Element> struct DefaultPtrTraits {
    typedef _Element *PtrType;
};

template <class _Element> struct RestrictPtrTraits {
    typedef _Element *__restrict__ PtrType;
};

// A view that borrows its sizes and strides. Indexing drops the first dimension.
template <class _Element, size_t _Rank, template <class> class _Traits = DefaultPtrTraits,
          class _Index = int64_t>
struct TensorAccessor {
    typename _Traits<_Element>::PtrType data_;
    const _Index *sizes_, *strides_;

    __WARPLINT_BOTH _Element *data() const { return data_; }
    __WARPLINT_BOTH _Index size(_Index dimension) const { return sizes_[dimension]; }
    __WARPLINT_BOTH _Index stride(_Index dimension) const { return strides_[dimension]; }
    __WARPLINT_BOTH decltype(auto) operator[](_Index i) const
    {
        if constexpr (_Rank == 1)
            return data_[strides_[0] * i];
        else
            return TensorAccessor<_Element, _Rank - 1, _Traits, _Index>{data_ + strides_[0] * i,
                                                                        sizes_ + 1, strides_ + 1};
    }
};

// The same with its sizes and strides inside, to be passed to a kernel.
template <class _Element, size_t _Rank, template <class> class _Traits = DefaultPtrTraits,
          class _Index = int64_t>
struct GenericPackedTensorAccessor {
    typename _Traits<_Element>::PtrType data_;
    _Index sizes_[_Rank], strides_[_Rank];

    __WARPLINT_BOTH _Element *data() const { return data_; }
    __WARPLINT_BOTH _Index size(_Index dimension) const { return sizes_[dimension]; }
    __WARPLINT_BOTH _Index stride(_Index dimension) const { return strides_[dimension]; }
    __WARPLINT_BOTH decltype(auto) operator[](_Index i) const
    {
        return TensorAccessor<_Element, _Rank, _Traits, _Index>{data_, sizes_, strides_}[i];
    }
};

template <class _Element, size_t _Rank, template <class> class _Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<_Element, _Rank, _Traits, int32_t>;
template <class _Element, size_t _Rank, template <class> class _Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<_Element, _Rank, _Traits, int64_t>;
template <class _Element, size_t _Rank, template <class> class _Traits = DefaultPtrTraits,
          class _Index = int64_t>
using PackedTensorAccessor = GenericPackedTensorAccessor<_Element, _Rank, _Traits, _Index>;

template <class _Element> using opmath_type = decltype(_Element() + 0.0f);
template <class _Element, bool _OnDevice>
using acc_type = std::conditional_t<__is_integral(_Element), int64_t, opmath_type<_Element>>;

} // namespace at
