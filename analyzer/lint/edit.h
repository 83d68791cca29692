/* Edits to the text of a file. They never add or remove a line. */
#ifndef WARPLINT_LINT_EDIT_H
#define WARPLINT_LINT_EDIT_H

#include "base/text.h"
#include "result/finding.h"

/* The files that the edits touch, sorted. */
Strings edits_files(Arena *arena, const Edits *edits);

/* Whether two edits claim the same bytes without being the same edit. */
bool edits_clash(const Edits *a, const Edits *b);

/* The text with those of the edits that lie in this file; a repeated edit is made once. False if
 * one lies outside the text. */
bool edits_apply(const Edits *edits, const char *file, const Text *text, Text *changed);

#endif
