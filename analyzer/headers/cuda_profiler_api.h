// Starting and stopping a profiler.
#pragma once

#include "warplint_prelude.h"

__WARPLINT_HOST_FUNCTIONS(cudaError_t, cudaProfilerStart, cudaProfilerStop)
