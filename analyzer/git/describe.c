/* What a run records of git: its commit, its branch, and whether it saw uncommitted work. */
#include "base/path.h"
#include "git/command.h"
#include "git/git.h"
#include "project/walk.h"

/* A rebase gives a whole series of commits one time, and their rank then orders them. It is counted
 * among this many ancestors. */
#define RANKED_ANCESTORS "64"

/* Beyond this many paths, git is quicker at looking at all files than at matching them. */
enum { MOST_STATUS_PATHS = 500 };

static Command log_command(Arena *arena, const char *root, const char *revision)
{
    return git_command(arena, root,
                       GIT_ARGUMENTS("rev-list", "--max-count", RANKED_ANCESTORS,
                                     "--format=%ct %P%n%s", "--end-of-options", revision, "--"));
}

/* Each commit has the lines "commit HASH", "TIME PARENTS" and its subject. Returns whether an
 * ancestor of another second was seen, so that deepening a shallow clone would change nothing. */
static bool read_log(Arena *arena, const Text *output, RunInfo *info)
{
    Strings lines = git_records(arena, output, '\n');
    if (lines.count < 2)
        return false;
    Strings words = text_split(arena, lines.items[1], ' ');
    info->commit = text_after(lines.items[0], "commit ");
    text_to_integer(words.items[0], &info->commit_time);
    info->parent = words.count > 1 && *words.items[1] ? words.items[1] : NULL;
    info->subject = lines.count > 2 ? text_valid_utf8(arena, lines.items[2]) : NULL;
    info->commit_rank = 0;
    const char *same_time = arena_printf(arena, "%s ", words.items[0]);
    size_t ancestors = 0;
    for (size_t i = 4; i < lines.count; i += 3, ancestors++)
        info->commit_rank += text_starts_with(lines.items[i], same_time);
    return ancestors > info->commit_rank;
}

static void describe_head(const GitInquiry *inquiry, const char *hash, RunInfo *info)
{
    Arena *arena = inquiry->arena;
    GitMemo memo = memo_of_commit(arena, inquiry->cache, inquiry->root, hash);
    Text log;
    if (memo_recall(arena, memo, &log)) {
        read_log(arena, &log, info);
        return;
    }
    Command command = log_command(arena, inquiry->root, hash);
    if (git_run(arena, &command, &log, NULL) && (read_log(arena, &log, info) || *memo.state))
        memo_keep(arena, memo, &log);
}

/* What git is to look at, relative to the root; empty for everything. */
static Strings status_paths(Arena *arena, const char *root, const Strings *paths)
{
    Strings inside = {0};
    for (size_t i = 0; i < paths->count; i++) {
        if (path_inside(paths->items[i], root))
            return (Strings){0};
        const char *path = path_inside(root, paths->items[i]);
        if (path)
            VEC_PUSH(arena, &inside, path);
    }
    if (inside.count == 0) /* a name that no file of the work tree has */
        VEC_PUSH(arena, &inside, ".git");
    return inside.count <= MOST_STATUS_PATHS ? inside : (Strings){0};
}

static Command status_command(Arena *arena, const char *root, const Strings *paths)
{
    Command command =
        git_command(arena, root,
                    GIT_ARGUMENTS("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind",
                                  "--no-renames", "--untracked-files=all", "--ignored=matching",
                                  "--ignore-submodules=dirty", "--"));
    Strings inside = status_paths(arena, root, paths);
    strings_append(arena, &command.arguments, &inside);
    return command;
}

static const char *status_header(const Strings *records, const char *prefix)
{
    for (size_t i = 0; i < records->count && records->items[i][0] == '#'; i++)
        if (text_starts_with(records->items[i], prefix))
            return text_after(records->items[i], prefix);
    return NULL;
}

static void read_status(GitInquiry *inquiry, const Strings *records, RunInfo *info)
{
    Arena *arena = inquiry->arena;
    const char *branch = status_header(records, "# branch.head ");
    info->branch = text_equal(branch, "(detached)") ? NULL : branch;
    for (size_t i = 0; i < records->count; i++) {
        const char *record = records->items[i];
        bool untracked = text_starts_with(record, "? ") || text_starts_with(record, "! ");
        if (untracked)
            map_add(arena, &inquiry->untracked,
                    path_normalise(arena, path_join(arena, inquiry->root, record + 2)));
        info->dirty |= untracked ? record[0] == '?' && walk_is_source(record) : record[0] != '#';
    }
}

GitInquiry git_inquiry_start(Arena *arena, const char *root, const Strings *paths,
                             const char *cache)
{
    GitInquiry inquiry = {arena, root, cache};
    if (!text_equal(git_root(arena, root), root))
        return inquiry;
    inquiry.memo = memo_of_status(arena, cache, root, paths);
    Command command = status_command(arena, root, paths);
    inquiry.pending = memo_recall(arena, inquiry.memo, &inquiry.status.output) ||
                      process_start(arena, &command, &inquiry.status, NULL);
    return inquiry;
}

void git_inquiry_finish(GitInquiry *inquiry, RunInfo *info)
{
    if (!inquiry->pending)
        return;
    inquiry->pending = false;
    bool asked = inquiry->status.running;
    if (asked)
        process_wait_any(&inquiry->status, 1);
    if (asked && !git_succeeded(&inquiry->status, &inquiry->refusal)) {
        /* A run that cannot be shown to be the commit's must not stand for it. */
        info->dirty = git_describe_commit(inquiry->arena, inquiry->root, "HEAD", info, NULL);
        return;
    }
    if (asked)
        memo_keep(inquiry->arena, inquiry->memo, &inquiry->status.output);
    Strings records = git_records(inquiry->arena, &inquiry->status.output, '\0');
    read_status(inquiry, &records, info);
    const char *head = status_header(&records, "# branch.oid ");
    if (head && !text_equal(head, "(initial)"))
        describe_head(inquiry, head, info);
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
