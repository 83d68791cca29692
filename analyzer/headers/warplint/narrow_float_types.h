// The members and operators that __half and __nv_bfloat16, and their pairs, have in common.
// Each group can be switched off by a macro of the program's, so each is a macro of its own here.
#pragma once

#include "../warplint_prelude.h"

#define __WARPLINT_NARROW_RAW_TYPES(raw, pair_raw) \
    typedef struct __align__(2) { \
        unsigned short x; \
    } raw; \
    typedef struct __align__(4) { \
        unsigned short x, y; \
    } pair_raw;

// The type itself defines __narrow(float), which returns the bits, and __widen().
#define __WARPLINT_NARROW_MEMBERS(type, raw) \
    type() = default; \
    __WARPLINT_BOTH constexpr type(const raw &bits) : __x(bits.x) {} \
    __WARPLINT_BOTH type &operator=(const raw &bits) \
    { \
        __x = bits.x; \
        return *this; \
    } \
    __WARPLINT_BOTH volatile type &operator=(const raw &bits) volatile \
    { \
        __x = bits.x; \
        return *this; \
    } \
    __WARPLINT_BOTH volatile type &operator=(const volatile raw &bits) volatile \
    { \
        __x = bits.x; \
        return *this; \
    } \
    __WARPLINT_BOTH operator raw() const { return raw{__x}; } \
    __WARPLINT_BOTH operator raw() const volatile { return raw{__x}; }

#define __WARPLINT_NARROW_FROM(type, number) \
    __WARPLINT_BOTH type(const number value) : __x(__narrow((float)value)) {}

// One template stands for a conversion to each integer type. clang tries every conversion for each
// of hundreds of built-in operators, whenever it meets an operator on this type. The attribute
// rules out other types at half the cost of a failed substitution.
#define __WARPLINT_NARROW_TO_NUMBERS \
    __WARPLINT_BOTH operator float() const { return __widen(); } \
    template <class _Integer> \
    __WARPLINT_BOTH operator _Integer() const \
        __attribute__((enable_if(__is_integral(_Integer), "not an integer"))) \
    { \
        return (_Integer)__widen(); \
    } \
    __WARPLINT_BOTH constexpr operator bool() const { return (__x & 0x7fff) != 0; }

#define __WARPLINT_NARROW_ASSIGN(type, number) \
    __WARPLINT_BOTH type &operator=(const number value) \
    { \
        __x = __narrow((float)value); \
        return *this; \
    }

#define __WARPLINT_NARROW_EXCHANGE(type, number) \
    __WARPLINT_NARROW_FROM(type, number) \
    __WARPLINT_NARROW_ASSIGN(type, number)

#define __WARPLINT_NARROW_IMPLICIT_CONVERSIONS(type) \
    __WARPLINT_NARROW_EXCHANGE(type, float) \
    __WARPLINT_NARROW_EXCHANGE(type, short) \
    __WARPLINT_NARROW_EXCHANGE(type, unsigned short) \
    __WARPLINT_NARROW_EXCHANGE(type, int) \
    __WARPLINT_NARROW_EXCHANGE(type, unsigned) \
    __WARPLINT_NARROW_EXCHANGE(type, long long) \
    __WARPLINT_NARROW_EXCHANGE(type, unsigned long long) \
    __WARPLINT_NARROW_FROM(type, double) \
    __WARPLINT_NARROW_FROM(type, long) \
    __WARPLINT_NARROW_FROM(type, unsigned long) \
    __WARPLINT_NARROW_ASSIGN(type, double) \
    __WARPLINT_NARROW_TO_NUMBERS

// What is left when implicit conversions are off; the headers' own functions need it.
#define __WARPLINT_NARROW_EXPLICIT_CONVERSIONS(type) \
    explicit __WARPLINT_NARROW_FROM(type, float) explicit __WARPLINT_NARROW_FROM(type, double)

// The union makes a pair one word in the IR; two halves would be counted as two registers.
#define __WARPLINT_NARROW_PAIR(type, pair, pair_raw) \
    struct __align__(4) pair { \
        union { \
            unsigned __word; \
            struct { \
                type x, y; \
            }; \
        }; \
        pair() = default; \
        __WARPLINT_BOTH constexpr pair(const type &low, const type &high) : x(low), y(high) {} \
        __WARPLINT_BOTH pair(const pair_raw &bits) { *this = __builtin_bit_cast(pair, bits); } \
        template <class = void> __WARPLINT_BOTH pair &operator=(const pair_raw &bits) \
        { \
            return *this = pair(bits); \
        } \
        __WARPLINT_BOTH operator pair_raw() const { return __builtin_bit_cast(pair_raw, *this); } \
    };

#define __WARPLINT_NARROW_OPERATOR(type, symbol, function) \
    __WARPLINT_BOTH type operator symbol(const type &a, const type &b) { return function(a, b); } \
    __WARPLINT_BOTH type &operator symbol## = (type & a, const type &b) \
    { \
        return a = function(a, b); \
    }

#define __WARPLINT_NARROW_STEP(type, symbol, function, one) \
    __WARPLINT_BOTH type &operator symbol(type &a) { return a = function(a, one); } \
    __WARPLINT_BOTH type operator symbol(type &a, int) \
    { \
        type old = a; \
        a = function(a, one); \
        return old; \
    }

#define __WARPLINT_NARROW_RELATION(type, symbol, function) \
    __WARPLINT_BOTH bool operator symbol(const type &a, const type &b) { return function(a, b); }

// `lanes` is empty for the scalar and 2 for the pair, whose comparisons start with __hb.
#define __WARPLINT_NARROW_OPERATORS(type, lanes, compare, divide, one) \
    __WARPLINT_NARROW_OPERATOR(type, +, __hadd##lanes) \
    __WARPLINT_NARROW_OPERATOR(type, -, __hsub##lanes) \
    __WARPLINT_NARROW_OPERATOR(type, *, __hmul##lanes) \
    __WARPLINT_NARROW_OPERATOR(type, /, divide) \
    __WARPLINT_NARROW_STEP(type, ++, __hadd##lanes, one) \
    __WARPLINT_NARROW_STEP(type, --, __hsub##lanes, one) \
    __WARPLINT_NARROW_RELATION(type, ==, compare##eq##lanes) \
    __WARPLINT_NARROW_RELATION(type, !=, compare##neu##lanes) \
    __WARPLINT_NARROW_RELATION(type, <, compare##lt##lanes) \
    __WARPLINT_NARROW_RELATION(type, <=, compare##le##lanes) \
    __WARPLINT_NARROW_RELATION(type, >, compare##gt##lanes) \
    __WARPLINT_NARROW_RELATION(type, >=, compare##ge##lanes) \
    __WARPLINT_BOTH type operator+(const type &a) { return a; } \
    __WARPLINT_BOTH type operator-(const type &a) { return __hneg##lanes(a); }
