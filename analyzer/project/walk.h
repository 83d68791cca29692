/* Which source files are in a folder, and which project is a folder part of? */
#ifndef WARPLINT_PROJECT_WALK_H
#define WARPLINT_PROJECT_WALK_H

#include "base/map.h"
#include "base/vec.h"

typedef enum {
    SOURCE_NONE,
    SOURCE_CUDA,
    SOURCE_CUDA_HEADER,
    SOURCE_HOST, /* C or C++, which a build may compile as CUDA */
    SOURCE_HEADER,
} SourceKind;

SourceKind walk_source_kind(const char *path);
bool walk_is_source(const char *path);
bool walk_is_header(const char *path);

/* Whether a walk would pass over the file, by its path from the top, even though git tracks it. */
bool walk_passes_over(Arena *arena, const char *path);

/* Who knows what git ignores, as the patterns alone cannot: it never ignores a tracked file. */
typedef struct {
    /* The absolute paths that are ignored under a folder; NULL to go by the patterns. */
    const Map *(*ask)(void *context, const char *folder); /* may be NULL */
    void *context;
} WalkIgnores;

typedef struct {
    const char *path;    /* resolved */
    const char *problem; /* why a folder could not be listed, or NULL for a file */
    bool named_cuda;     /* found as a .cu file, which may be a link to a file of any name */
} WalkEntry;

typedef VEC(WalkEntry) WalkEntries;

/* The source files under a resolved folder that git would not ignore, the shallowest first.
 * .gitignore files count from `top` down. Gives up after looking at `max_names` names, with a
 * problem as the last entry. */
WalkEntries walk_sources(Arena *arena, const WalkIgnores *ignores, const char *top,
                         const char *folder, size_t max_names);

/* The top of the project around a resolved folder: that of its git repository; without one, the
 * outermost of `root` and the folders above that hold a licence or a CMakeLists.txt. */
const char *walk_project_top(Arena *arena, const char *root, const char *folder);

/* Negative if `a` is nearer to `origin` than `b` is: it shares more folders with it, or else lies
 * less deep, or else has the more similar name. */
int walk_compare_distance(const char *origin, const char *a, const char *b);

#endif
