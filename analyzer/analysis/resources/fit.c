/* Written by tools/registers/fit.py from 7094 figures of 1644 kernels. */
#include "analysis/resources/fit.h"

// clang-format off
static const Term comfortable[] = {
    {1.334, TRAIT_ONE},
    {0.914, TRAIT_FRUGAL},
    {0.150, TRAIT_RECOMPUTABLE},
    {-0.333, TRAIT_DERIVED},
    {-0.308, TRAIT_UNIFORM},
    {1.540, TRAIT_LOG_SLACK},
    {2.109, TRAIT_LOG_VECTOR_LOADS},
    {0.176, TRAIT_TEXTURE_GAIN},
    {0},
};

static const Term wanted[] = {
    {2.691, TRAIT_ONE},
    {0.536, TRAIT_ONE, 90},
    {0.273, TRAIT_ONE, 100},
    {0.145, TRAIT_FRUGAL},
    {0.245, TRAIT_EAGER},
    {0.269, TRAIT_COLOURED},
    {-4.849, TRAIT_LOG_FRUGAL},
    {2.885, TRAIT_LOG_EAGER},
    {1.826, TRAIT_LOG_COLOURED},
    {-0.346, TRAIT_LOG_PAIRS},
    {0.506, TRAIT_LOG_GLOBAL_LOADS},
    {-0.252, TRAIT_LOG_SHARED_LOADS},
    {2.134, TRAIT_LOG_MEAN_FRUGAL},
    {0.312, TRAIT_LATENCY_GAIN},
    {0.673, TRAIT_LOG_LOADED},
    {-0.447, TRAIT_LOG_ADDRESSES},
    {2.219, TRAIT_LOG_STREAMS, 90},
    {0.260, TRAIT_UNIFORM},
    {2.404, TRAIT_CALLS},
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
    .wanted_low = {0.74, 0.0},
    .wanted_high = {1.32, -0.6},
    .target_low = {0.51, 7.3},
    .comfortable_high = {1.44, 1.8},
    .frame_words = 1.51,
    .spill_stores = 1.72,
    .spill_loads = 1.72,
};
// clang-format on
