/* Which flags does the nearest Makefile that compiles a file give nvcc for it? */
#ifndef WARPLINT_PROJECT_MAKE_FLAGS_H
#define WARPLINT_PROJECT_MAKE_FLAGS_H

#include "base/map.h"
#include "base/vec.h"

/* The macros, and the flags that change the kernels' code. Makefiles are looked for from the
 * source's folder up to `top`, and `makefiles` keeps them for later calls. `files`, which may be
 * NULL, gets those that are newly read. */
Strings make_flags(Arena *arena, Map *makefiles, const char *top, const char *source,
                   Strings *files);

#endif
