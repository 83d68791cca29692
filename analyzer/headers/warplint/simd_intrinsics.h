// Arithmetic on the bytes or half-words of one register, and the dynamic-programming functions.
#pragma once

#include "math_functions.h"

// One PTX video instruction on two half-words (name2) and on four bytes (name4).
#define __WARPLINT_VIDEO_OF(lanes, name, instruction, modifiers) \
    __WARPLINT_MATH unsigned name##lanes(unsigned a, unsigned b) \
    { \
        unsigned result; \
        __asm__(instruction #lanes modifiers " %0, %1, %2, %3;" \
                : "=r"(result) \
                : "r"(a), "r"(b), "r"(0)); \
        return result; \
    }

#define __WARPLINT_VIDEO(name, instruction, modifiers) \
    __WARPLINT_VIDEO_OF(2, name, instruction, modifiers) \
    __WARPLINT_VIDEO_OF(4, name, instruction, modifiers)

#define __WARPLINT_VIDEO_BY_SIGN(name, instruction, modifiers) \
    __WARPLINT_VIDEO(name##s, instruction, ".s32.s32.s32" modifiers) \
    __WARPLINT_VIDEO(name##u, instruction, ".u32.u32.u32" modifiers)

__WARPLINT_VIDEO(__vadd, "vadd", ".u32.u32.u32")
__WARPLINT_VIDEO(__vaddss, "vadd", ".s32.s32.s32.sat")
__WARPLINT_VIDEO(__vaddus, "vadd", ".u32.u32.u32.sat")
__WARPLINT_VIDEO(__vsub, "vsub", ".u32.u32.u32")
__WARPLINT_VIDEO(__vsubss, "vsub", ".s32.s32.s32.sat")
__WARPLINT_VIDEO(__vsubus, "vsub", ".u32.u32.u32.sat")
__WARPLINT_VIDEO_BY_SIGN(__vabsdiff, "vabsdiff", "")
__WARPLINT_VIDEO_BY_SIGN(__vsad, "vabsdiff", ".add")
__WARPLINT_VIDEO_BY_SIGN(__vavg, "vavrg", "")
__WARPLINT_VIDEO_BY_SIGN(__vmin, "vmin", "")
__WARPLINT_VIDEO_BY_SIGN(__vmax, "vmax", "")

// __vset leaves 1 in each lane that compares true, and __vcmp fills that lane with ones.
#define __WARPLINT_VIDEO_COMPARISON(name, modifiers) \
    __WARPLINT_VIDEO(__vset##name, "vset", modifiers) \
    __WARPLINT_MATH unsigned __vcmp##name##2(unsigned a, unsigned b) \
    { \
        return __vset##name##2(a, b) * 0xffffu; \
    } \
    __WARPLINT_MATH unsigned __vcmp##name##4(unsigned a, unsigned b) \
    { \
        return __vset##name##4(a, b) * 0xffu; \
    }

#define __WARPLINT_VIDEO_ORDERING(relation) \
    __WARPLINT_VIDEO_COMPARISON(relation##s, ".s32.s32." #relation) \
    __WARPLINT_VIDEO_COMPARISON(relation##u, ".u32.u32." #relation)

__WARPLINT_VIDEO_COMPARISON(eq, ".u32.u32.eq")
__WARPLINT_VIDEO_COMPARISON(ne, ".u32.u32.ne")
__WARPLINT_VIDEO_ORDERING(lt)
__WARPLINT_VIDEO_ORDERING(le)
__WARPLINT_VIDEO_ORDERING(gt)
__WARPLINT_VIDEO_ORDERING(ge)

#define __WARPLINT_VIDEO_DERIVED(lanes, upper_bits) \
    __WARPLINT_MATH unsigned __vneg##lanes(unsigned a) { return __vsub##lanes(0, a); } \
    __WARPLINT_MATH unsigned __vnegss##lanes(unsigned a) { return __vsubss##lanes(0, a); } \
    __WARPLINT_MATH unsigned __vabs##lanes(unsigned a) { return __vabsdiffs##lanes(a, 0); } \
    __WARPLINT_MATH unsigned __vabsss##lanes(unsigned a) \
    { \
        return __vmaxs##lanes(a, __vnegss##lanes(a)); \
    } \
    __WARPLINT_MATH unsigned __vhaddu##lanes(unsigned a, unsigned b) \
    { \
        return (a & b) + (((a ^ b) & upper_bits) >> 1); \
    }

__WARPLINT_VIDEO_DERIVED(2, 0xfffefffeu)
__WARPLINT_VIDEO_DERIVED(4, 0xfefefefeu)

// The dynamic-programming (DPX) functions, which host code may call too.
namespace __warplint {

template <class _Integer> struct whole_word {
    typedef _Integer word;
    static __WARPLINT_BOTH word add(word a, word b) { return a + b; }
    static __WARPLINT_BOTH word min(word a, word b) { return ::min(a, b); }
    static __WARPLINT_BOTH word max(word a, word b) { return ::max(a, b); }
};

template <class _Half> struct half_words {
    typedef unsigned word;
    typedef _Half pair __attribute__((ext_vector_type(2)));
    static __WARPLINT_BOTH word add(word a, word b)
    {
        return bit_cast<word>(bit_cast<pair>(a) + bit_cast<pair>(b));
    }
    static __WARPLINT_BOTH word min(word a, word b)
    {
        return bit_cast<word>(__builtin_elementwise_min(bit_cast<pair>(a), bit_cast<pair>(b)));
    }
    static __WARPLINT_BOTH word max(word a, word b)
    {
        return bit_cast<word>(__builtin_elementwise_max(bit_cast<pair>(a), bit_cast<pair>(b)));
    }
};

typedef whole_word<int> s32;
typedef whole_word<unsigned> u32;
typedef half_words<short> s16x2;
typedef half_words<unsigned short> u16x2;

} // namespace __warplint

#define __WARPLINT_DPX_OF(pick, word, type) \
    static __WARPLINT_BOTH word __vi##pick##3_##type(word a, word b, word c) \
    { \
        return __warplint::type::pick(__warplint::type::pick(a, b), c); \
    } \
    static __WARPLINT_BOTH word __viadd##pick##_##type(word a, word b, word c) \
    { \
        return __warplint::type::pick(__warplint::type::add(a, b), c); \
    }

#define __WARPLINT_DPX_RELU(pick, word, type) \
    static __WARPLINT_BOTH word __vi##pick##_##type##_relu(word a, word b) \
    { \
        return __warplint::type::max(__warplint::type::pick(a, b), 0); \
    } \
    static __WARPLINT_BOTH word __vi##pick##3_##type##_relu(word a, word b, word c) \
    { \
        return __warplint::type::max(__vi##pick##3_##type(a, b, c), 0); \
    } \
    static __WARPLINT_BOTH word __viadd##pick##_##type##_relu(word a, word b, word c) \
    { \
        return __warplint::type::max(__viadd##pick##_##type(a, b, c), 0); \
    }

#define __WARPLINT_DPX_WITH_CHOICE(pick, word, sign) \
    static __WARPLINT_BOTH word __vib##pick##_##sign##32(word a, word b, bool *chose_a) \
    { \
        *chose_a = pick(a, b) == a; \
        return pick(a, b); \
    } \
    static __WARPLINT_BOTH unsigned __vib##pick##_##sign##16x2(unsigned a, unsigned b, bool *high, \
                                                               bool *low) \
    { \
        unsigned result = __warplint::sign##16x2 ::pick(a, b); \
        *high = (result ^ a) >> 16 == 0; \
        *low = (result ^ a) << 16 == 0; \
        return result; \
    }

#define __WARPLINT_DPX(pick) \
    __WARPLINT_DPX_OF(pick, int, s32) \
    __WARPLINT_DPX_OF(pick, unsigned, u32) \
    __WARPLINT_DPX_OF(pick, unsigned, s16x2) \
    __WARPLINT_DPX_OF(pick, unsigned, u16x2) \
    __WARPLINT_DPX_RELU(pick, int, s32) \
    __WARPLINT_DPX_RELU(pick, unsigned, s16x2) \
    __WARPLINT_DPX_WITH_CHOICE(pick, int, s) \
    __WARPLINT_DPX_WITH_CHOICE(pick, unsigned, u)

__WARPLINT_DPX(min)
__WARPLINT_DPX(max)
