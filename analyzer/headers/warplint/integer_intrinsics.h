// Bit counting, wide and narrow multiplication, funnel shifts and dot products.
#pragma once

#include "math_functions.h"
#include "vectors.h"

__WARPLINT_MATH int __popc(unsigned x) { return __builtin_popcount(x); }
__WARPLINT_MATH int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__WARPLINT_MATH int __clz(int x) { return __builtin_clzg((unsigned)x, 32); }
__WARPLINT_MATH int __clzll(long long x) { return __builtin_clzg((unsigned long long)x, 64); }
__WARPLINT_MATH int __ffs(int x) { return __builtin_ffs(x); }
__WARPLINT_MATH int __ffsll(long long x) { return __builtin_ffsll(x); }
__WARPLINT_MATH unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__WARPLINT_MATH unsigned long long __brevll(unsigned long long x)
{
    return __builtin_bitreverse64(x);
}
__WARPLINT_MATH unsigned __fns(unsigned mask, unsigned base, int offset)
{
    return __nvvm_fns(mask, base, offset);
}
__WARPLINT_MATH unsigned __byte_perm(unsigned x, unsigned y, unsigned selector)
{
    return __nvvm_prmt(x, y, selector & 0x7777);
}

#define __WARPLINT_BYTE_SWAP(integer, bits) \
    static __WARPLINT_BOTH integer __nv_bswap##bits(integer x) { return __builtin_bswap##bits(x); }

__WARPLINT_BYTE_SWAP(unsigned short, 16)
__WARPLINT_BYTE_SWAP(unsigned, 32)
__WARPLINT_BYTE_SWAP(unsigned long long, 64)

#define __WARPLINT_INTEGER_ARITHMETIC(u, sign) \
    __WARPLINT_MATH sign int __##u##mul24(sign int x, sign int y) \
    { \
        return __nvvm_mul24_##u##i(x, y); \
    } \
    __WARPLINT_MATH sign int __##u##mulhi(sign int x, sign int y) \
    { \
        return __nvvm_mulhi_##u##i(x, y); \
    } \
    __WARPLINT_MATH sign long long __##u##mul64hi(sign long long x, sign long long y) \
    { \
        return __nvvm_mulhi_##u##ll(x, y); \
    } \
    __WARPLINT_MATH unsigned __##u##sad(sign int x, sign int y, unsigned sum) \
    { \
        return __nvvm_sad_##u##i(x, y, sum); \
    } \
    __WARPLINT_MATH sign int __##u##hadd(sign int x, sign int y) \
    { \
        return (x & y) + ((x ^ y) >> 1); \
    } \
    __WARPLINT_MATH sign int __##u##rhadd(sign int x, sign int y) \
    { \
        return (x | y) - ((x ^ y) >> 1); \
    }

__WARPLINT_INTEGER_ARITHMETIC(, signed)
__WARPLINT_INTEGER_ARITHMETIC(u, unsigned)

#define __WARPLINT_TERNARY_PTX(integer, name, instruction) \
    __WARPLINT_MATH integer name(integer a, integer b, integer c) \
    { \
        integer result; \
        __asm__(instruction " %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(c)); \
        return result; \
    }

__WARPLINT_TERNARY_PTX(unsigned, __funnelshift_l, "shf.l.wrap.b32")
__WARPLINT_TERNARY_PTX(unsigned, __funnelshift_lc, "shf.l.clamp.b32")
__WARPLINT_TERNARY_PTX(unsigned, __funnelshift_r, "shf.r.wrap.b32")
__WARPLINT_TERNARY_PTX(unsigned, __funnelshift_rc, "shf.r.clamp.b32")

#define __WARPLINT_DOT_PRODUCT(integer, name, instruction, first, second) \
    __WARPLINT_TERNARY_PTX(integer, name, instruction) \
    __WARPLINT_MATH integer name(first a, second b, integer c) \
    { \
        return name(__builtin_bit_cast(integer, a), __builtin_bit_cast(integer, b), c); \
    }

__WARPLINT_DOT_PRODUCT(int, __dp4a, "dp4a.s32.s32", char4, char4)
__WARPLINT_DOT_PRODUCT(int, __dp2a_lo, "dp2a.lo.s32.s32", short2, char4)
__WARPLINT_DOT_PRODUCT(int, __dp2a_hi, "dp2a.hi.s32.s32", short2, char4)
__WARPLINT_DOT_PRODUCT(unsigned, __dp4a, "dp4a.u32.u32", uchar4, uchar4)
__WARPLINT_DOT_PRODUCT(unsigned, __dp2a_lo, "dp2a.lo.u32.u32", ushort2, uchar4)
__WARPLINT_DOT_PRODUCT(unsigned, __dp2a_hi, "dp2a.hi.u32.u32", ushort2, uchar4)
