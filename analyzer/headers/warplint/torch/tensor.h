// The host's side of a tensor. Sizes and shapes have PyTorch's signatures, since launches are
// computed from them; the other functions accept any arguments.
#pragma once

#include "accessors.h"
#include "options.h"

namespace at {

class Tensor;
typedef ArrayRef<Tensor> TensorList;
typedef std::tuple<Tensor, Tensor> __tensor_pair;

class Tensor {
    void *impl_;

public:
    Tensor();
    void *data_ptr() const, *mutable_data_ptr() const;
    const void *const_data_ptr() const;
    template <class _Element> _Element *data() const;
    template <class _Element> _Element *data_ptr() const;
    template <class _Element> _Element *mutable_data_ptr() const;
    template <class _Element> const _Element *const_data_ptr() const;
    template <class _Element> _Element item() const;
    template <class _Element, size_t _Rank> TensorAccessor<_Element, _Rank> accessor() const;
    template <class _Element, size_t _Rank, template <class> class _Traits = DefaultPtrTraits>
    PackedTensorAccessor32<_Element, _Rank, _Traits> packed_accessor32() const;
    template <class _Element, size_t _Rank, template <class> class _Traits = DefaultPtrTraits>
    PackedTensorAccessor64<_Element, _Rank, _Traits> packed_accessor64() const;

#define __WARPLINT_PACKED_ACCESSOR(name, ...) \
    template <class _Element, size_t _Rank, template <class> class _Traits = DefaultPtrTraits, \
              class _Index = int64_t> \
    PackedTensorAccessor<_Element, _Rank, _Traits, _Index> name() const;
    __WARPLINT_EACH(__WARPLINT_PACKED_ACCESSOR, (), packed_accessor, generic_packed_accessor)

    IntArrayRef sizes() const, strides() const, sym_sizes() const;
    int64_t size(int64_t dimension) const, stride(int64_t dimension) const;
    int64_t sym_size(int64_t dimension) const;
    int64_t dim() const, ndimension() const, numel() const, storage_offset() const;
    int64_t element_size() const, itemsize() const, _nnz() const;
    size_t nbytes() const;
    ScalarType scalar_type() const;
    TypeMeta dtype() const, type() const;
    TensorOptions options() const;
    Device device() const;
    DeviceIndex get_device() const, get_device_index() const;
    Layout layout() const;
    MemoryFormat suggest_memory_format(bool = false) const;
    Scalar item() const;
    std::string toString() const;
    Tensor data() const;
    Tensor operator[](__warplint::anything index) const;
    Tensor operator-() const, operator~() const;
    Tensor &operator=(const Scalar &) &&;
    Tensor &operator+=(__warplint::anything), &operator-=(__warplint::anything);
    Tensor &operator*=(__warplint::anything), &operator/=(__warplint::anything);
    Tensor max() const, min() const;

