#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "db/merge.h"
#include "db/tests/sample.h"

static MergeOutcome merge(const Scratch *scratch, Store *store, const char *names)
{
    Strings sources = text_split(scratch->arena, names, ' ');
    for (size_t i = 0; i < sources.count; i++)
        sources.items[i] = path_join(scratch->arena, scratch->root, sources.items[i]);
    MergeOutcome outcome;
    Error error;
    if (!store_merge(scratch->arena, store, &sources, &outcome, &error))
        fail_msg("%s", error.message);
    return outcome;
}

static void add_to(const Scratch *scratch, const char *name, Run *run)
{
    Store *store = scratch_open(scratch, name);
    scratch_add(store, run);
    store_close(store);
}

/* Writes shard1.db and shard2.db, and returns the run that they are the halves of. */
static Run make_shards(const Scratch *scratch)
{
    Arena *arena = scratch->arena;
    Run whole = sample_run(scratch, 1);
    const char *files[] = {"a.cu", "b.cu"};
    const Severity severities[] = {SEVERITY_ERROR, SEVERITY_NOTE};
    for (int i = 0; i < 2; i++) {
        Run shard = sample_run(scratch, 1);
        shard.info.shard = arena_printf(arena, "%d/2", 2 - i);
        Run *runs[] = {&whole, &shard};
        for (int j = 0; j < 2; j++)
            sample_finding(arena, runs[j], sample_kernel(arena, runs[j], files[i], files[i], 5, 40),
                           severities[i]);
        add_to(scratch, arena_printf(arena, "shard%d.db", 2 - i), &shard);
    }
    return whole;
}

static void assert_holds_only(const Scratch *scratch, Store *store, const Run *run)
{
    Run loaded;
    assert_int_equal(scratch_count(store, "SELECT count(*) FROM runs"), 1);
    assert_true(store_load_run(scratch->arena, store, NULL, &loaded, NULL));
    assert_string_equal(sample_text(scratch->arena, &loaded), sample_text(scratch->arena, run));
}

static void shards_join_into_one_run_however_often_merged(void **state)
{
    const Scratch *scratch = *state;
    Run whole = make_shards(scratch);
    Store *store = scratch_open(scratch, NULL);
    MergeOutcome outcome = merge(scratch, store, "shard2.db");
    assert_int_equal(outcome.missing_shards.count, 1);
    assert_non_null(strstr(outcome.missing_shards.items[0], "1/2"));
    assert_int_equal(merge(scratch, store, "shard1.db shard2.db").joined_runs, 1);
    assert_holds_only(scratch, store, &whole);
    outcome = merge(scratch, store, "shard1.db shard2.db history.db");
    assert_int_equal(outcome.added_runs + outcome.joined_runs, 0);
    assert_holds_only(scratch, store, &whole);
    store_close(store);

    store = scratch_open(scratch, "shard1.db"); /* the joined run supersedes the shard */
    merge(scratch, store, "history.db");
    assert_holds_only(scratch, store, &whole);
    store_close(store);
}

static void a_bad_source_changes_nothing(void **state)
{
    const Scratch *scratch = *state;
    Arena *arena = scratch->arena;
    make_shards(scratch);
    Strings sources = {0};
    VEC_PUSH(arena, &sources, path_join(arena, scratch->root, "shard1.db"));
    VEC_PUSH(arena, &sources, path_join(arena, scratch->root, "junk.db"));
    assert_true(file_write(sources.items[1], "junk", 4, NULL));
    Store *store = scratch_open(scratch, NULL);
    MergeOutcome outcome;
    Error error;
    assert_false(store_merge(arena, store, &sources, &outcome, &error));
    assert_non_null(strstr(error.message, "junk.db"));
    assert_int_equal(scratch_count(store, "SELECT count(*) FROM runs"), 0);
    store_close(store);
}

static void a_rename_is_followed_across_databases(void **state)
{
    const Scratch *scratch = *state;
    Run before = sample_run(scratch, 1);
    Run after = sample_run(scratch, 2);
    sample_kernel(scratch->arena, &before, "old.cu", "k", 5, 40);
    sample_kernel(scratch->arena, &after, "new.cu", "k", 5, 40);
    assert_true(file_write(path_join(scratch->arena, scratch->root, "new.cu"), "", 0, NULL));
    add_to(scratch, "job.db", &after);
    Store *store = scratch_open(scratch, NULL);
    scratch_add(store, &before);
    merge(scratch, store, "job.db");
    assert_int_equal(scratch_count(store, "SELECT count(*) FROM kernels GROUP BY family_id"), 2);
    store_close(store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(shards_join_into_one_run_however_often_merged),
        SCRATCH_TEST(a_bad_source_changes_nothing),
        SCRATCH_TEST(a_rename_is_followed_across_databases),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
