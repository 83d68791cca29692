/* .warplint.yaml. */
#ifndef WARPLINT_CONFIG_CONFIG_H
#define WARPLINT_CONFIG_CONFIG_H

#include "hardware/gpu.h"
#include "result/job.h"

typedef struct {
    const char *path;      /* NULL if there is no file */
    const char *directory; /* that its relative paths start from */
    Strings gpus;          /* products or architectures */
    VEC(Gpu) custom_gpus;
    Strings flags;
    const char *compile_commands; /* absolute, or NULL */
    Strings instantiations, launch_wrappers;
    Settings sizes;
    uint32_t staged_budget_seconds; /* for the files that --staged reaches only through headers */
    uint32_t timeout_seconds, memory_megabytes; /* for each file; 0: the default */
} Config;

/* Reads the nearest .warplint.yaml at or above the folder; without one, gives the defaults. */
bool config_load(Arena *arena, const char *directory, Config *config, Error *error);
bool config_excludes(const Config *config, const char *absolute_path);

#endif
