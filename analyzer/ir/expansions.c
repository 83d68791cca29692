/* The figures are those of a kernel that loads the arguments, calls the function once and stores
 * the result, built by nvcc 13.0 for sm_90, less what that kernel takes without the call. */
#include "ir/expansions.h"

#include <stdlib.h>
#include <string.h>

#include "base/vec.h"

/* Sorted by name. */
static const Expansion expansions[] = {
    {"acos", 113, 16, 0, true},
    {"acosf", 37, 4, 0, false},
    {"acosh", 138, 20, 0, true},
    {"acoshf", 61, 6, 0, true},
    {"asin", 91, 14, 0, true},
    {"asinf", 33, 4, 0, false},
    {"asinh", 140, 21, 0, true},
    {"asinhf", 59, 6, 0, true},
    {"atan", 56, 8, 0, true},
    {"atan2", 81, 21, 0, true},
    {"atan2f", 56, 14, 0, true},
    {"atanf", 30, 4, 0, false},
    {"atanh", 119, 23, 0, true},
    {"atanhf", 55, 6, 0, true},
    {"cbrt", 53, 16, 0, false},
    {"cbrtf", 16, 6, 0, false},
    {"cos", 53, 22, 40, true},
    {"cosf", 111, 16, 32, true},
    {"cosh", 56, 8, 0, true},
    {"coshf", 23, 4, 0, false},
    {"cospi", 47, 21, 0, false},
    {"cospif", 38, 7, 0, false},
    {"cyl_bessel_i0", 154, 18, 0, true},
    {"cyl_bessel_i0f", 84, 10, 0, true},
    {"erf", 90, 10, 0, false},
    {"erfc", 148, 22, 0, true},
    {"erfcf", 70, 8, 0, false},
    {"erfcinv", 318, 18, 0, true},
    {"erfcinvf", 59, 4, 0, true},
    {"erfcx", 170, 12, 0, true},
    {"erfcxf", 87, 8, 0, true},
    {"erff", 25, 6, 0, false},
    {"erfinv", 203, 14, 0, true},
    {"erfinvf", 43, 4, 0, true},
    {"exp", 58, 8, 0, true},
    {"exp10", 64, 8, 0, true},
    {"exp10f", 17, 4, 0, false},
    {"exp2", 60, 8, 0, true},
    {"exp2f", 1, 2, 0, false},
    {"expf", 17, 4, 0, false},
    {"expm1", 65, 10, 0, true},
    {"expm1f", 35, 5, 0, false},
    {"fmod", 244, 16, 0, true},
    {"fmodf", 81, 8, 0, true},
    {"hypot", 41, 14, 0, false},
    {"hypotf", 24, 9, 0, true},
    {"j0", 244, 22, 40, true},
    {"j0f", 192, 14, 32, true},
    {"j1", 244, 24, 40, true},
    {"j1f", 194, 14, 32, true},
    {"lgamma", 147, 26, 0, true},
    {"lgammaf", 320, 9, 0, true},
    {"log", 79, 16, 0, true},
    {"log10", 82, 16, 0, true},
    {"log10f", 40, 4, 0, false},
    {"log1p", 112, 20, 0, true},
    {"log1pf", 45, 6, 0, true},
    {"log2", 82, 16, 0, true},
    {"log2f", 42, 4, 0, false},
    {"logb", 27, 4, 0, true},
    {"logbf", 17, 3, 0, true},
    {"logf", 39, 4, 0, false},
    {"normcdf", 182, 24, 0, true},
    {"normcdff", 90, 12, 0, false},
    {"normcdfinv", 324, 18, 0, true},
    {"normcdfinvf", 63, 4, 0, true},
    {"pow", 86, 23, 0, true},
    {"powf", 127, 12, 0, true},
    {"rcbrt", 59, 18, 0, false},
    {"rcbrtf", 19, 8, 0, false},
    {"remainder", 260, 16, 0, true},
    {"remainderf", 108, 12, 0, true},
    {"rsqrt", 1, 8, 0, true},
    {"rsqrtf", 1, 2, 0, false},
    {"sin", 52, 22, 40, true},
    {"sinf", 110, 16, 32, true},
    {"sinh", 85, 24, 0, true},
    {"sinhf", 36, 6, 0, false},
    {"sinpi", 45, 24, 0, false},
    {"sinpif", 36, 11, 0, false},
    {"sqrt", 1, 14, 0, true},
    {"sqrtf", 1, 6, 0, true},
    {"tan", 75, 22, 40, true},
    {"tanf", 111, 16, 32, true},
    {"tanh", 79, 12, 0, true},
    {"tanhf", 23, 6, 0, false},
    {"tgamma", 510, 26, 0, true},
    {"tgammaf", 214, 14, 0, true},
    {"y0", 627, 26, 40, true},
    {"y0f", 480, 16, 32, true},
    {"y1", 627, 24, 40, true},
    {"y1f", 484, 16, 32, true},
};

static int compare_name(const void *name, const void *expansion)
{
    return strcmp(name, ((const Expansion *)expansion)->name);
}

const Expansion *expansion_find(const char *name)
{
    return bsearch(name, expansions, COUNT_OF(expansions), sizeof *expansions, compare_name);
}
