// Complex numbers as float2 and double2.
#pragma once
#define CU_COMPLEX_H_

#include "warplint_prelude.h"

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

// `f` is the suffix of the float functions. Division and magnitude scale their operands first, so
// that the squares do not overflow.
#define __WARPLINT_COMPLEX(complex, real, f) \
    static __WARPLINT_BOTH complex make_##complex(real re, real im) { return complex{re, im}; } \
    static __WARPLINT_BOTH real cuCreal##f(complex a) { return a.x; } \
    static __WARPLINT_BOTH real cuCimag##f(complex a) { return a.y; } \
    static __WARPLINT_BOTH complex cuConj##f(complex a) { return complex{a.x, -a.y}; } \
    static __WARPLINT_BOTH complex cuCadd##f(complex a, complex b) \
    { \
        return complex{a.x + b.x, a.y + b.y}; \
    } \
    static __WARPLINT_BOTH complex cuCsub##f(complex a, complex b) \
    { \
        return complex{a.x - b.x, a.y - b.y}; \
    } \
    static __WARPLINT_BOTH complex cuCmul##f(complex a, complex b) \
    { \
        return complex{a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; \
    } \
    static __WARPLINT_BOTH complex cuCfma##f(complex a, complex b, complex c) \
    { \
        return complex{a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x}; \
    } \
    static __WARPLINT_BOTH complex cuCdiv##f(complex a, complex b) \
    { \
        real scale = 1 / (fabs(b.x) + fabs(b.y)); \
        complex top{a.x * scale, a.y * scale}, bottom{b.x * scale, -b.y * scale}; \
        complex product = cuCmul##f(top, bottom); \
        real inverse = 1 / (bottom.x * bottom.x + bottom.y * bottom.y); \
        return complex{product.x * inverse, product.y * inverse}; \
    } \
    static __WARPLINT_BOTH real cuCabs##f(complex a) \
    { \
        real larger = fmax(fabs(a.x), fabs(a.y)), ratio = fmin(fabs(a.x), fabs(a.y)) / larger; \
        return larger == 0 ? 0 : larger * sqrt(1 + ratio * ratio); \
    }

__WARPLINT_COMPLEX(cuFloatComplex, float, f)
__WARPLINT_COMPLEX(cuDoubleComplex, double, )

static __WARPLINT_BOTH cuComplex make_cuComplex(float re, float im) { return cuComplex{re, im}; }
static __WARPLINT_BOTH cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a)
{
    return cuDoubleComplex{a.x, a.y};
}
static __WARPLINT_BOTH cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a)
{
    return cuFloatComplex{(float)a.x, (float)a.y};
}
