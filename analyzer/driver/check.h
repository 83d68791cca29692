/* The state and steps of one driver_check, shared by the driver's files. */
#ifndef WARPLINT_DRIVER_CHECK_H
#define WARPLINT_DRIVER_CHECK_H

#include "base/map.h"
#include "driver/driver.h"
#include "driver/pool.h"
#include "driver/targets.h"
#include "measure/measure.h"

/* One file for one architecture, and the GPUs to rate it on. */
typedef struct {
    Order order; /* in its result, paths are as in a Run, but for the includes */
    Targets targets;
    const char *measure_failure;
} Task;

typedef struct {
    Arena *arena;
    const CheckRequest *request;
    const char *root;
    Strings paths;        /* absolute */
    const Config *config; /* the one nearest to all the paths */
    Map configs;          /* folder -> the nearest Config */
    Toolkit toolkit;      /* zeroed if there is none, or none is wanted */
    Map unknown_archs;    /* that were warned of */
    unsigned parallel;
    Pool *pool;
    Overlay *overlays; /* the staged contents of files that have changed since */
    size_t overlay_count;
    VEC(Task *) tasks;
    const char *nvcc_version;
} Check;

/* files.c: finds the files, and analyses them into tasks. */
bool files_analyse(Check *check, Error *error);

/* tasks.c */
void tasks_shorten_paths(const Check *check, UnitResult *result);
/* The task that a run's kernel came from. */
Task *tasks_find(const Check *check, const Kernel *kernel);
/* Fills the run's files, kernels and GPUs afresh. */
void tasks_assemble(const Check *check, Run *run);

/* variants.c: the Reanalyse of lint.h, whose context is a Check. */
void variants_analyse(void *context, Variant *const *variants, size_t count);

/* measuring.c: brings in the true figures, as far as the request asks, and assembles the run. */
bool measuring_apply(Check *check, const LintOptions *lint, Run *run, Error *error);

#endif
