/* Written by tools/registers/fit.py from 6942 figures of 1636 kernels. */
#include "analysis/resources/fit.h"

// clang-format off
static const Term comfortable[] = {
    {1.514, TRAIT_ONE},
    {0.915, TRAIT_FRUGAL},
    {0.295, TRAIT_RECOMPUTABLE},
    {-0.340, TRAIT_DERIVED},
    {-0.300, TRAIT_UNIFORM},
    {1.397, TRAIT_LOG_SLACK},
    {1.913, TRAIT_LOG_VECTOR_LOADS},
    {0.178, TRAIT_TEXTURE_GAIN},
    {0},
};

static const Term wanted[] = {
    {3.467, TRAIT_ONE},
    {0.471, TRAIT_ONE, 90},
    {0.328, TRAIT_ONE, 100},
    {0.046, TRAIT_FRUGAL},
    {0.199, TRAIT_EAGER},
    {0.396, TRAIT_COLOURED},
    {-4.067, TRAIT_LOG_FRUGAL},
    {3.845, TRAIT_LOG_EAGER},
    {2.000, TRAIT_LOG_MEAN_FRUGAL},
    {0.337, TRAIT_LATENCY_GAIN},
    {0.718, TRAIT_LOG_LOADED},
    {-0.486, TRAIT_LOG_ADDRESSES},
    {2.340, TRAIT_LOG_STREAMS, 90},
    {0.184, TRAIT_UNIFORM},
    {2.259, TRAIT_CALLS},
    {0},
};

static const Term least[] = {
    {2.000, TRAIT_ONE},
    {1.000, TRAIT_FRUGAL},
    {0},
};

const Fit register_fit = {
    .comfortable = comfortable,
    .wanted = wanted,
    .least = least,
    .spreads[REGIME_TINY] = {0.72, 1.34},
    .spreads[REGIME_FREE] = {0.66, 1.34},
    .spreads[REGIME_HELD] = {0.80, 1.25},
    .spreads[REGIME_HEAVY] = {0.75, 1.34},
    .frame_words = 1.51,
    .spill_stores = 1.72,
    .spill_loads = 1.72,
};
// clang-format on
