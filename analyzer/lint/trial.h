/* Does a mechanical remedy work? The changed source is analysed and judged again, and the edits are
 * kept only if the finding is gone, no error has come, and the kernel is no slower. */
#ifndef WARPLINT_LINT_TRIAL_H
#define WARPLINT_LINT_TRIAL_H

#include "lint/lint.h"
#include "rules/support/verdict.h"

typedef struct {
    const Run *run;
    const LintOptions *options;
    unsigned compilations; /* so far */
} Trials;

/* Fills the finding's edits and outcome if a rewrite passes. Each trial compiles a file, so without
 * --fix they stop after the first few: call it on the worst verdicts first. */
void trial_run(Trials *trials, Subject subject, Verdict *verdict);

#endif
