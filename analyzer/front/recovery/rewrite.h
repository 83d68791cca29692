/* Changes to one source file, gathered and then made together. Every line keeps its number, and
 * comments and all directives but #pragma stay. */
#ifndef WARPLINT_FRONT_RECOVERY_REWRITE_H
#define WARPLINT_FRONT_RECOVERY_REWRITE_H

#include "front/recovery/outline.h"
#include "front/source/sources.h"

typedef struct {
    Span span;
    const char *text;
} Edit;

typedef struct {
    Arena *arena;
    Source *source;
    Outline outline; /* of the text before the changes */
    VEC(Edit) edits;
    VEC(uint32_t) directive_lines;
} Rewrite;

Rewrite rewrite_new(Arena *arena, Source *source, const LineRanges *switched_off);
/* An empty span inserts before its token. Of edits that overlap, the outermost is made. */
void rewrite_replace(Rewrite *rewrite, Span span, const char *text);
/* Adds text after a token; several texts may follow one token. */
void rewrite_append(Rewrite *rewrite, size_t token, const char *text);
void rewrite_remove_directive(Rewrite *rewrite, uint32_t line);
/* Makes the changes, once. Returns whether the text changed. */
bool rewrite_apply(Rewrite *rewrite);

#endif
