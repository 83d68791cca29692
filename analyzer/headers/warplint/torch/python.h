// Stands in for pybind11 where Python's headers are missing. Bindings change no kernel, except that
// binding a function template's instance instantiates the kernels that it launches.
#pragma once
#pragma clang system_header

#include <stdexcept>
#include <string>

#define PYBIND11_MODULE(name, variable) void __warplint_bindings(pybind11::module_ &variable)

#define PYBIND11_MAKE_OPAQUE(...)

typedef struct _object PyObject;

namespace pybind11 {

// Any Python value, and anything that bindings are added to. What may take a lambda needs a body.
struct object {
    template <class... _Arguments> object(const _Arguments &...) {}
    template <class _Value> _Value cast() const;
    template <class _Key> object operator[](const _Key &) const;
    template <class... _Arguments> object operator()(const _Arguments &...) const { return {}; }
    static object &any_object();
    bool is_none() const;
    size_t size() const;

#define __WARPLINT_BINDING(name) \
    template <class... _Arguments> object &name(const _Arguments &...) const \
    { \
        return any_object(); \
    }
    __WARPLINT_BINDING(def)
    __WARPLINT_BINDING(def_static)
    __WARPLINT_BINDING(def_readonly)
    __WARPLINT_BINDING(def_readwrite)
    __WARPLINT_BINDING(def_property)
    __WARPLINT_BINDING(def_property_readonly)
    __WARPLINT_BINDING(def_submodule)
    __WARPLINT_BINDING(doc)
    __WARPLINT_BINDING(attr)
    __WARPLINT_BINDING(value)
    __WARPLINT_BINDING(export_values)
    __WARPLINT_BINDING(append)
};

typedef object module_, module, handle, arg, none, list, tuple, dict, bytes, bytearray, str, int_,
    float_, bool_, capsule, function, kw_only, gil_scoped_release, gil_scoped_acquire;

struct value_error : std::runtime_error {
    using runtime_error::runtime_error;
};
typedef value_error type_error, index_error, key_error;

// PyTorch's own headers declare this one.
template <class, class...> class class_ : public object {
public:
    using object::object;
};
template <class...> using enum_ = object;
template <class...> using call_guard = object;
template <class... _Types, class... _Arguments> object init(const _Arguments &...) { return {}; }
template <class... _Parameters> struct overload_picker {
    template <class _Result> object operator()(_Result (*)(_Parameters...)) const;
    template <class _Result, class _Class>
    object operator()(_Result (_Class::*)(_Parameters...)) const;
    template <class _Result, class _Class>
    object operator()(_Result (_Class::*)(_Parameters...) const, object) const;
};
template <class... _Parameters> constexpr overload_picker<_Parameters...> overload_cast{};
constexpr bool const_ = true;
template <class _Value> _Value cast(const object &);
template <class _Value> object cast(const _Value &, ...);
template <class... _Values> object make_tuple(const _Values &...);

namespace literals {
object operator""_a(const char *name, size_t length);
}

} // namespace pybind11

namespace py = pybind11;
