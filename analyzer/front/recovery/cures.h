/* What nvcc accepts and clang does not, rewritten into the same thing in words that clang takes. */
#ifndef WARPLINT_FRONT_RECOVERY_CURES_H
#define WARPLINT_FRONT_RECOVERY_CURES_H

#include "front/problem.h"
#include "front/recovery/rewrite.h"

/* A token of one of the user's files. `rewrite` is NULL for a place that is not in one. */
typedef struct {
    Rewrite *rewrite;
    size_t token;
} Site;

/* `sites` has the place of each of the problem's diagnostics. Returns whether there was a cure. */
bool cures_apply(const Sources *sources, const Problem *problem, const Site *sites);

#endif
