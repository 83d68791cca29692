// The host's side of a PyTorch tensor, as declarations that accept any arguments.
#pragma once

#include <optional>
#include <ostream>
#include <tuple>
#include <vector>

#include "dispatch.h"

namespace __warplint {

// Made from any value or braced list.
struct anything {
    template <class... _Values> anything(const _Values &...) {}
};

} // namespace __warplint

#define __WARPLINT_ANY_ARGUMENTS \
    __warplint::anything = {}, __warplint::anything = {}, __warplint::anything = {}, \
    __warplint::anything = {}
#define __WARPLINT_TORCH_METHOD(result, name) result name(__WARPLINT_ANY_ARGUMENTS) const;
#define __WARPLINT_TORCH_FUNCTION(name) Tensor name(__warplint::anything, __WARPLINT_ANY_ARGUMENTS);

namespace c10 {

using std::nullopt;
using std::optional;

struct IntArrayRef : std::vector<int64_t> {
    using vector::vector;
    IntArrayRef(const std::vector<int64_t> &values);
    std::vector<int64_t> vec() const;
};

struct Device {
    Device(__warplint::anything type, int index = -1);
    DeviceType type() const;
    int index() const;
    bool is_cuda() const;
    bool is_cpu() const;
    bool operator==(const Device &other) const;
    bool operator!=(const Device &other) const;
};

// What both dtype() and the older type() return.
struct TypeMeta {
    operator ScalarType() const;
    ScalarType scalarType() const;
    ScalarType toScalarType() const;
    size_t itemsize() const;
    bool is_cuda() const;
};

struct TensorOptions {
    TensorOptions(__warplint::anything = {}, __warplint::anything = {});
    TypeMeta dtype() const;
    Device device() const;
    TensorOptions dtype(__warplint::anything) const;
    TensorOptions device(__warplint::anything, int index = -1) const;
    __WARPLINT_TORCH_METHOD(TensorOptions, requires_grad)
    __WARPLINT_TORCH_METHOD(TensorOptions, pinned_memory)
};

struct Scalar {
    template <class _Number> Scalar(_Number value);
    template <class _Number> _Number to() const;
};

TensorOptions dtype(__warplint::anything);
TensorOptions device(__warplint::anything);
std::ostream &operator<<(std::ostream &out, const TensorOptions &options);

} // namespace c10

namespace at {

using namespace c10;

struct Tensor {
    void *data_ptr() const;
    void *mutable_data_ptr() const;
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
    template <class _Element, size_t _Rank, template <class> class _Traits = DefaultPtrTraits,
              class _Index = int64_t>
    PackedTensorAccessor<_Element, _Rank, _Traits, _Index> packed_accessor() const;

