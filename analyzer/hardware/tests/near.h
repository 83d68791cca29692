#ifndef WARPLINT_HARDWARE_TESTS_NEAR_H
#define WARPLINT_HARDWARE_TESTS_NEAR_H

#include <math.h>

#include "tools/testing/unit.h"

/* Fails unless `found` lies within a share of `expected`. */
static inline void assert_near(double found, double expected, double share)
{
    if (!(fabs(found - expected) <= share * expected))
        fail_msg("found %g, expected %g", found, expected);
}

#endif
