// Four-bit floating point, two values to a byte.
#pragma once
#define __CUDA_FP4_H__
#define __CUDA_FP4_TYPES_EXIST__

#include "cuda_fp6.h"

typedef unsigned char __nv_fp4_storage_t;
typedef unsigned char __nv_fp4x2_storage_t;
typedef unsigned short __nv_fp4x4_storage_t;
typedef enum __nv_fp4_interpretation_t { __NV_E2M1 } __nv_fp4_interpretation_t;

__WARPLINT_TINY_FORMAT(e2m1, __half2, "f16")
__WARPLINT_TINY_TYPES(fp4, e2m1)
__WARPLINT_TINY_CONVERSIONS(fp4, e2m1, __nv_fp4_interpretation_t, cudaRoundMode)
__WARPLINT_TINY_WIDENING(fp4, e2m1)