    IntArrayRef sizes() const;
    IntArrayRef strides() const;
    ScalarType scalar_type() const;
    TypeMeta dtype() const;
    TypeMeta type() const;
    TensorOptions options() const;
    Device device() const;
    Tensor operator[](__warplint::anything index) const;
    Tensor operator-() const;
    int64_t size(int64_t dimension) const;
    int64_t stride(int64_t dimension) const;
    int64_t dim() const;
    int64_t ndimension() const;
    int64_t numel() const;
    int64_t element_size() const;
    int64_t itemsize() const;
    int64_t nbytes() const;
    int64_t get_device() const;
    __WARPLINT_TORCH_METHOD(bool, defined)
    __WARPLINT_TORCH_METHOD(bool, is_cuda)
    __WARPLINT_TORCH_METHOD(bool, is_cpu)
    __WARPLINT_TORCH_METHOD(bool, is_contiguous)
    __WARPLINT_TORCH_METHOD(bool, is_floating_point)
    __WARPLINT_TORCH_METHOD(bool, requires_grad)
    __WARPLINT_TORCH_METHOD(Tensor, contiguous)
    __WARPLINT_TORCH_METHOD(Tensor, clone)
    __WARPLINT_TORCH_METHOD(Tensor, detach)
    __WARPLINT_TORCH_METHOD(Tensor, to)
    __WARPLINT_TORCH_METHOD(Tensor, cpu)
    __WARPLINT_TORCH_METHOD(Tensor, cuda)
    __WARPLINT_TORCH_METHOD(Tensor, view)
    __WARPLINT_TORCH_METHOD(Tensor, view_as)
    __WARPLINT_TORCH_METHOD(Tensor, reshape)
    __WARPLINT_TORCH_METHOD(Tensor, flatten)
    __WARPLINT_TORCH_METHOD(Tensor, squeeze)
    __WARPLINT_TORCH_METHOD(Tensor, unsqueeze)
    __WARPLINT_TORCH_METHOD(Tensor, expand)
    __WARPLINT_TORCH_METHOD(Tensor, permute)
    __WARPLINT_TORCH_METHOD(Tensor, transpose)
    __WARPLINT_TORCH_METHOD(Tensor, t)
    __WARPLINT_TORCH_METHOD(Tensor, slice)
    __WARPLINT_TORCH_METHOD(Tensor, narrow)
    __WARPLINT_TORCH_METHOD(Tensor, select)
    __WARPLINT_TORCH_METHOD(Tensor, sum)
    __WARPLINT_TORCH_METHOD(Tensor, mean)
    __WARPLINT_TORCH_METHOD(Tensor, max)
    __WARPLINT_TORCH_METHOD(Tensor, min)
    __WARPLINT_TORCH_METHOD(Tensor, cumsum)
    __WARPLINT_TORCH_METHOD(Tensor, zero_)
    __WARPLINT_TORCH_METHOD(Tensor, fill_)
    __WARPLINT_TORCH_METHOD(Tensor, copy_)
    __WARPLINT_TORCH_METHOD(Tensor, resize_)
    __WARPLINT_TORCH_METHOD(Tensor, add_)
    __WARPLINT_TORCH_METHOD(Tensor, mul_)
    __WARPLINT_TORCH_METHOD(Tensor, new_empty)
    __WARPLINT_TORCH_METHOD(Tensor, new_zeros)
};

#define __WARPLINT_TENSOR_OPERATOR(symbol) \
    Tensor operator symbol(const Tensor &a, const Tensor &b); \
    Tensor operator symbol(const Tensor &a, double b); \
    Tensor operator symbol(double a, const Tensor &b);

__WARPLINT_TENSOR_OPERATOR(+)
__WARPLINT_TENSOR_OPERATOR(-)
__WARPLINT_TENSOR_OPERATOR(*)
__WARPLINT_TENSOR_OPERATOR(/)

__WARPLINT_TORCH_FUNCTION(empty)
__WARPLINT_TORCH_FUNCTION(empty_like)
__WARPLINT_TORCH_FUNCTION(empty_strided)
__WARPLINT_TORCH_FUNCTION(zeros)
__WARPLINT_TORCH_FUNCTION(zeros_like)
__WARPLINT_TORCH_FUNCTION(ones)
__WARPLINT_TORCH_FUNCTION(ones_like)
__WARPLINT_TORCH_FUNCTION(full)
__WARPLINT_TORCH_FUNCTION(full_like)
__WARPLINT_TORCH_FUNCTION(rand)
__WARPLINT_TORCH_FUNCTION(randn)
__WARPLINT_TORCH_FUNCTION(arange)
__WARPLINT_TORCH_FUNCTION(tensor)
__WARPLINT_TORCH_FUNCTION(from_blob)
__WARPLINT_TORCH_FUNCTION(cat)
__WARPLINT_TORCH_FUNCTION(stack)
__WARPLINT_TORCH_FUNCTION(matmul)
__WARPLINT_TORCH_FUNCTION(mm)
__WARPLINT_TORCH_FUNCTION(bmm)
__WARPLINT_TORCH_FUNCTION(addmm)
__WARPLINT_TORCH_FUNCTION(sum)
__WARPLINT_TORCH_FUNCTION(max)
__WARPLINT_TORCH_FUNCTION(min)
__WARPLINT_TORCH_FUNCTION(cumsum)

optional<Device> device_of(const Tensor &tensor);
using DeviceGuard = __warplint::anything;
using OptionalDeviceGuard = __warplint::anything;
using NoGradGuard = __warplint::anything;

} // namespace at
