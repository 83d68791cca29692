/* The files of a commit in a temporary folder, made without touching the working tree or the index.
 *
 * Moving on to another commit rewrites only the files that differ. The rest keep their paths and
 * contents, so their results come from the cache. */
#ifndef WARPLINT_GIT_EXPORT_H
#define WARPLINT_GIT_EXPORT_H

#include "base/error.h"
#include "base/map.h"
#include "base/vec.h"

typedef struct {
    const char *root;   /* of the repository */
    const char *folder; /* NULL until a commit is exported */
    Arena *arena;       /* of the next two */
    Strings paths;
    Map entries; /* what each path holds */
} Export;

/* `export` starts zeroed but for its root. A submodule becomes a link to the working tree's. */
bool export_commit(Arena *arena, Export *export, const char *commit, Error *error);
/* Writes a file into the folder, never through a link. */
bool export_write(Arena *arena, const Export *export, const char *path, const char *bytes,
                  size_t length, Error *error);
void export_remove(Export *export);

#endif
