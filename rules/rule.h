/* A rule judges facts, and carries its own explanation. */
#ifndef WARPLINT_RULES_RULE_H
#define WARPLINT_RULES_RULE_H

#include "result/record.h"

typedef struct {
    const char *name;
    Severity severity;
    const char *summary; /* one line */
    const char *why;
    const char *fix;
} Rule;

const Rule *const *rules_all(size_t *count);
/* NULL if unknown. */
const Rule *rules_find(const char *name);

#endif
