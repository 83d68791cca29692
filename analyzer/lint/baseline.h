/* The baseline: the findings that a project has accepted, and its kernels' figures.
 *
 * It is sorted YAML with one entry on each line and no line numbers in it, so that it merges well
 * and changes only when a kernel does. */
#ifndef WARPLINT_LINT_BASELINE_H
#define WARPLINT_LINT_BASELINE_H

#include "rules/support/verdict.h"

#define BASELINE_FILE_NAME ".warplint-baseline.yaml"

/* Findings that are accepted (under a kernel's family), or figures (under its full name). */
typedef struct {
    const char *file, *kernel;
    const char *what; /* the rule, or the architecture */
    uint32_t count;
    Snapshot snapshot;
} BaselineEntry;

typedef VEC(BaselineEntry) BaselineEntries;

/* Both lists are sorted. A zeroed one is empty. */
typedef struct {
    const char *root; /* of the entries' files */
    BaselineEntries accepted, figures;
} Baseline;

/* Of entries: by kernel, file, and rule or architecture. */
int baseline_order(const void *a, const void *b);

bool baseline_read(Arena *arena, const char *path, Baseline *baseline, Error *error);
bool baseline_write(Arena *arena, const char *path, const Baseline *baseline, Error *error);

/* Both follow a kernel whose file has been renamed. */
uint32_t baseline_accepted(Arena *arena, const Baseline *baseline, const Kernel *kernel,
                           const char *rule);
const Snapshot *baseline_figures(Arena *arena, const Baseline *baseline, const Kernel *kernel);

/* Takes the verdicts and the figures of the run's kernels. What the run did not look at stays:
 * other files, other architectures, and rules that are not among `judged_rules`. */
void baseline_update(Arena *arena, Baseline *baseline, const Run *run, const Verdicts *verdicts,
                     const Strings *judged_rules);

#endif
