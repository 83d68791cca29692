/* What did a rewrite do to a kernel? `changed` is the subject's kernel after it, with as many
 * launches. */
#ifndef WARPLINT_LINT_EFFECT_H
#define WARPLINT_LINT_EFFECT_H

#include "lint/rewrite.h"

/* The figures before and after, in words. NULL unless the finding is gone, no error has come, and
 * the kernel is no slower. */
const char *effect_of_rewrite(const Subject *subject, const Verdict *verdict,
                              const Rewrite *rewrite, const Kernel *changed);

bool effect_adds_errors(const Subject *subject, const Kernel *changed);

#endif
