/* Takes a .cu file as far as the interpreter's inputs. */
#ifndef WARPLINT_ANALYSIS_WARPS_TESTS_LOADER_H
#define WARPLINT_ANALYSIS_WARPS_TESTS_LOADER_H

#include "analysis/warps/warps.h"

typedef struct {
    const char *name;
    const IrModule *module;
    const IrFunction *function;
    Placement placement;
    LaunchSetup setup;
    const Job *job;
} LoadedLaunch;

typedef VEC(LoadedLaunch) LoadedLaunches;

/* Empty if the file cannot be compiled. */
LoadedLaunches loader_read(Arena *arena, const char *path, Strings flags);

Traffic loader_run(Arena *arena, const LoadedLaunch *launch);
Traffic loader_run_within(Arena *arena, const LoadedLaunch *launch, uint64_t usual_steps);

#endif
