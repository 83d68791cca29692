/* From a mechanical remedy to edits of the source. This reads tokens and can be wrong, so a rewrite
 * is offered only after trial.c has analysed its result. */
#ifndef WARPLINT_LINT_REWRITE_H
#define WARPLINT_LINT_REWRITE_H

#include "rules/support/verdict.h"

typedef struct {
    Edits edits;
    const char *words; /* "rows of 'tile' padded by 1" */
    bool safe;         /* the program means the same, as far as its source shows */
} Rewrite;

typedef VEC(Rewrite) Rewrites;

/* The ways to make the verdict's change, the best first; often none. */
Rewrites rewrite_candidates(const Subject *subject, const Verdict *verdict);

#endif
