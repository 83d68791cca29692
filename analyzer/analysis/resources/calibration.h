/* The model's inputs for one kernel, for the tool that fits it. */
#ifndef WARPLINT_ANALYSIS_RESOURCES_CALIBRATION_H
#define WARPLINT_ANALYSIS_RESOURCES_CALIBRATION_H

#include "analysis/resources/traits.h"
#include "result/job.h"

Traits resources_traits(Arena *arena, const IrModule *module, const IrFunction *kernel,
                        const Job *job);

#endif
