/* Which source files are in a folder, and which project is a folder part of? */
#ifndef WARPLINT_PROJECT_WALK_H
#define WARPLINT_PROJECT_WALK_H

#include "base/vec.h"

typedef enum {
    SOURCE_NONE,
    SOURCE_CUDA,
    SOURCE_CUDA_HEADER,
    SOURCE_HOST, /* C or C++, which a build may compile as CUDA */
    SOURCE_HEADER,
} SourceKind;

SourceKind walk_source_kind(const char *path);

typedef struct {
    const char *path;    /* resolved */
    const char *problem; /* why a folder could not be listed, or NULL for a file */
} WalkEntry;

typedef VEC(WalkEntry) WalkEntries;

/* The source files under a resolved folder that git would not ignore, the shallowest first.
 * .gitignore files count from `top` down. Gives up after looking at `max_names` names. */
WalkEntries walk_sources(Arena *arena, const char *top, const char *folder, size_t max_names);

/* The top of the project around a resolved folder: that of its git repository; without one, the
 * outermost of `root` and the folders above that hold a licence or a CMakeLists.txt. */
const char *walk_project_top(Arena *arena, const char *root, const char *folder);

/* Negative if `a` is nearer to `origin` than `b` is: it shares more folders with it, or else lies
 * less deep, or else has the more similar name. */
int walk_compare_distance(const char *origin, const char *a, const char *b);

#endif
