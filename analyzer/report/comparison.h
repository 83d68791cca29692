/* Two whole runs side by side: what `diff` and the pull-request Markdown show. */
#ifndef WARPLINT_REPORT_COMPARISON_H
#define WARPLINT_REPORT_COMPARISON_H

#include <stdio.h>

#include "report/change.h"
#include "report/label.h"

typedef struct {
    const Run *base, *head;
    /* The most noteworthy first; kernels that are the same are left out. */
    VEC(KernelChange) changes;
    size_t shift_counts[SHIFT_WORSE + 1];
    Findings new_findings;
    size_t new_error_count, fixed_finding_count;
    Strings caveats; /* each once, whether or not its kernels changed */
    bool disjoint;   /* both runs have kernels, but none for the same files and GPUs */
} Comparison;

Comparison comparison_make(Arena *arena, const Run *base, const Run *head);

/* Whether a kernel got worse or an error is new. */
bool comparison_regressed(const Comparison *comparison);
/* "2 regressions, 1 new error", or "no regression". */
const char *comparison_verdict(Arena *arena, const Comparison *comparison);

void comparison_print_text(Arena *arena, FILE *out, bool colour, const Comparison *comparison);
void comparison_print_json(FILE *out, const Comparison *comparison);

#endif
