/* Written by tools/registers/fit.py from 4510 figures of 2553 kernels. */
#include "analysis/resources/fit.h"

// clang-format off
static const FitTerm step_demand[] = {
    {4.138, FEATURE_ONE},
    {0.890, FEATURE_MIN_PRESSURE},
    {0.912, FEATURE_CALLEE},
    {0.782, FEATURE_LOG_REGIONS},
    {-0.048, FEATURE_SOURCE_LOSS},
    {0.019, FEATURE_DERIVED},
    {-0.189, FEATURE_REDUNDANT},
    {-0.142, FEATURE_PASSING},
    {0.192, FEATURE_PAIRS},
    {-0.659, FEATURE_LOG_LIFTED},
    {-0.794, FEATURE_LOG_HOISTED},
    {1.619, FEATURE_LOG_PREDICATES},
    {1.473, FEATURE_LOG_STREAMS},
    {0.039, FEATURE_HEAVY_SLACK},
    {3.025, FEATURE_LOG_VECTOR_LOADS},
    {3.093, FEATURE_LOG_PRODUCTS},
    {0.242, FEATURE_TEXTURE_GAIN},
    {0},
};

static const FitTerm wanted[] = {
    {3.434, FEATURE_ONE},
    {0.693, FEATURE_MIN_PRESSURE},
    {-0.160, FEATURE_CALLEE},
    {0.691, FEATURE_LOG_REGIONS},
    {-0.742, FEATURE_ONE, 80},
    {1.155, FEATURE_ONE, 90},
    {0.351, FEATURE_SOURCE_LOSS},
    {0.195, FEATURE_LATENCY_PRESSURE},
    {0.129, FEATURE_HEAVY_PRESSURE},
    {1.386, FEATURE_LOG_MEAN_PRESSURE},
    {1.426, FEATURE_LOG_SLACK},
    {0.272, FEATURE_LOG_LOADED},
    {0.507, FEATURE_COLOURING_LOSS},
    {-0.410, FEATURE_DIVERGED_UNIFORM},
    {-0.708, FEATURE_LOG_INVARIANT},
    {-0.645, FEATURE_LOG_PAIRS},
    {0.487, FEATURE_STREAMS},
    {0.369, FEATURE_LOG_LOOP_LOADS},
    {0.258, FEATURE_LOG_GLOBAL_STORES},
    {-0.505, FEATURE_LOG_PRODUCTS},
    {-0.290, FEATURE_LOG_HOISTED},
    {0},
};

static const FitTerm least[] = {
    {3.143, FEATURE_ONE},
    {0.934, FEATURE_MIN_PRESSURE},
    {0.176, FEATURE_CALLEE},
    {1.193, FEATURE_LOG_REGIONS},
    {2.529, FEATURE_LOG_SLACK},
    {0.336, FEATURE_COLOURING_LOSS},
    {0.063, FEATURE_PHIS},
    {-0.543, FEATURE_RECOMPUTABLE},
    {0.297, FEATURE_DERIVED_PAIRS},
    {-0.306, FEATURE_DIVERGED_UNIFORM},
    {-0.266, FEATURE_PASSING},
    {-0.317, FEATURE_HOISTED},
    {0},
};

const Fit register_fit = {
    .step_demand = step_demand,
    .wanted = wanted,
    .least = least,
    .wanted_low = {0.78, -0.2},
    .wanted_high = {1.60, -3.7},
    .target_low = {0.66, 6.1},
    .step_demand_high = {1.01, 10.3},
    .budget_factor = 1.057,
    .budget_growth = 0.346,
    .step_pull = 0.310,
    .spill_words = 1.639,
    .spill_growth = 1.077,
    .spill_repeats = 0.425,
    .spill_regions = -0.142,
    .frame_words = 1.385,
};
// clang-format on
