/* What does a launch do? Answered by running sampled warps over the IR. */
#ifndef WARPLINT_ANALYSIS_WARPS_WARPS_H
#define WARPLINT_ANALYSIS_WARPS_WARPS_H

#include "analysis/resources/resources.h"
#include "result/setup.h"
#include "result/traffic.h"

/* The result borrows names from the module and the setup. */
Traffic warps_run(Arena *arena, const IrModule *module, const IrFunction *kernel,
                  const Placement *placement, const LaunchSetup *setup, const Job *job);

/* The same by running every block and iteration: the reference that the shortcuts are tested
 * against, for small launches only. */
Traffic warps_run_all(Arena *arena, const IrModule *module, const IrFunction *kernel,
                      const Placement *placement, const LaunchSetup *setup, const Job *job);

#endif
