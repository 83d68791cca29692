/* An entry is a line with a digest of the state and the answer, and then the answer. */
#include "git/memo.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/path.h"

/* Some file systems keep times this coarsely, so a file may change twice under one stamp. */
enum { STAMP_GRAIN_SECONDS = 2 };

GitMemo memo_of_commit(Arena *arena, const char *cache, const char *root, const char *hash)
{
    Text ends;
    bool is_shallow = file_read(arena, path_join(arena, root, ".git/shallow"), &ends, NULL);
    return (GitMemo){cache ? arena_printf(arena, "%s/commits/%s", cache, hash) : NULL,
                     is_shallow ? ends.chars : ""};
}

/* False if a stamp cannot speak for the file. */
static bool add_settled(Digest *state, const char *path)
{
    struct stat status = {0};
    bool exists = lstat(path, &status) == 0;
    const int64_t stamp[] = {status.st_size, (int64_t)status.st_ino, status.st_ctim.tv_sec,
                             status.st_ctim.tv_nsec};
    digest_add_bytes(state, stamp, sizeof stamp);
    return !exists ||
           (!S_ISDIR(status.st_mode) && status.st_ctim.tv_sec + STAMP_GRAIN_SECONDS < time(NULL));
}

GitMemo memo_of_status(Arena *arena, const char *cache, const char *root, const Strings *paths)
{
    static const char *const own_files[] = {
        "HEAD", "index", "config", "packed-refs", "reftable", "info/exclude", "../.gitignore"};
    const char *git = path_join(arena, root, ".git");
    Text head;
    if (!cache || getenv("GIT_DIR") || getenv("GIT_INDEX_FILE") || getenv("GIT_WORK_TREE") ||
        !file_read(arena, path_join(arena, git, "HEAD"), &head, NULL))
        return (GitMemo){0};
    const char *branch = text_after(text_trim(arena, head.chars), "ref: ");
    Digest state = {0};
    digest_add_integer(&state, geteuid());
    bool settled = !branch || add_settled(&state, path_join(arena, git, branch));
    for (size_t i = 0; settled && i < COUNT_OF(own_files); i++)
        settled = add_settled(&state, path_join(arena, git, own_files[i]));
    for (size_t i = 0; settled && i < paths->count; i++)
        settled = add_settled(&state, paths->items[i]);
    if (!settled)
        return (GitMemo){0};
    Digest name = {0};
    digest_add_text(&name, root);
    digest_add_strings(&name, paths);
    return (GitMemo){arena_printf(arena, "%s/commits/status-%s", cache, digest_hex(arena, name)),
                     digest_hex(arena, state)};
}

static const char *first_line(Arena *arena, GitMemo memo, const char *answer, size_t length)
{
    Digest digest = {0};
    digest_add_text(&digest, memo.state);
    digest_add_bytes(&digest, answer, length);
    return arena_printf(arena, "%s\n", digest_hex(arena, digest));
}

bool memo_recall(Arena *arena, GitMemo memo, Text *answer)
{
    Text kept;
    const char *newline =
        memo.path && file_read(arena, memo.path, &kept, NULL) ? strchr(kept.chars, '\n') : NULL;
    if (!newline)
        return false;
    *answer = text_new(arena);
    text_append_bytes(answer, newline + 1, kept.length - (size_t)(newline + 1 - kept.chars));
    return text_starts_with(kept.chars, first_line(arena, memo, answer->chars, answer->length));
}

void memo_keep(Arena *arena, GitMemo memo, const Text *answer)
{
    if (!memo.path || !file_make_directory(path_directory(arena, memo.path), NULL))
        return;
    Text kept = text_new(arena);
    text_append(&kept, first_line(arena, memo, answer->chars, answer->length));
    text_append_bytes(&kept, answer->chars, answer->length);
    file_write(memo.path, kept.chars, kept.length, NULL);
}
