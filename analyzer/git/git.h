/* The questions that we ask git about the working tree and its commits. No command run here
 * changes the repository or starts a hook or a pager. */
#ifndef WARPLINT_GIT_GIT_H
#define WARPLINT_GIT_GIT_H

#include "base/process.h"
#include "result/job.h"
#include "result/record.h"

/* The top of the work tree around the folder, or NULL. Runs no program. */
const char *git_root(Arena *arena, const char *directory);

/* Which commit is a run of? git works that out beside the run: start once the files have been read,
 * and finish before any of them is written. A zeroed one asks nothing. */
typedef struct {
    Arena *arena;
    const char *root, *cache;
    Process status;
} GitInquiry;

/* The run is dirty if one of `paths` (absolute files or folders) differs from the commit or is an
 * untracked source file. `cache` is a folder in which to keep what is known of commits, or NULL. */
GitInquiry git_inquiry_start(Arena *arena, const char *root, const Strings *paths,
                             const char *cache);
/* Waits for git, and fills the commit's fields, the branch and `dirty`, as far as they are known.
 * Calling it again does nothing. */
void git_inquiry_finish(GitInquiry *inquiry, RunInfo *info);

/* Fills the commit's fields alone. */
bool git_describe_commit(Arena *arena, const char *root, const char *commit, RunInfo *info,
                         Error *error);

/* The full hash of the commit that the revision names, or NULL. */
const char *git_resolve(Arena *arena, const char *root, const char *revision);

/* The commits of "A..B", or of a revision and its ancestors, oldest first, along first parents. */
bool git_list_commits(Arena *arena, const char *root, const char *range, Strings *commits,
                      Error *error);

/* Whether the clone lacks part of its history. */
bool git_is_shallow(Arena *arena, const char *root);

/* The files added, changed or deleted in the index, relative to the root. */
bool git_staged_files(Arena *arena, const char *root, Strings *paths, Error *error);

/* An overlay with the staged content of each source file that differs in the working tree. */
bool git_unstaged_sources(Arena *arena, const char *root, Overlay **overlays, size_t *count,
                          Error *error);

#endif
