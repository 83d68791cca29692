/* File names. Only the last three functions look at the file system. */
#ifndef WARPLINT_BASE_PATH_H
#define WARPLINT_BASE_PATH_H

#include <stdbool.h>

#include "base/arena.h"

/* `name` itself if it is absolute. */
const char *path_join(Arena *arena, const char *directory, const char *name);
const char *path_directory(Arena *arena, const char *path);
const char *path_basename(const char *path);
/* With its dot; empty if there is none. */
const char *path_extension(const char *path);
/* Without ".", ".." and doubled slashes. */
const char *path_normalise(Arena *arena, const char *path);
/* What follows `directory` in `path` ("." if nothing), or NULL if the path lies outside it. */
const char *path_inside(const char *directory, const char *path);
/* Relative to `directory` if inside it, else unchanged. */
const char *path_shorten(const char *directory, const char *path);

/* Absolute, with the symbolic links of the part that exists resolved. */
const char *path_resolve(Arena *arena, const char *path);
/* The first executable of this name in an absolute folder of PATH, or NULL. */
const char *path_find_program(Arena *arena, const char *name);
/* The running program, or NULL if the system will not say. */
const char *path_own_program(Arena *arena);

#endif
