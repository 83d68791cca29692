// PyTorch's element types, and the macros that run a lambda with scalar_t set to a tensor's.
#pragma once

#include "device_types.h"

namespace c10 {

enum class ScalarType : int8_t {
    Byte,
    Char,
    Short,
    Int,
    Long,
    Half,
    Float,
    Double,
    Bool = 11,
    BFloat16 = 15,
    Float8_e5m2 = 23,
    Float8_e4m3fn
};

enum class DeviceType : int8_t { CPU, CUDA };

constexpr DeviceType kCPU = DeviceType::CPU, kCUDA = DeviceType::CUDA;
constexpr ScalarType kFloat8_e5m2 = ScalarType::Float8_e5m2,
                     kFloat8_e4m3fn = ScalarType::Float8_e4m3fn;

template <ScalarType _Type> struct __element;

#define __WARPLINT_TORCH_ELEMENT(name, element) \
    constexpr ScalarType k##name = ScalarType::name; \
    template <> struct __element<k##name> { \
        typedef element type; \
    };

__WARPLINT_TORCH_ELEMENT(Byte, uint8_t)
__WARPLINT_TORCH_ELEMENT(Char, int8_t)
__WARPLINT_TORCH_ELEMENT(Short, int16_t)
__WARPLINT_TORCH_ELEMENT(Int, int)
__WARPLINT_TORCH_ELEMENT(Long, int64_t)
__WARPLINT_TORCH_ELEMENT(Half, Half)
__WARPLINT_TORCH_ELEMENT(Float, float)
__WARPLINT_TORCH_ELEMENT(Double, double)
__WARPLINT_TORCH_ELEMENT(Bool, bool)
__WARPLINT_TORCH_ELEMENT(BFloat16, BFloat16)

constexpr ScalarType kUInt8 = kByte, kInt8 = kChar, kInt16 = kShort, kInt32 = kInt, kInt64 = kLong;
constexpr ScalarType kFloat16 = kHalf, kFloat32 = kFloat, kFloat64 = kDouble;
constexpr ScalarType kU8 = kByte, kI8 = kChar, kI32 = kInt, kI64 = kLong;
constexpr ScalarType kF16 = kHalf, kF32 = kFloat, kF64 = kDouble;

} // namespace c10

#define AT_DISPATCH_SWITCH(type, name, ...) \
    [&] { \
        switch ((c10::ScalarType)(type)) { \
            __VA_ARGS__ \
        default: \
            __builtin_trap(); \
        } \
    }()

#define __WARPLINT_DISPATCH_CASE(alias, value, ...) \
    case value: { \
        using alias = typename c10::__element<value>::type; \
        return __VA_ARGS__(); \
    }

#define AT_DISPATCH_CASE(value, ...) __WARPLINT_DISPATCH_CASE(scalar_t, value, __VA_ARGS__)
#define AT_DISPATCH_CASE_FLOATING_TYPES(...) \
    AT_DISPATCH_CASE(c10::kDouble, __VA_ARGS__) AT_DISPATCH_CASE(c10::kFloat, __VA_ARGS__)
#define AT_DISPATCH_CASE_REDUCED_FLOATING_TYPES(...) \
    AT_DISPATCH_CASE(c10::kHalf, __VA_ARGS__) AT_DISPATCH_CASE(c10::kBFloat16, __VA_ARGS__)
#define AT_DISPATCH_CASE_INTEGRAL_TYPES(...) \
    AT_DISPATCH_CASE(c10::kByte, __VA_ARGS__) \
    AT_DISPATCH_CASE(c10::kChar, __VA_ARGS__) \
    AT_DISPATCH_CASE(c10::kShort, __VA_ARGS__) \
    AT_DISPATCH_CASE(c10::kInt, __VA_ARGS__) AT_DISPATCH_CASE(c10::kLong, __VA_ARGS__)
#define AT_DISPATCH_CASE_ALL_TYPES(...) \
    AT_DISPATCH_CASE_INTEGRAL_TYPES(__VA_ARGS__) AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__)

// A family of types, alone or with up to three more.
#define __WARPLINT_DISPATCH(family, type, name, ...) \
    AT_DISPATCH_SWITCH(type, name, AT_DISPATCH_CASE_##family##_TYPES(__VA_ARGS__))
#define __WARPLINT_DISPATCH_1(family, a, type, name, ...) \
    AT_DISPATCH_SWITCH(type, name, \
                       AT_DISPATCH_CASE_##family##_TYPES(__VA_ARGS__) \
                           AT_DISPATCH_CASE(a, __VA_ARGS__))
#define __WARPLINT_DISPATCH_2(family, a, b, type, name, ...) \
    AT_DISPATCH_SWITCH(type, name, \
                       AT_DISPATCH_CASE_##family##_TYPES(__VA_ARGS__) \
                           AT_DISPATCH_CASE(a, __VA_ARGS__) AT_DISPATCH_CASE(b, __VA_ARGS__))
#define __WARPLINT_DISPATCH_3(family, a, b, c, type, name, ...) \
    AT_DISPATCH_SWITCH(type, name, \
                       AT_DISPATCH_CASE_##family##_TYPES(__VA_ARGS__) \
                           AT_DISPATCH_CASE(a, __VA_ARGS__) AT_DISPATCH_CASE(b, __VA_ARGS__) \
                               AT_DISPATCH_CASE(c, __VA_ARGS__))

#define AT_DISPATCH_FLOATING_TYPES(...) __WARPLINT_DISPATCH(FLOATING, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND_HALF(...) \
    __WARPLINT_DISPATCH_1(FLOATING, c10::kHalf, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND(...) __WARPLINT_DISPATCH_1(FLOATING, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND2(...) __WARPLINT_DISPATCH_2(FLOATING, __VA_ARGS__)
#define AT_DISPATCH_REDUCED_FLOATING_TYPES(...) __WARPLINT_DISPATCH(REDUCED_FLOATING, __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES(...) __WARPLINT_DISPATCH(INTEGRAL, __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES_AND(...) __WARPLINT_DISPATCH_1(INTEGRAL, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES(...) __WARPLINT_DISPATCH(ALL, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND(...) __WARPLINT_DISPATCH_1(ALL, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND2(...) __WARPLINT_DISPATCH_2(ALL, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND3(...) __WARPLINT_DISPATCH_3(ALL, __VA_ARGS__)
#define AT_DISPATCH_INDEX_TYPES(type, name, ...) \
    AT_DISPATCH_SWITCH(type, name, \
                       __WARPLINT_DISPATCH_CASE(index_t, c10::kInt, __VA_ARGS__) \
                           __WARPLINT_DISPATCH_CASE(index_t, c10::kLong, __VA_ARGS__))
