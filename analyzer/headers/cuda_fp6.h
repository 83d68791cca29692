// Six-bit floating point, held a byte to a value.
#pragma once
#define __CUDA_FP6_H__
#define __CUDA_FP6_TYPES_EXIST__

#include "cuda_fp8.h"

typedef unsigned char __nv_fp6_storage_t;
typedef unsigned short __nv_fp6x2_storage_t;
typedef unsigned __nv_fp6x4_storage_t;
typedef enum __nv_fp6_interpretation_t { __NV_E2M3, __NV_E3M2 } __nv_fp6_interpretation_t;

__WARPLINT_TINY_FORMAT(e2m3, __half2, "f16")
__WARPLINT_TINY_FORMAT(e3m2, __half2, "f16")
__WARPLINT_TINY_TYPES(fp6, e2m3)
__WARPLINT_TINY_TYPES(fp6, e3m2)
__WARPLINT_TINY_CONVERSIONS(fp6, e2m3, __nv_fp6_interpretation_t, cudaRoundMode)
__WARPLINT_TINY_WIDENING(fp6, e2m3)
