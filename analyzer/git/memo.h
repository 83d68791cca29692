/* git's answers, kept in the cache. Starting git would be a third of an unchanged file's time. */
#ifndef WARPLINT_GIT_MEMO_H
#define WARPLINT_GIT_MEMO_H

#include "base/text.h"

typedef struct {
    const char *path;  /* NULL: nothing is kept */
    const char *state; /* of all that the answer rests on */
} GitMemo;

/* `cache` may be NULL. The state is empty unless it says where a shallow clone's history ends. */
GitMemo memo_of_commit(Arena *arena, const char *cache, const char *root, const char *hash);
/* Of the status of some absolute paths. Nothing is kept for a folder, in which a file may appear,
 * nor for what changed a moment ago, nor for a repository that is not a plain .git folder. */
GitMemo memo_of_status(Arena *arena, const char *cache, const char *root, const Strings *paths);

bool memo_recall(Arena *arena, GitMemo memo, Text *answer);
void memo_keep(Arena *arena, GitMemo memo, const Text *answer);

#endif
