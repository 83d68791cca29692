#include "base/file.h"
#include "base/path.h"
#include "git/command.h"
#include "git/git.h"
#include "tools/testing/unit.h"

static void git(Arena *arena, const char *root, const char *const *arguments)
{
    Strings lines;
    Error error;
    if (!git_list(arena, root, arguments, '\n', &lines, &error))
        fail_msg("%s", error.message);
}

static void write_source(Arena *arena, const char *root, const char *name)
{
    assert_true(file_write(path_join(arena, root, name), "\n", 1, NULL));
}

static void commit_all(Arena *arena, const char *root, const char *subject)
{
    git(arena, root, GIT_ARGUMENTS("add", "--all"));
    git(arena, root,
        GIT_ARGUMENTS("-c", "user.name=Test", "-c", "user.email=test@example.invalid", "commit",
                      "--message", subject));
}

static const char *new_repository(Arena *arena)
{
    const char *root = path_resolve(arena, file_make_temporary_directory(arena, NULL));
    git(arena, root, GIT_ARGUMENTS("init", "--initial-branch=main"));
    write_source(arena, root, "a.cu");
    return root;
}

static RunInfo answer(Arena *arena, GitInquiry inquiry, const char *path)
{
    RunInfo info = {0};
    Strings paths = text_split(arena, path, ' ');
    git_inquiry_ask_status(&inquiry, &paths);
    git_inquiry_finish(&inquiry, &info);
    return info;
}

static void only_the_paths_that_were_read_make_a_run_dirty(void **state)
{
    Arena *arena = *state;
    const char *root = new_repository(arena);
    RunInfo unborn = answer(arena, git_inquiry_start(arena, root), "a.cu");
    assert_null(unborn.commit);
    assert_true(unborn.dirty);
    assert_string_equal(unborn.branch, "main");

    commit_all(arena, root, "First");
    write_source(arena, root, "b.cuh");
    assert_false(answer(arena, git_inquiry_start(arena, root), "a.cu").dirty);
    assert_true(answer(arena, git_inquiry_start(arena, root), "a.cu b.cuh").dirty);
    file_remove_tree(root);
}

static void a_commit_made_meanwhile_is_the_one_described(void **state)
{
    Arena *arena = *state;
    const char *root = new_repository(arena);
    commit_all(arena, root, "First");
    const char *first = git_resolve(arena, root, "HEAD");
    write_source(arena, root, "b.cu");
    GitInquiry inquiry = git_inquiry_start(arena, root);
    process_wait_any(&inquiry.log, 1);
    commit_all(arena, root, "Second");

    RunInfo info = answer(arena, inquiry, "b.cu");
    assert_string_equal(info.subject, "Second");
    assert_string_equal(info.parent, first);
    assert_false(info.dirty);
    file_remove_tree(root);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(only_the_paths_that_were_read_make_a_run_dirty),
        UNIT_TEST(a_commit_made_meanwhile_is_the_one_described),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
