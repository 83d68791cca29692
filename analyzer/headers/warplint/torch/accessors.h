// The views of a tensor that kernels take, with PyTorch's layouts, and its state for random
// numbers.
#pragma once

#include "numbers.h"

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

    __WARPLINT_BOTH TensorAccessor(_Element *data, const _Index *sizes, const _Index *strides)
        : data_(data), sizes_(sizes), strides_(strides)
    {
    }
    __WARPLINT_BOTH _Element *data() const { return data_; }
    __WARPLINT_BOTH _Index size(_Index dimension) const { return sizes_[dimension]; }
    __WARPLINT_BOTH _Index stride(_Index dimension) const { return strides_[dimension]; }
    __WARPLINT_BOTH decltype(auto) operator[](_Index i) const
    {
        if constexpr (_Rank == 1)
            return data_[strides_[0] * i];
        else
            return TensorAccessor<_Element, _Rank - 1, _Traits, _Index>(data_ + strides_[0] * i,
                                                                        sizes_ + 1, strides_ + 1);
    }
};

// The same with its sizes and strides inside, to be passed to a kernel.
template <class _Element, size_t _Rank, template <class> class _Traits = DefaultPtrTraits,
          class _Index = int64_t>
struct GenericPackedTensorAccessor {
    typename _Traits<_Element>::PtrType data_;
    _Index sizes_[_Rank], strides_[_Rank];

    GenericPackedTensorAccessor(_Element *data, __warplint::anything sizes,
                                __warplint::anything strides);
    GenericPackedTensorAccessor transpose(_Index first, _Index second) const;
    __WARPLINT_BOTH _Element *data() const { return data_; }
    __WARPLINT_BOTH _Index size(_Index dimension) const { return sizes_[dimension]; }
    __WARPLINT_BOTH _Index stride(_Index dimension) const { return strides_[dimension]; }
    __WARPLINT_BOTH decltype(auto) operator[](_Index i) const
    {
        return TensorAccessor<_Element, _Rank, _Traits, _Index>(data_, sizes_, strides_)[i];
    }
};

template <class _Element, size_t _Rank, template <class> class _Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<_Element, _Rank, _Traits, int32_t>;
template <class _Element, size_t _Rank, template <class> class _Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<_Element, _Rank, _Traits, int64_t>;
template <class _Element, size_t _Rank, template <class> class _Traits = DefaultPtrTraits,
          class _Index = int64_t>
using PackedTensorAccessor = GenericPackedTensorAccessor<_Element, _Rank, _Traits, _Index>;

// Inside a captured graph the seed and the offset are in device memory.
struct PhiloxCudaState {
    union Payload {
        uint64_t val;
        int64_t *ptr;
    } seed_, offset_;
    uint64_t offset_intragraph_;
    bool captured_;
};

namespace cuda {
namespace philox {

__WARPLINT_BOTH std::tuple<uint64_t, uint64_t> unpack(PhiloxCudaState state)
{
    if (state.captured_)
        return {*state.seed_.ptr, *state.offset_.ptr + state.offset_intragraph_};
    return {state.seed_.val, state.offset_.val};
}

} // namespace philox

namespace detail {

template <class _Element, class _Index> struct TensorInfo {
    _Element *data;
    _Index sizes[25], strides[25];
    int dims;

    TensorInfo(__WARPLINT_ANY_ARGUMENTS);
    void reduceDim(int dimension);
    int collapseDims(int kept = -1);
    __WARPLINT_BOTH bool isContiguous() const { return dims == 1 && strides[0] == 1; }
};

// From an element's number in row-major order. A rank of -1 stands for the tensor's own.
template <class _Element, class _Index, int _Rank> struct IndexToOffset {
    static __WARPLINT_BOTH _Index get(_Index number, const TensorInfo<_Element, _Index> &tensor)
    {
        _Index offset = 0;
        for (int d = (_Rank < 0 ? tensor.dims : _Rank) - 1; d > 0; number /= tensor.sizes[d--])
            offset += number % tensor.sizes[d] * tensor.strides[d];
        return offset + number * tensor.strides[0];
    }
};

} // namespace detail
} // namespace cuda
} // namespace at

// Older versions have this in place of std::array.
namespace at::detail {
template <class _Element, int _Count> struct Array {
    _Element data[_Count];
    Array() = default;
    __WARPLINT_BOTH Array(_Element each)
    {
        for (_Element &element : data)
            element = each;
    }
    __WARPLINT_BOTH _Element &operator[](int i) { return data[i]; }
    __WARPLINT_BOTH _Element operator[](int i) const { return data[i]; }
    static constexpr int size() { return _Count; }
};
} // namespace at::detail