    __WARPLINT_METHODS(bool, (), defined, is_cuda, is_cpu, is_meta, is_contiguous, is_sparse,
                       is_floating_point, is_complex, is_pinned, is_same, is_same_size, equal,
                       requires_grad, has_storage, is_non_overlapping_and_dense, allclose)
    __WARPLINT_METHODS(Tensor, (IntArrayRef), view, reshape, expand, permute, repeat, as_strided,
                       new_empty, new_zeros, new_ones, new_full, new_empty_strided)
    __WARPLINT_METHODS(Tensor &, (IntArrayRef), resize_)
    __WARPLINT_METHODS(Tensor, (ScalarType), view, toType)
    __WARPLINT_METHODS(Tensor, (), contiguous, clone, detach, to, cpu, cuda, pin_memory, type_as,
                       view_as, reshape_as, expand_as, flatten, unflatten, squeeze, unsqueeze,
                       transpose, t, mT, movedim, slice, narrow, select, flip, roll, unfold, grad,
                       index, index_select, gather, scatter, masked_select, masked_fill, nonzero,
                       repeat_interleave, diagonal, tril, triu)
    __WARPLINT_METHODS(Tensor, (), sum, mean, prod, amax, amin, argmax, argmin, argsort, cumsum,
                       cumprod, norm, var, all, any, bincount, softmax, log_softmax, matmul, mm,
                       bmm, addmm, dot, inverse, eq, ne, lt, le, gt, ge, logical_and, logical_or,
                       logical_not, isnan, isinf)
    __WARPLINT_METHODS(Tensor, (), add, sub, mul, div, neg, abs, pow, square, sqrt, rsqrt,
                       reciprocal, exp, log, log2, sin, cos, tanh, sigmoid, relu, floor, ceil,
                       round, sign, clamp, clamp_min, clamp_max, remainder, floor_divide, conj)
    __WARPLINT_METHODS(Tensor &, (), zero_, fill_, copy_, add_, sub_, mul_, div_, neg_, abs_, exp_,
                       log_, sqrt_, pow_, clamp_, clamp_min_, addmm_, addcmul_, masked_fill_,
                       index_put_, index_add_, index_fill_, index_copy_, scatter_, scatter_add_,
                       squeeze_, unsqueeze_, transpose_, t_, resize_as_, set_, uniform_, normal_,
                       random_, requires_grad_, set_requires_grad, true_divide_, record_stream)
    __WARPLINT_METHODS(__tensor_pair, (int64_t), max, min, topk, median, kthvalue, cummax)
    __WARPLINT_METHODS(__tensor_pair, (), sort, aminmax)
    __WARPLINT_METHODS(std::vector<Tensor>, (), split, split_with_sizes, chunk, unbind)
    __WARPLINT_METHODS(Tensor, (), __any_operator) // recovery puts it for a name that is not here
};

typedef Tensor TensorBase;

#define __WARPLINT_TENSOR_OPERATOR(symbol, ...) \
    Tensor operator symbol(const Tensor &, const Tensor &); \
    Tensor operator symbol(const Tensor &, const Scalar &); \
    Tensor operator symbol(const Scalar &, const Tensor &);

__WARPLINT_EACH(__WARPLINT_TENSOR_OPERATOR, (), +, -, *, /, %, &, |, ^, <, <=, >, >=, ==, !=)
__WARPLINT_PRINTABLE(Tensor)

__WARPLINT_FUNCTIONS(Tensor, (IntArrayRef), empty, zeros, ones, full, rand, randn)
__WARPLINT_FUNCTIONS(Tensor, (IntArrayRef, IntArrayRef), empty_strided)
__WARPLINT_FUNCTIONS(Tensor, (void *, IntArrayRef), from_blob)
__WARPLINT_FUNCTIONS(Tensor, (TensorList), cat, concat, stack)
__WARPLINT_FUNCTIONS(Tensor, (), arange, linspace, eye, tensor, scalar_tensor, randint, randperm,
                     einsum, where, __any_operator)
__WARPLINT_FUNCTIONS(Tensor, (const Tensor &), empty_like, zeros_like, ones_like, full_like,
                     rand_like, randn_like, randint_like, clone, reshape, flatten, squeeze,
                     unsqueeze, transpose, permute, narrow, slice, select, flip, roll, index_select,
                     gather, scatter, masked_select, nonzero, repeat_interleave, constant_pad_nd,
                     pad, view_as_real, view_as_complex, tril, triu, searchsorted, bincount)
__WARPLINT_FUNCTIONS(Tensor, (const Tensor &), sum, mean, prod, amax, amin, argmax, argmin, argsort,
                     cumsum, cumprod, norm, all, any, softmax, log_softmax, matmul, mm, bmm, addmm,
                     baddbmm, linear, dot, cross, inverse, conv1d, conv2d, conv3d, layer_norm, eq,
                     ne, lt, le, gt, ge, isnan, isinf)
__WARPLINT_FUNCTIONS(Tensor, (const Tensor &), add, sub, mul, div, neg, abs, pow, square, sqrt,
                     rsqrt, reciprocal, exp, log, log2, sin, cos, tanh, sigmoid, relu, gelu, silu,
                     floor, ceil, round, sign, clamp, clamp_min, clamp_max, maximum, minimum)
__WARPLINT_FUNCTIONS(Tensor &, (const Tensor &), add_out, mul_out, div_out, sum_out, cumsum_out,
                     mm_out, bmm_out, addmm_out, matmul_out, index_select_out)
__WARPLINT_FUNCTIONS(__tensor_pair, (const Tensor &), sort, topk, aminmax, _unique)
__WARPLINT_FUNCTIONS(__tensor_pair, (const Tensor &, int64_t), max, min)
__WARPLINT_FUNCTIONS(std::vector<Tensor>, (const Tensor &), split, chunk, unbind)
__WARPLINT_FUNCTIONS(bool, (const Tensor &), equal, allclose, is_floating_point)
Tensor max(const Tensor &), max(const Tensor &, const Tensor &);
Tensor min(const Tensor &), min(const Tensor &, const Tensor &);
typedef std::tuple<Tensor, Tensor, Tensor> __tensor_triple;
__WARPLINT_FUNCTIONS(__tensor_triple, (const Tensor &), unique_consecutive, unique_dim, _unique2)
int64_t numel(const Tensor &tensor), size(const Tensor &tensor, int64_t dimension);
optional<Device> device_of(__warplint::anything tensor);

namespace indexing {
typedef __warplint::anything Slice, TensorIndex;
constexpr nullopt_t None = nullopt;
extern const TensorIndex Ellipsis;
} // namespace indexing

struct TensorArg {
    TensorArg(const Tensor &tensor, const char *name, int position);
    const Tensor *operator->() const, &operator*() const;
};

typedef const char *CheckedFrom;

__WARPLINT_FUNCTIONS(void, (CheckedFrom), checkAllSameGPU, checkAllSameType, checkAllSameSize,
                     checkAllContiguous, checkAllDefined, checkSameGPU, checkSameType,
                     checkSameSize, checkSameDim, checkContiguous, checkDefined, checkDeviceType,
                     checkDim, checkDimRange, checkSize, checkNumel, checkScalarType,
                     checkScalarTypes)

namespace cuda::detail {
template <class _Element, class _Index> TensorInfo<_Element, _Index> getTensorInfo(const Tensor &);
bool canUse32BitIndexMath(const Tensor &tensor, int64_t most = 0);
} // namespace cuda::detail

namespace cuda {
bool check_device(TensorList tensors);
}

namespace sparse {
using SparseTensor = Tensor;
}

namespace native {
using cuda::detail::canUse32BitIndexMath;
}

} // namespace at
