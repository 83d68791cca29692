/* Warnings that stand in different places and are one fault. */
#ifndef WARPLINT_LINT_REPEATS_H
#define WARPLINT_LINT_REPEATS_H

#include "lint/listing.h"
#include "rules/support/verdict.h"

/* Of each such group, one points to the others, which become minor and point back. The verdicts
 * must have been merged by line. */
void repeats_mark(Listings *listings, Verdicts *verdicts);

#endif
