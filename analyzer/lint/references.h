/* Which functions name each word? Only tokens are read, so overloads and namesakes count as one,
 * and whatever is not plainly a declaration or a function's body counts as a use from outside. */
#ifndef WARPLINT_LINT_REFERENCES_H
#define WARPLINT_LINT_REFERENCES_H

#include "base/map.h"
#include "base/text.h"

typedef struct {
    Strings users; /* the functions whose bodies have the word */
    /* It is an entry point, is in a macro, a table or a binding, or is offered to other projects.
     */
    bool is_used_outside;
    unsigned definitions; /* as a function */
    bool is_declared;     /* apart from those, as in a header */
    bool is_quoted;       /* as where a kernel is loaded by its name */
    bool is_used_in_loop;
    bool is_launched, is_launched_in_comment;
} WordUses;

/* Start with the arena set. */
typedef struct {
    Arena *arena;
    Map words;  /* -> WordUses */
    Map pasted; /* the set of words that stand beside a ##, but for parameters */
} References;

typedef struct {
    Strings kernels; /* that it defines */
    bool has_main;
} FileDefinitions;

/* All that a public file declares is offered to other projects. */
FileDefinitions references_add(References *references, const Text *text, bool is_public);

/* Whether a macro that pastes tokens could make this name. */
bool references_may_paste(const References *references, const char *name);

#endif
