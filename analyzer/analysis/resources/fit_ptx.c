/* Written by tools/registers/fit.py from 3752 figures of 2523 kernels. */
#include "analysis/resources/fit.h"

// clang-format off
static const FitTerm step_demand[] = {
    {2.696, FEATURE_ONE},
    {0.936, FEATURE_MIN_PRESSURE},
    {0.198, FEATURE_CALLEE},
    {1.157, FEATURE_LOG_REGIONS},
    {0.093, FEATURE_SOURCE_LOSS},
    {0.458, FEATURE_DERIVED},
    {-0.244, FEATURE_REDUNDANT},
    {-0.033, FEATURE_PASSING},
    {0.156, FEATURE_PAIRS},
    {-1.197, FEATURE_LOG_LIFTED},
    {-0.494, FEATURE_LOG_HOISTED},
    {1.293, FEATURE_LOG_PREDICATES},
    {0.204, FEATURE_LOG_STREAMS},
    {0.019, FEATURE_HEAVY_SLACK},
    {1.906, FEATURE_LOG_VECTOR_LOADS},
    {-0.056, FEATURE_LOG_PRODUCTS},
    {0.364, FEATURE_TEXTURE_GAIN},
    {0},
};

static const FitTerm wanted[] = {
    {3.519, FEATURE_ONE},
    {0.664, FEATURE_MIN_PRESSURE},
    {-0.013, FEATURE_CALLEE},
    {1.229, FEATURE_LOG_REGIONS},
    {-0.604, FEATURE_ONE, 80},
    {0.962, FEATURE_ONE, 90},
    {0.329, FEATURE_SOURCE_LOSS},
    {0.260, FEATURE_LATENCY_PRESSURE},
    {0.106, FEATURE_HEAVY_PRESSURE},
    {0.383, FEATURE_LOG_MEAN_PRESSURE},
    {1.697, FEATURE_LOG_SLACK},
    {0.585, FEATURE_LOG_LOADED},
    {0.451, FEATURE_COLOURING_LOSS},
    {0.047, FEATURE_DIVERGED_UNIFORM},
    {-0.266, FEATURE_LOG_INVARIANT},
    {-0.878, FEATURE_LOG_PAIRS},
    {-0.173, FEATURE_STREAMS},
    {1.821, FEATURE_LOG_LOOP_LOADS},
    {0.827, FEATURE_LOG_GLOBAL_STORES},
    {-0.199, FEATURE_LOG_PRODUCTS},
    {-1.502, FEATURE_LOG_HOISTED},
    {0},
};

static const FitTerm least[] = {
    {-0.410, FEATURE_ONE},
    {0.959, FEATURE_MIN_PRESSURE},
    {-0.167, FEATURE_CALLEE},
    {0.896, FEATURE_LOG_REGIONS},
    {1.894, FEATURE_LOG_SLACK},
    {0.399, FEATURE_COLOURING_LOSS},
    {0.020, FEATURE_PHIS},
    {-0.280, FEATURE_RECOMPUTABLE},
    {0.232, FEATURE_DERIVED_PAIRS},
    {-0.340, FEATURE_DIVERGED_UNIFORM},
    {-0.170, FEATURE_PASSING},
    {-0.354, FEATURE_HOISTED},
    {0},
};

const Fit register_fit_ptx = {
    .step_demand = step_demand,
    .wanted = wanted,
    .least = least,
    .wanted_low = {0.75, 0.1},
    .wanted_high = {1.72, -4.2},
    .target_low = {0.78, 1.1},
    .step_demand_high = {1.05, 9.8},
    .budget_factor = 1.051,
    .budget_growth = 0.340,
    .step_pull = 0.201,
    .spill_words = 1.582,
    .spill_growth = 1.039,
    .spill_repeats = 0.700,
    .spill_regions = -0.093,
    .frame_words = 1.444,
};
// clang-format on
