// Brain floating point: __nv_bfloat16 and __nv_bfloat162.
#pragma once
#define __CUDA_BF16_H__
#define __CUDA_BF16_TYPES_EXIST__

#include "cuda_fp16.h"

__WARPLINT_NARROW_RAW_TYPES(__nv_bfloat16_raw, __nv_bfloat162_raw)

struct __align__(2) __nv_bfloat16 {
    __WARPLINT_NARROW_MEMBERS(__nv_bfloat16, __nv_bfloat16_raw)
#ifdef __CUDA_NO_BFLOAT16_CONVERSIONS__
    __WARPLINT_NARROW_EXPLICIT_CONVERSIONS(__nv_bfloat16)
#else
    __WARPLINT_NARROW_IMPLICIT_CONVERSIONS(__nv_bfloat16)
#endif
    explicit __WARPLINT_BOTH __nv_bfloat16(const __half value) : __x(__narrow(value.__widen())) {}

    __WARPLINT_BOTH float __widen() const { return __builtin_bit_cast(float, (unsigned)__x << 16); }
    static __WARPLINT_BOTH unsigned short __narrow(float value)
    {
        unsigned short bits;
        __WARPLINT_PTX("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
        return bits;
    }

protected:
    unsigned short __x;
};

__WARPLINT_BOTH __half::__half(const __nv_bfloat16 value) : __x(__narrow(value.__widen())) {}

__WARPLINT_NARROW_PAIR(__nv_bfloat16, __nv_bfloat162, __nv_bfloat162_raw)
__WARPLINT_NARROW_API(__nv_bfloat16, __nv_bfloat162, bfloat16, "bf16")

#ifndef __CUDA_NO_BFLOAT16_OPERATORS__
__WARPLINT_NARROW_OPERATORS(__nv_bfloat16, , __h, __hdiv, __nv_bfloat16(1.0f))
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
__WARPLINT_NARROW_OPERATORS(__nv_bfloat162, 2, __hb, __h2div, __float2bfloat162_rn(1.0f))
#endif

__WARPLINT_NARROW_ATOMIC_ADD(__nv_bfloat16, unsigned short, "h", "bf16")
__WARPLINT_NARROW_ATOMIC_ADD(__nv_bfloat162, unsigned, "r", "bf16x2")

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
