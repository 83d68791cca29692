// The host's small types: lists of sizes, devices, scalars and a tensor's options.
#pragma once

#include "dispatch.h"

namespace c10 {

using std::make_optional;
using std::nullopt;
using std::nullopt_t;
using std::optional;
using std::string_view;

struct Error : std::exception {};

template <class _Type> class ArrayRef {
    const _Type *Data;
    size_t Length;

public:
    typedef _Type value_type;
    ArrayRef();
    ArrayRef(const _Type &only);
    ArrayRef(const _Type *first, size_t count);
    ArrayRef(const _Type *first, const _Type *end);
    ArrayRef(const std::initializer_list<_Type> &values);
    template <class _Allocator> ArrayRef(const std::vector<_Type, _Allocator> &values);
    template <size_t _Count> ArrayRef(const std::array<_Type, _Count> &values);
    template <size_t _Count> ArrayRef(const _Type (&values)[_Count]);

    const _Type *begin() const, *end() const, *data() const;
    const _Type &operator[](size_t index) const, &at(size_t index) const;
    const _Type &front() const, &back() const;
    size_t size() const;
    bool empty() const, equals(ArrayRef other) const;
    ArrayRef slice(size_t first, size_t count = 0) const;
    std::vector<_Type> vec() const;
    friend bool operator==(ArrayRef, ArrayRef);
    friend bool operator!=(ArrayRef, ArrayRef);
    friend std::ostream &operator<<(std::ostream &, ArrayRef);
};

typedef ArrayRef<int64_t> IntArrayRef, IntList, SymIntArrayRef;
typedef int64_t SymInt;
typedef int8_t DeviceIndex;
typedef std::vector<int64_t> DimVector;
template <class _Type, unsigned = 0> using SmallVector = std::vector<_Type>;
template <class _Type> using List = std::vector<_Type>;

enum class DeviceType : int8_t { CPU, CUDA, HIP = 6, Meta = 14 };
enum class Layout : int8_t { Strided, Sparse, SparseCsr };
enum class MemoryFormat : int8_t { Contiguous, Preserve, ChannelsLast, ChannelsLast3d };
enum class DispatchKey { CPU, CUDA, Meta, Autograd, AutogradCUDA, Autocast };

constexpr DeviceType kCPU = DeviceType::CPU, kCUDA = DeviceType::CUDA, kMeta = DeviceType::Meta;
constexpr Layout kStrided = Layout::Strided, kSparse = Layout::Sparse;

struct Device {
    Device(DeviceType type, DeviceIndex index = -1);
    Device(const std::string &name);
    DeviceType type() const;
    DeviceIndex index() const;
    std::string str() const;
    bool is_cuda() const, is_cpu() const, has_index() const;
    friend bool operator==(const Device &, const Device &);
    friend bool operator!=(const Device &, const Device &);
};

// What both dtype() and the older type() return.
struct TypeMeta {
    template <class _Element> static TypeMeta Make();
    TypeMeta &operator=(ScalarType);
    operator ScalarType() const;
    ScalarType scalarType() const, toScalarType() const;
    TypeMeta toScalarType(ScalarType) const;
    size_t itemsize() const;
    string_view name() const;
    bool is_cuda() const;
};

struct TensorOptions {
    TensorOptions(__warplint::anything = {}, __warplint::anything = {});
    TensorOptions(ScalarType), TensorOptions(TypeMeta);
    TensorOptions(DeviceType), TensorOptions(Device);
    TypeMeta dtype() const;
    Device device() const;
    Layout layout() const;
    bool requires_grad() const;
    template <class _Element> TensorOptions dtype() const;
    __WARPLINT_METHODS(TensorOptions, (__warplint::anything), dtype, device, device_index, layout,
                       requires_grad, pinned_memory, memory_format)
};

struct Scalar {
    Scalar();
    template <class _Number, class = decltype((double)std::declval<_Number>())> Scalar(_Number);
    template <class _Number> _Number to() const;
    float toFloat() const;
    double toDouble() const;
    int toInt() const;
    int64_t toLong() const;
    bool toBool() const;
};

__WARPLINT_FUNCTIONS(TensorOptions, (), dtype, device, layout, requires_grad)
__WARPLINT_FUNCTIONS(bool, (ScalarType), isFloatingType, isIntegralType, isComplexType)
__WARPLINT_FUNCTIONS(ScalarType, (ScalarType), promoteTypes, toOpMathType, toAccumulateType)
size_t elementSize(ScalarType type);
std::string DeviceTypeName(DeviceType type, bool lower_case = false);
const char *toString(__warplint::anything);
ScalarType typeMetaToScalarType(TypeMeta type);
TypeMeta scalarTypeToTypeMeta(ScalarType type);
int64_t maybe_wrap_dim(int64_t dimension, int64_t rank);
int64_t multiply_integers(__WARPLINT_ANY_ARGUMENTS);
template <class... _Pieces> std::string str(const _Pieces &...);

#define __WARPLINT_PRINTABLE(type, ...) std::ostream &operator<<(std::ostream &, const type &);
__WARPLINT_EACH(__WARPLINT_PRINTABLE, (), ScalarType, DeviceType, Device, TypeMeta, TensorOptions)

} // namespace c10

namespace caffe2 {
using c10::TypeMeta;
}
