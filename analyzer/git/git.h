/* The questions that we ask git. No command run here starts a hook, filter or pager. */
#ifndef WARPLINT_GIT_GIT_H
#define WARPLINT_GIT_GIT_H

#include "result/job.h"
#include "result/record.h"

/* The top of the work tree around the folder, or NULL. Runs no program. */
const char *git_root(Arena *arena, const char *directory);

/* Fills commit, parent, branch and dirty, as far as they are known. It is on the path of every
 * run, so it takes few milliseconds. */
void git_describe(Arena *arena, const char *root, RunInfo *info);

/* The files added, changed or renamed in the index, relative to the root. */
bool git_staged_files(Arena *arena, const char *root, Strings *paths, Error *error);

/* An overlay with the staged content of each source file that differs in the working tree. */
bool git_unstaged_sources(Arena *arena, const char *root, Overlay **overlays, size_t *count,
                          Error *error);

#endif
