#include "git/git.h"

#include "base/file.h"
#include "base/path.h"
#include "base/source.h"
#include "git/command.h"

const char *git_root(Arena *arena, const char *directory)
{
    for (const char *folder = path_resolve(arena, directory);;
         folder = path_directory(arena, folder)) {
        const char *marker = path_join(arena, folder, ".git");
        if (file_is_regular(marker) || file_exists(path_join(arena, marker, "HEAD")))
            return folder;
        if (text_equal(folder, "/"))
            return NULL;
    }
}

const char *git_resolve(Arena *arena, const char *root, const char *revision)
{
    const char *commit = arena_printf(arena, "%s^{commit}", revision);
    Strings lines;
    bool known = git_list(
        arena, root, GIT_ARGUMENTS("rev-parse", "--verify", "--quiet", "--end-of-options", commit),
        '\n', &lines, NULL);
    return known && lines.count == 1 && lines.items[0][0] != '^' ? lines.items[0] : NULL;
}

bool git_list_commits(Arena *arena, const char *root, const char *range, Strings *commits,
                      Error *error)
{
    return git_list(
        arena, root,
        GIT_ARGUMENTS("rev-list", "--reverse", "--first-parent", "--end-of-options", range, "--"),
        '\n', commits, error);
}

bool git_is_shallow(Arena *arena, const char *root)
{
    Strings lines;
    return git_list(arena, root, GIT_ARGUMENTS("rev-parse", "--is-shallow-repository"), '\n',
                    &lines, NULL) &&
           strings_contain(&lines, "true");
}

bool git_staged_files(Arena *arena, const char *root, Strings *paths, Error *error)
{
    return git_list(arena, root,
                    GIT_ARGUMENTS("diff", "--cached", "--name-only", "-z", "--no-renames",
                                  "--no-ext-diff", "--diff-filter=ADMT"),
                    '\0', paths, error);
}

/* From records that alternate between ":INDEX_MODE TREE_MODE INDEX_HASH TREE_HASH STATUS" and a
 * path: the regular source files, and their content's hashes in the index. */
static void select_sources(Arena *arena, const Strings *records, Strings *paths, Strings *hashes)
{
    for (size_t i = 0; i + 1 < records->count; i += 2) {
        Strings words = text_split(arena, records->items[i], ' ');
        if (words.count > 2 && text_starts_with(words.items[0], ":100") &&
            git_is_source(records->items[i + 1])) {
            VEC_PUSH(arena, paths, records->items[i + 1]);
            VEC_PUSH(arena, hashes, words.items[2]);
        }
    }
}

bool git_unstaged_sources(Arena *arena, const char *root, Overlay **overlays, size_t *count,
                          Error *error)
{
    Strings records;
    if (!git_list(arena, root, GIT_ARGUMENTS("diff-files", "-z", "--ignore-submodules"), '\0',
                  &records, error))
        return false;
    Strings paths = {0};
    Strings hashes = {0};
    select_sources(arena, &records, &paths, &hashes);
    Text *contents = git_read_objects(arena, root, &hashes, error);
    if (!contents)
        return false;
    *overlays = ARENA_ARRAY(arena, Overlay, paths.count);
    *count = 0;
    for (size_t i = 0; i < paths.count; i++)
        if (contents[i].chars && source_decode(arena, &contents[i]))
            (*overlays)[(*count)++] =
                (Overlay){path_join(arena, root, paths.items[i]), contents[i].chars};
    return true;
}
