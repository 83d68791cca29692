// Half precision: __half and __half2.
#pragma once
#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__

#include "warplint/narrow_float.h"
#include "warplint/narrow_float_types.h"

__WARPLINT_NARROW_RAW_TYPES(__half_raw, __half2_raw)

struct __nv_bfloat16;

struct __align__(2) __half {
    __WARPLINT_NARROW_MEMBERS(__half, __half_raw)
#ifdef __CUDA_NO_HALF_CONVERSIONS__
    __WARPLINT_NARROW_EXPLICIT_CONVERSIONS(__half)
#else
    __WARPLINT_NARROW_IMPLICIT_CONVERSIONS(__half)
#endif
    explicit __WARPLINT_BOTH __half(const __nv_bfloat16 value);

    __WARPLINT_BOTH float __widen() const { return __builtin_bit_cast(_Float16, __x); }
    static __WARPLINT_BOTH unsigned short __narrow(float value)
    {
        return __builtin_bit_cast(unsigned short, (_Float16)value);
    }

protected:
    unsigned short __x;
};

__WARPLINT_NARROW_PAIR(__half, __half2, __half2_raw)
__WARPLINT_NARROW_API(__half, __half2, half, "f16")

#ifndef __CUDA_NO_HALF_OPERATORS__
__WARPLINT_NARROW_OPERATORS(__half, , __h, __hdiv, __half(1.0f))
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
__WARPLINT_NARROW_OPERATORS(__half2, 2, __hb, __h2div, __float2half2_rn(1.0f))
#endif

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 600
__WARPLINT_NARROW_ATOMIC_ADD(__half2, unsigned, "r", "f16x2")
#endif
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700
__WARPLINT_NARROW_ATOMIC_ADD(__half, unsigned short, "h", "f16")
#endif

typedef __half __nv_half, nv_half;
typedef __half2 __nv_half2, nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;
#ifndef CUDA_NO_HALF
typedef __half half;
typedef __half2 half2;
#endif

#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
