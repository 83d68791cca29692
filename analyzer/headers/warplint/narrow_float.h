// What __half and __nv_bfloat16 have in common, as macros that cuda_fp16.h and cuda_bf16.h expand.
//
// `type` is the scalar, `pair` holds two of them, `name` is the word that stands for the type in
// function names (half, bfloat16) and `ptx` is its PTX type. Arithmetic is one PTX instruction on
// the bits; the rest goes through float, as it does on the hardware.
#pragma once

#include "../warplint_prelude.h"

// Instructions of one, two and three operands. `word` has the size of `type`, and `r` is its asm
// constraint.
#define __WARPLINT_NARROW_1(type, word, r, name, instruction) \
    __WARPLINT_BOTH type name(const type a) \
    { \
        word result; \
        __WARPLINT_PTX(instruction " %0, %1;" : "=" r(result) : r(__builtin_bit_cast(word, a))); \
        return __builtin_bit_cast(type, result); \
    }

#define __WARPLINT_NARROW_2(type, word, r, name, instruction) \
    __WARPLINT_BOTH type name(const type a, const type b) \
    { \
        word result; \
        __WARPLINT_PTX(instruction \
                       " %0, %1, %2;" : "=" r(result) : r(__builtin_bit_cast(word, a)), \
                       r(__builtin_bit_cast(word, b))); \
        return __builtin_bit_cast(type, result); \
    }

#define __WARPLINT_NARROW_3(type, word, r, name, instruction) \
    __WARPLINT_BOTH type name(const type a, const type b, const type c) \
    { \
        word result; \
        __WARPLINT_PTX(instruction \
                       " %0, %1, %2, %3;" : "=" r(result) : r(__builtin_bit_cast(word, a)), \
                       r(__builtin_bit_cast(word, b)), r(__builtin_bit_cast(word, c))); \
        return __builtin_bit_cast(type, result); \
    }

// One instruction on the scalar (__hadd, __hadd_sat) and on the pair (__hadd2, __hadd2_sat).
#define __WARPLINT_NARROW_OPERATION(arity, type, pair, ptx, stem, suffix, instruction) \
    __WARPLINT_NARROW_##arity(type, unsigned short, "h", stem##suffix, instruction "." ptx) \
        __WARPLINT_NARROW_##arity(pair, unsigned, "r", stem##2##suffix, instruction "." ptx "x2")

#define __WARPLINT_NARROW_ROUNDED(type, pair, ptx, operation) \
    __WARPLINT_NARROW_OPERATION(2, type, pair, ptx, __h##operation, , #operation) \
    __WARPLINT_NARROW_OPERATION(2, type, pair, ptx, __h##operation, _rn, #operation ".rn") \
    __WARPLINT_NARROW_OPERATION(2, type, pair, ptx, __h##operation, _sat, #operation ".sat")

#define __WARPLINT_NARROW_ARITHMETIC(type, pair, ptx) \
    __WARPLINT_NARROW_ROUNDED(type, pair, ptx, add) \
    __WARPLINT_NARROW_ROUNDED(type, pair, ptx, sub) \
    __WARPLINT_NARROW_ROUNDED(type, pair, ptx, mul) \
    __WARPLINT_NARROW_OPERATION(1, type, pair, ptx, __hneg, , "neg") \
    __WARPLINT_NARROW_OPERATION(1, type, pair, ptx, __habs, , "abs") \
    __WARPLINT_NARROW_OPERATION(2, type, pair, ptx, __hmin, , "min") \
    __WARPLINT_NARROW_OPERATION(2, type, pair, ptx, __hmax, , "max") \
    __WARPLINT_NARROW_OPERATION(2, type, pair, ptx, __hmin, _nan, "min.NaN") \
    __WARPLINT_NARROW_OPERATION(2, type, pair, ptx, __hmax, _nan, "max.NaN") \
    __WARPLINT_NARROW_OPERATION(3, type, pair, ptx, __hfma, , "fma.rn") \
    __WARPLINT_NARROW_OPERATION(3, type, pair, ptx, __hfma, _sat, "fma.rn.sat") \
    __WARPLINT_NARROW_OPERATION(3, type, pair, ptx, __hfma, _relu, "fma.rn.relu") \
    __WARPLINT_BOTH type __hdiv(const type a, const type b) \
    { \
        return type(__warplint::divide_approximately(a.__widen(), b.__widen())); \
    } \
    __WARPLINT_BOTH pair __h2div(const pair a, const pair b) \
    { \
        return pair(__hdiv(a.x, b.x), __hdiv(a.y, b.y)); \
    } \
    __WARPLINT_BOTH pair __hcmadd(const pair a, const pair b, const pair c) \
    { \
        return pair(__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), \
                    __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))); \
    }

