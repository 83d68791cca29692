/* Does git ignore this file? Answered from the patterns alone, so it needs no repository. */
#ifndef WARPLINT_PROJECT_IGNORE_H
#define WARPLINT_PROJECT_IGNORE_H

#include "base/vec.h"

/* The patterns in force in one folder; NULL for none. */
typedef struct IgnoreList IgnoreList;

/* `outer` together with the patterns of a file, which are relative to `folder` and take
 * precedence. A missing file adds none. */
const IgnoreList *ignore_read(Arena *arena, const IgnoreList *outer, const char *folder,
                              const char *file);

/* Whether the path itself is ignored; the caller has already asked about the folders above it. */
bool ignore_matches(Arena *arena, const IgnoreList *list, const char *path, bool is_folder);

#endif
