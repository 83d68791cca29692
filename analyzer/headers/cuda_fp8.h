// Eight-bit floating point, and the exponent-only scale factors of block formats.
#pragma once
#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__

#include "warplint/tiny_float.h"

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

__WARPLINT_TINY_FORMAT(e4m3, __half2, "f16")
__WARPLINT_TINY_FORMAT(e5m2, __half2, "f16")
__WARPLINT_TINY_FORMAT(e8m0, __nv_bfloat162, "bf16")
__WARPLINT_TINY_TYPES(fp8, e4m3)
__WARPLINT_TINY_TYPES(fp8, e5m2)
__WARPLINT_TINY_TYPES(fp8, e8m0)
__WARPLINT_TINY_CONVERSIONS(fp8, e4m3, __nv_saturation_t, __nv_fp8_interpretation_t)
__WARPLINT_TINY_WIDENING(fp8, e4m3)

typedef __nv_fp8_storage_t __nv_e8m0_storage_t;
typedef __nv_fp8x2_storage_t __nv_e8m0x2_storage_t;
typedef __nv_fp8x2_e8m0 __nv_e8m0x2_e8m0;

__WARPLINT_TINY_FROM(e8m0, e8m0, float, float2, float, float2, , , __nv_saturation_t, cudaRoundMode)
__WARPLINT_TINY_FROM(e8m0, e8m0, double, double2, double, double2, , , __nv_saturation_t,
                     cudaRoundMode)
__WARPLINT_TINY_FROM(e8m0, e8m0, bfloat16raw, bfloat162raw, __nv_bfloat16_raw, __nv_bfloat162_raw,
                     __nv_bfloat16, __nv_bfloat162, __nv_saturation_t, cudaRoundMode)

__WARPLINT_BOTH __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(const __nv_fp8_storage_t x)
{
    return __warplint::e8m0::widen(x).x;
}
__WARPLINT_BOTH __nv_bfloat162_raw __nv_cvt_e8m0x2_to_bf162raw(const __nv_fp8x2_storage_t x)
{
    return __warplint::e8m0::widen(x);
}
