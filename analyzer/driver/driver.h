/* The way from paths to a finished run. */
#ifndef WARPLINT_DRIVER_DRIVER_H
#define WARPLINT_DRIVER_DRIVER_H

#include "driver/installation.h"
#include "lint/lint.h"

typedef enum { MEASURE_TO_CONFIRM, MEASURE_ALWAYS, MEASURE_NEVER } MeasureMode;

typedef struct {
    const char *root; /* absolute: paths in the run are relative to it, and the config is found
                         from it; NULL: the repository around the working directory */
    Strings paths;    /* empty: the working directory, or `root` if that is given */
    const char *mentioning; /* if set, only the files that have this word, and their includers */
    Strings targets;        /* products or architectures */
    Strings flags;          /* after -- */
    const char *compile_commands;
    Settings settings;
    Strings ptxas_logs;
    MeasureMode measure;
    bool no_toolkit, no_cache, staged, force_exclude, list_dropped_flags;
    unsigned jobs;                     /* 0: one for each core */
    unsigned shard_index, shard_count; /* from 1; a count of 0 takes everything */
    bool no_lint;
    bool no_git; /* leave the commit unknown, for a run that is neither stored nor reported with it
                  */
    LintOptions lint; /* the driver fills config, source_root and reanalyse */
} CheckRequest;

/* Finds, analyses, measures, rates and lints; stores and prints nothing but progress. A file that
 * cannot be analysed is in the run with its reason, and does not fail this call. */
bool driver_check(Arena *arena, const CheckRequest *request, Run *run, Error *error);

/* RunInfo.scope for a request's paths. */
const char *driver_scope(Arena *arena, const char *root, const Strings *paths);

#endif
