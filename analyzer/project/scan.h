/* A quick look at source files, without a preprocessor: every branch of an #if counts. */
#ifndef WARPLINT_PROJECT_SCAN_H
#define WARPLINT_PROJECT_SCAN_H

#include "base/map.h"
#include "base/vec.h"

typedef struct {
    Strings includes; /* as written, without quotes or angle brackets */
    bool defines_kernel, defines_main;
} Scan;

/* Each file is read once for each `cache`. One that cannot be read holds nothing. */
const Scan *scan_file(Arena *arena, Map *cache, const char *path);

/* Adds a path to the Strings that a map holds for a name. */
void scan_list_under(Arena *arena, Map *map, const char *name, const char *path);

#endif
