/* Does anything in the project lead to a kernel? */
#ifndef WARPLINT_LINT_USAGE_H
#define WARPLINT_LINT_USAGE_H

#include "lint/listing.h"
#include "result/record.h"

typedef struct ProjectText ProjectText;

/* Start with the first two set. */
typedef struct {
    Arena *arena;
    Listings *listings;
    Map projects; /* by their top folder */
} ProjectUsage;

/* The function at which the way to the kernel ends, since nothing calls, binds or exports it; it
 * may be the kernel itself. NULL if the kernel is used, or if that cannot be told. */
const char *usage_dead_end(ProjectUsage *usage, const Kernel *kernel);

typedef enum {
    MENTION_NONE,   /* as for a kernel that is being written */
    MENTION_NAME,   /* a declaration, or a string by which it may be loaded */
    MENTION_LAUNCH, /* if only in a comment or under #if */
} KernelMention;

/* What the project's text has of a kernel, besides its definition. */
KernelMention usage_mention(ProjectUsage *usage, const Kernel *kernel);

/* Whether other files lead to the kernel, in a project that has many more. */
bool usage_is_one_of_many(ProjectUsage *usage, const Kernel *kernel);

/* For such a kernel: whether a loop names it, or a function on the way to it. */
bool usage_is_repeated(ProjectUsage *usage, const Kernel *kernel);

/* Whether only a build that lists it would compile this file: it is no program, which may be built
 * by hand, and no other includes it. The path is absolute. */
bool usage_needs_listing(ProjectUsage *usage, const char *source);

#endif
