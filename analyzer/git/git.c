#include "git/git.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/source.h"
#include "git/command.h"

/* A rebase gives a whole series of commits one time, and their rank then orders them. It is counted
 * among this many ancestors. */
#define RANKED_ANCESTORS "64"

/* Beyond this many paths, git is quicker at looking at all files than at matching them. */
enum { MOST_STATUS_PATHS = 500 };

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

static Command log_command(Arena *arena, const char *root, const char *revision)
{
    return git_command(arena, root,
                       GIT_ARGUMENTS("rev-list", "--max-count", RANKED_ANCESTORS,
                                     "--format=%ct %P%n%s", "--end-of-options", revision, "--"));
}

/* Each commit has the lines "commit HASH", "TIME PARENTS" and its subject. */
static void read_log(Arena *arena, const Text *output, RunInfo *info)
{
    Strings lines = git_records(arena, output, '\n');
    if (lines.count < 2)
        return;
    Strings words = text_split(arena, lines.items[1], ' ');
    info->commit = text_after(lines.items[0], "commit ");
    text_to_integer(words.items[0], &info->commit_time);
    info->parent = words.count > 1 && *words.items[1] ? words.items[1] : NULL;
    info->subject = lines.count > 2 ? text_valid_utf8(arena, lines.items[2]) : NULL;
    info->commit_rank = 0;
    const char *same_time = arena_printf(arena, "%s ", words.items[0]);
    for (size_t i = 4; i < lines.count; i += 3)
        info->commit_rank += text_starts_with(lines.items[i], same_time);
}

static Command status_command(Arena *arena, const char *root, const Strings *paths)
{
    Command command = git_command(
        arena, root,
        GIT_ARGUMENTS("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind",
                      "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty", "--"));
    for (size_t i = 0; paths->count <= MOST_STATUS_PATHS && i < paths->count; i++) {
        const char *path = path_inside(root, path_join(arena, root, paths->items[i]));
        if (path)
            VEC_PUSH(arena, &command.arguments, path);
    }
    return command;
}

static const char *status_header(const Strings *records, const char *prefix)
{
    for (size_t i = 0; i < records->count && records->items[i][0] == '#'; i++)
        if (text_starts_with(records->items[i], prefix))
            return text_after(records->items[i], prefix);
    return NULL;
}

static void read_status(const Strings *records, RunInfo *info)
{
    const char *branch = status_header(records, "# branch.head ");
    info->branch = text_equal(branch, "(detached)") ? NULL : branch;
    for (size_t i = 0; i < records->count; i++) {
        const char *record = records->items[i];
        info->dirty |= record[0] == '?' ? git_is_source(record) : record[0] != '#';
    }
}

GitInquiry git_inquiry_start(Arena *arena, const char *root)
{
    GitInquiry inquiry = {arena, root};
    Command command = log_command(arena, root, "HEAD");
    inquiry.open = file_exists(path_join(arena, root, ".git")) &&
                   process_start(arena, &command, &inquiry.log, NULL);
    inquiry.status.exit_code = -1;
    return inquiry;
}

void git_inquiry_ask_status(GitInquiry *inquiry, const Strings *paths)
{
    if (!inquiry->open)
        return;
    Command command = status_command(inquiry->arena, inquiry->root, paths);
    process_start(inquiry->arena, &command, &inquiry->status, NULL);
}

void git_inquiry_finish(GitInquiry *inquiry, RunInfo *info)
{
    if (!inquiry->open)
        return;
    inquiry->open = false;
    Arena *arena = inquiry->arena;
    process_wait_any(&inquiry->log, 1);
    process_wait_any(&inquiry->status, 1);
    if (inquiry->log.exit_code == 0)
        read_log(arena, &inquiry->log.output, info);
    if (inquiry->status.exit_code != 0) {
        /* A run that cannot be shown to be the commit's must not stand for it. */
        info->dirty = info->commit != NULL;
        return;
    }
    Strings records = git_records(arena, &inquiry->status.output, '\0');
    read_status(&records, info);
    /* The status holds against the commit that it names, which may be newer than the log. */
    const char *head = status_header(&records, "# branch.oid ");
    if (head && !text_equal(head, info->commit) && !text_equal(head, "(initial)") &&
        !git_describe_commit(arena, inquiry->root, head, info, NULL))
        info->dirty = info->commit != NULL;
}

bool git_describe_commit(Arena *arena, const char *root, const char *commit, RunInfo *info,
                         Error *error)
{
    Command command = log_command(arena, root, commit);
    Text output;
    if (!git_run(arena, &command, &output, error))
        return false;
    read_log(arena, &output, info);
    return true;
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
