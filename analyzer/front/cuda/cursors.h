/* What libclang hands out, copied into an arena. */
#ifndef WARPLINT_FRONT_CUDA_CURSORS_H
#define WARPLINT_FRONT_CUDA_CURSORS_H

#include <clang-c/Index.h>

#include "base/loc.h"
#include "base/vec.h"

typedef VEC(CXCursor) Cursors;

Cursors cursor_children(Arena *arena, CXCursor cursor);
Cursors cursor_fields(Arena *arena, CXType record);
/* Copies and disposes of the string. */
const char *cursor_text(Arena *arena, CXString string);
/* Where the text is written, or where the macro that produced it is used. */
Loc cursor_loc(Arena *arena, CXSourceLocation location);

#endif
