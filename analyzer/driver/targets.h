/* Which GPUs is a file judged on? */
#ifndef WARPLINT_DRIVER_TARGETS_H
#define WARPLINT_DRIVER_TARGETS_H

#include "config/config.h"

typedef struct {
    const Gpu *gpu;
    const char *arch; /* to compile for: "sm_90", "sm_90a" */
} Target;

typedef VEC(Target) Targets;

/* Those asked for, else the config's, else the build's, else the default. Each GPU comes once. */
bool targets_choose(Arena *arena, const Strings *asked, const Config *config,
                    const Strings *build_archs, Targets *targets, Error *error);

#endif
