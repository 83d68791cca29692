/* Real: REAL_LANES floats side by side, with C's arithmetic operators and a few functions.
 *
 * Define REAL_LANES (1, 4 or 8) before including this. Every operation is exactly rounded and none
 * is fused with another, so a lane holds the same bits at any width. */
#ifndef WARPLINT_HARDWARE_REAL_H
#define WARPLINT_HARDWARE_REAL_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#ifdef __clang__
#pragma STDC FP_CONTRACT OFF /* as gcc has it in ISO mode */
#endif

#ifndef REAL_TARGET
#define REAL_TARGET
#endif
#define REAL_FUNCTION static inline REAL_TARGET __attribute__((always_inline))

#if REAL_LANES == 1
typedef float Real;

/* a < b ? yes : no */
REAL_FUNCTION Real if_less(Real a, Real b, Real yes, Real no)
{
    return a < b ? yes : no;
}
#else
typedef float Real __attribute__((vector_size(4 * REAL_LANES)));
typedef int32_t Mask __attribute__((vector_size(4 * REAL_LANES)));

REAL_FUNCTION Real if_less(Real a, Real b, Real yes, Real no)
{
    Mask less = a < b;
    return (Real)((less & (Mask)yes) | (~less & (Mask)no));
}
#endif

#if REAL_LANES == 8
#include <immintrin.h>
#define REAL_X86(operation) _mm256_##operation##_ps
#elif REAL_LANES == 4 && defined(__SSE2__)
#include <emmintrin.h>
#define REAL_X86(operation) _mm_##operation##_ps
#endif

#ifdef REAL_X86
REAL_FUNCTION Real least(Real a, Real b)
{
    return REAL_X86(min)(a, b);
}

REAL_FUNCTION Real most(Real a, Real b)
{
    return REAL_X86(max)(a, b);
}

REAL_FUNCTION Real root(Real value)
{
    return REAL_X86(sqrt)(value);
}
#else
REAL_FUNCTION Real least(Real a, Real b)
{
    return if_less(a, b, a, b);
}

REAL_FUNCTION Real most(Real a, Real b)
{
    return if_less(b, a, a, b);
}

REAL_FUNCTION Real root(Real value)
{
    float lanes[REAL_LANES];
    memcpy(lanes, &value, sizeof value);
    for (int i = 0; i < REAL_LANES; i++)
        lanes[i] = sqrtf(lanes[i]);
    memcpy(&value, lanes, sizeof value);
    return value;
}
#endif

REAL_FUNCTION Real real(float value)
{
    return value - (Real){0};
}

REAL_FUNCTION Real clamp(Real value, float low, float high)
{
    return least(most(value, real(low)), real(high));
}

/* part / whole for counts, of which a whole below 1 stands for none. */
REAL_FUNCTION Real share(Real part, Real whole)
{
    return part / most(whole, real(1));
}

/* From `a` at 0 to `b` at 1, and exactly those however far apart they are. */
REAL_FUNCTION Real between(Real a, Real b, Real position)
{
    return a * (1 - position) + b * position;
}

/* Of a value that is not negative. From 2^23 on, a float has no fraction. */
REAL_FUNCTION Real round_nearest(Real value)
{
    return if_less(value, real(0x1p23F), value + 0x1p23F - 0x1p23F, value);
}

REAL_FUNCTION Real round_down(Real value)
{
    Real nearest = round_nearest(value);
    return if_less(value, nearest, nearest - 1, nearest);
}

REAL_FUNCTION Real round_up(Real value)
{
    Real nearest = round_nearest(value);
    return if_less(nearest, value, nearest + 1, nearest);
}

#endif