// `holds` is an expression of the floats x and y.
#define __WARPLINT_NARROW_COMPARISON(type, pair, relation, holds) \
    __WARPLINT_BOTH bool __h##relation(const type a, const type b) \
    { \
        float x = a.__widen(), y = b.__widen(); \
        return holds; \
    } \
    __WARPLINT_BOTH bool __hb##relation##2(const pair a, const pair b) \
    { \
        return __h##relation(a.x, b.x) && __h##relation(a.y, b.y); \
    } \
    __WARPLINT_BOTH unsigned __h##relation##2_mask(const pair a, const pair b) \
    { \
        return (__h##relation(a.x, b.x) ? 0xffffu : 0) | \
               (__h##relation(a.y, b.y) ? 0xffff0000u : 0); \
    } \
    __WARPLINT_NARROW_2(pair, unsigned, "r", __h##relation##2, "set." #relation ".f16x2.f16x2")

#define __WARPLINT_NARROW_COMPARISONS(type, pair) \
    __WARPLINT_NARROW_COMPARISON(type, pair, eq, x == y) \
    __WARPLINT_NARROW_COMPARISON(type, pair, ne, __builtin_islessgreater(x, y)) \
    __WARPLINT_NARROW_COMPARISON(type, pair, lt, x < y) \
    __WARPLINT_NARROW_COMPARISON(type, pair, le, x <= y) \
    __WARPLINT_NARROW_COMPARISON(type, pair, gt, x > y) \
    __WARPLINT_NARROW_COMPARISON(type, pair, ge, x >= y) \
    __WARPLINT_NARROW_COMPARISON(type, pair, equ, !__builtin_islessgreater(x, y)) \
    __WARPLINT_NARROW_COMPARISON(type, pair, neu, x != y) \
    __WARPLINT_NARROW_COMPARISON(type, pair, ltu, !(x >= y)) \
    __WARPLINT_NARROW_COMPARISON(type, pair, leu, !(x > y)) \
    __WARPLINT_NARROW_COMPARISON(type, pair, gtu, !(x <= y)) \
    __WARPLINT_NARROW_COMPARISON(type, pair, geu, !(x < y)) \
    __WARPLINT_BOTH bool __hisnan(const type a) { return __hneu(a, a); } \
    __WARPLINT_BOTH pair __hisnan2(const pair a) { return __hneu2(a, a); } \
    __WARPLINT_BOTH int __hisinf(const type a) { return __builtin_isinf_sign(a.__widen()); }

#define __WARPLINT_NARROW_FUNCTION(type, pair, function, on_float) \
    __WARPLINT_DEVICE type h##function(const type a) { return type(on_float(a.__widen())); } \
    __WARPLINT_DEVICE pair h2##function(const pair a) \
    { \
        return pair(h##function(a.x), h##function(a.y)); \
    }

#define __WARPLINT_NARROW_FUNCTIONS(type, pair) \
    __WARPLINT_NARROW_FUNCTION(type, pair, ceil, ceilf) \
    __WARPLINT_NARROW_FUNCTION(type, pair, floor, floorf) \
    __WARPLINT_NARROW_FUNCTION(type, pair, rint, rintf) \
    __WARPLINT_NARROW_FUNCTION(type, pair, trunc, truncf) \
    __WARPLINT_NARROW_FUNCTION(type, pair, sqrt, __nvvm_sqrt_approx_ftz_f) \
    __WARPLINT_NARROW_FUNCTION(type, pair, rsqrt, __nvvm_rsqrt_approx_ftz_f) \
    __WARPLINT_NARROW_FUNCTION(type, pair, rcp, __nvvm_rcp_approx_ftz_f) \
    __WARPLINT_NARROW_FUNCTION(type, pair, sin, __sinf) \
    __WARPLINT_NARROW_FUNCTION(type, pair, cos, __cosf) \
    __WARPLINT_NARROW_FUNCTION(type, pair, exp, __expf) \
    __WARPLINT_NARROW_FUNCTION(type, pair, exp2, exp2f) \
    __WARPLINT_NARROW_FUNCTION(type, pair, exp10, __exp10f) \
    __WARPLINT_NARROW_FUNCTION(type, pair, log, __logf) \
    __WARPLINT_NARROW_FUNCTION(type, pair, log2, __log2f) \
    __WARPLINT_NARROW_FUNCTION(type, pair, log10, __log10f) \
    __WARPLINT_NARROW_FUNCTION(type, pair, tanh, tanhf) \
    __WARPLINT_NARROW_FUNCTION(type, pair, tanh_approx, __tanhf)

#define __WARPLINT_NARROW_INTEGER(type, name, integer, word, mode, to_whole) \
    __WARPLINT_BOTH integer __##name##2##word##_##mode(const type a) \
    { \
        return (integer)to_whole(a.__widen()); \
    } \
    __WARPLINT_BOTH type __##word##2##name##_##mode(const integer a) { return type((float)a); }

#define __WARPLINT_NARROW_ROUNDING_MODE(type, name, mode, to_whole) \
    __WARPLINT_NARROW_INTEGER(type, name, signed char, char, mode, to_whole) \
    __WARPLINT_NARROW_INTEGER(type, name, unsigned char, uchar, mode, to_whole) \
    __WARPLINT_NARROW_INTEGER(type, name, short, short, mode, to_whole) \
    __WARPLINT_NARROW_INTEGER(type, name, unsigned short, ushort, mode, to_whole) \
    __WARPLINT_NARROW_INTEGER(type, name, int, int, mode, to_whole) \
    __WARPLINT_NARROW_INTEGER(type, name, unsigned, uint, mode, to_whole) \
    __WARPLINT_NARROW_INTEGER(type, name, long long, ll, mode, to_whole) \
    __WARPLINT_NARROW_INTEGER(type, name, unsigned long long, ull, mode, to_whole) \
    __WARPLINT_BOTH type __float2##name##_##mode(const float a) { return type(a); }

#define __WARPLINT_NARROW_BIT_CASTS(type, name, integer, word) \
    __WARPLINT_BOTH integer __##name##_as_##word(const type a) \
    { \
        return __builtin_bit_cast(integer, a); \
    } \
    __WARPLINT_BOTH type __##word##_as_##name(const integer a) \
    { \
        return __builtin_bit_cast(type, a); \
    }

#define __WARPLINT_NARROW_CONVERSIONS(type, pair, name, ptx) \
    __WARPLINT_NARROW_ROUNDING_MODE(type, name, rn, __builtin_rintf) \
    __WARPLINT_NARROW_ROUNDING_MODE(type, name, rz, ) \
    __WARPLINT_NARROW_ROUNDING_MODE(type, name, ru, __builtin_ceilf) \
    __WARPLINT_NARROW_ROUNDING_MODE(type, name, rd, __builtin_floorf) \
    __WARPLINT_NARROW_BIT_CASTS(type, name, short, short) \
    __WARPLINT_NARROW_BIT_CASTS(type, name, unsigned short, ushort) \
    __WARPLINT_BOTH type __float2##name(const float a) { return type(a); } \
    __WARPLINT_BOTH type __double2##name(const double a) { return type(a); } \
    __WARPLINT_BOTH float __##name##2float(const type a) { return a.__widen(); } \
    __WARPLINT_BOTH pair __floats2##name##2_rn(const float low, const float high) \
    { \
        unsigned result; \
        __WARPLINT_PTX("cvt.rn." ptx "x2.f32 %0, %1, %2;" : "=r"(result) : "f"(high), "f"(low)); \
        return __builtin_bit_cast(pair, result); \
    } \
    __WARPLINT_BOTH pair __float2##name##2_rn(const float a) { return pair(type(a), type(a)); } \
    __WARPLINT_BOTH pair __float22##name##2_rn(const float2 a) \
    { \
        return __floats2##name##2_rn(a.x, a.y); \
    } \
    __WARPLINT_BOTH float2 __##name##22float2(const pair a) \
    { \
        return make_float2(a.x.__widen(), a.y.__widen()); \
    } \
    __WARPLINT_BOTH float __low2float(const pair a) { return a.x.__widen(); } \
    __WARPLINT_BOTH float __high2float(const pair a) { return a.y.__widen(); } \
    __WARPLINT_BOTH type __low2##name(const pair a) { return a.x; } \
    __WARPLINT_BOTH type __high2##name(const pair a) { return a.y; } \
    __WARPLINT_BOTH pair __low2##name##2(const pair a) { return pair(a.x, a.x); } \
    __WARPLINT_BOTH pair __high2##name##2(const pair a) { return pair(a.y, a.y); } \
    __WARPLINT_BOTH pair __lows2##name##2(const pair a, const pair b) { return pair(a.x, b.x); } \
    __WARPLINT_BOTH pair __highs2##name##2(const pair a, const pair b) { return pair(a.y, b.y); } \
    __WARPLINT_BOTH pair __lowhigh2highlow(const pair a) { return pair(a.y, a.x); } \
    __WARPLINT_BOTH pair __##name##2##name##2(const type a) { return pair(a, a); } \
    __WARPLINT_BOTH pair __halves2##name##2(const type a, const type b) { return pair(a, b); } \
    __WARPLINT_BOTH pair make_##name##2(const type a, const type b) { return pair(a, b); }

#define __WARPLINT_NARROW_SHUFFLE(type, pair, name, lane_type) \
    __WARPLINT_SHUFFLE_AS(name, lane_type, pair, unsigned) \
    static __WARPLINT_DEVICE type name##_sync(unsigned mask, type value, lane_type lane, \
                                              int width = 32) \
    { \
        return name##_sync(mask, pair(value, value), lane, width).x; \
    }

#define __WARPLINT_NARROW_ATOMIC_ADD(type, word, r, ptx) \
    static __WARPLINT_DEVICE type atomicAdd(type *const address, const type value) \
    { \
        word old; \
        __asm__ volatile("atom.add.noftz." ptx " %0, [%1], %2;" \
                         : "=" r(old) \
                         : "l"(address), r(__builtin_bit_cast(word, value)) \
                         : "memory"); \
        return __builtin_bit_cast(type, old); \
    }

#define __WARPLINT_NARROW_MOVES(type, pair) \
    __WARPLINT_NARROW_SHUFFLE(type, pair, __shfl, int) \
    __WARPLINT_NARROW_SHUFFLE(type, pair, __shfl_up, unsigned) \
    __WARPLINT_NARROW_SHUFFLE(type, pair, __shfl_down, unsigned) \
    __WARPLINT_NARROW_SHUFFLE(type, pair, __shfl_xor, int) \
    __WARPLINT_HINTED_16(type) \
    __WARPLINT_HINTED_32(pair)

#define __WARPLINT_NARROW_API(type, pair, name, ptx) \
    __WARPLINT_NARROW_CONVERSIONS(type, pair, name, ptx) \
    __WARPLINT_NARROW_ARITHMETIC(type, pair, ptx) \
    __WARPLINT_NARROW_COMPARISONS(type, pair) \
    __WARPLINT_NARROW_FUNCTIONS(type, pair) \
    __WARPLINT_NARROW_MOVES(type, pair)

namespace __warplint {

__WARPLINT_BOTH float divide_approximately(float x, float y)
{
#ifdef __CUDA_ARCH__
    return __fdividef(x, y);
#else
    return x / y;
#endif
}

} // namespace __warplint
