/* Nothing is lost: parallel writers, killed writers, a full disk, and files that are not ours. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "db/schema.h"
#include "db/tests/sample.h"

enum { RUN_KERNELS = 12, PAGE_BYTES = 4096 };

/* Every number gives other kernels, so that the run has to be written in full. */
static Run distinct_run(const Scratch *scratch, int number)
{
    Run run = sample_run(scratch, number);
    for (unsigned i = 0; i < RUN_KERNELS; i++)
        sample_kernel(scratch->arena, &run, "a.cu",
                      arena_printf(scratch->arena, "k%d_%u", number, i), 10 * (i + 1), 32);
    return run;
}

static bool try_to_add(const Scratch *scratch, int number, Error *error)
{
    Run run = distinct_run(scratch, number);
    Store *store = store_open(scratch->arena, scratch->root, scratch->path, STORE_WRITE, error);
    bool ok = store && store_add_run(store, &run, error);
    store_close(store);
    return ok;
}

static int exit_status(pid_t child)
{
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

/* Returns how many runs there are. */
static int64_t assert_only_whole_runs(const Scratch *scratch)
{
    Store *store = scratch_open(scratch, NULL);
    schema_verify(&store->sql);
    int64_t runs = scratch_count(store, "SELECT count(*) FROM runs");
    assert_int_equal(scratch_count(store, "SELECT count(*) FROM launches"), runs * RUN_KERNELS);
    assert_int_equal(scratch_count(store, "SELECT count(*) FROM kernel_records"),
                     runs * RUN_KERNELS);
    store_close(store);
    return runs;
}

static void sixteen_writers_of_a_new_file_all_succeed(void **state)
{
    const Scratch *scratch = *state;
    int gate[2];
    assert_int_equal(pipe(gate), 0);
    pid_t children[16];
    for (int i = 0; i < 16; i++) {
        children[i] = fork();
        if (children[i] == 0) {
            char nothing;
            close(gate[1]);
            _exit(read(gate[0], &nothing, 1) != 0 || !try_to_add(scratch, i + 1, NULL));
        }
    }
    close(gate[0]);
    close(gate[1]);
    for (int i = 0; i < 16; i++)
        assert_int_equal(exit_status(children[i]), 0);
    assert_int_equal(assert_only_whole_runs(scratch), 16);
}

/* The system kills a process whose file passes its size limit. Raising the limit page by page kills
 * the writer at each stage of the journal and of the commit. */
static int add_under_limit(const Scratch *scratch, int number, rlim_t limit_bytes, bool killed)
{
    pid_t child = fork();
    if (child == 0) {
        signal(SIGXFSZ, killed ? SIG_DFL : SIG_IGN);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit_bytes, limit_bytes});
        Error error = {""};
        bool ok = try_to_add(scratch, number, &error);
        _exit(ok ? 0 : 1 + !strstr(error.message, scratch->path));
    }
    return exit_status(child);
}

static void fill_up(const Scratch *scratch, bool killed)
{
    int64_t stored = 0;
    int failures = 0;
    for (rlim_t limit = PAGE_BYTES; stored < 3; limit += (rlim_t)2 * PAGE_BYTES) {
        int status = add_under_limit(scratch, (int)stored + 1, limit, killed);
        assert_true(status == 0 || status == (killed ? -1 : 1));
        stored += status == 0;
        failures += status != 0;
        assert_int_equal(assert_only_whole_runs(scratch), stored);
    }
    assert_true(failures > 5);
}

static void a_full_disk_leaves_only_whole_runs(void **state)
{
    fill_up(*state, false);
}

static void dying_in_any_write_leaves_only_whole_runs(void **state)
{
    fill_up(*state, true);
}

static void kill_9_leaves_only_whole_runs(void **state)
{
    const Scratch *scratch = *state;
    int64_t runs = 0;
    for (int round = 0; round < 12; round++) {
        pid_t child = fork();
        if (child == 0) {
            for (int number = round * 1000; try_to_add(scratch, number, NULL); number++)
                continue;
            _exit(1);
        }
        usleep((useconds_t)round * 3001);
        kill(child, SIGKILL);
        assert_int_equal(exit_status(child), -1);
        int64_t now = assert_only_whole_runs(scratch);
        assert_true(now >= runs);
        runs = now;
    }
}

static Text contents_of(const Scratch *scratch)
{
    Text contents;
    assert_true(file_read(scratch->arena, scratch->path, &contents, NULL));
    return contents;
}

static void assert_refused(const Scratch *scratch, const char *word)
{
    Text before = contents_of(scratch);
    Error error;
    assert_false(try_to_add(scratch, 9, &error));
    if (!strstr(error.message, word))
        fail_msg("no '%s' in: %s", word, error.message);
    assert_null(store_open(scratch->arena, scratch->root, scratch->path, STORE_READ, NULL));

    Text after = contents_of(scratch);
    assert_int_equal(after.length, before.length);
    assert_memory_equal(after.chars, before.chars, before.length);
    Strings names;
    assert_true(file_list_directory(scratch->arena, scratch->root, &names, NULL));
    assert_int_equal(names.count, 1);
}

static void run_script(const Scratch *scratch, const char *script)
{
    Sql sql;
    sql_open(&sql, scratch->arena, scratch->path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    sql_script(&sql, script);
    assert_true(sql_check(&sql, NULL));
    sql_close(&sql);
}

static void a_foreign_database_is_left_alone(void **state)
{
    run_script(*state, "PRAGMA journal_mode = WAL; CREATE TABLE runs (distance)");
    assert_refused(*state, "another program's");
}

static void a_newer_database_is_left_alone(void **state)
{
    assert_true(try_to_add(*state, 1, NULL));
    run_script(*state, "PRAGMA user_version = 999");
    assert_refused(*state, "newer");
}

static void a_corrupt_database_is_left_alone(void **state)
{
    const Scratch *scratch = *state;
    assert_true(try_to_add(scratch, 1, NULL));
    Text good = contents_of(scratch);
    assert_true(file_write(scratch->path, good.chars, good.length / 2, NULL));
    assert_refused(scratch, "corrupt");
    memset(good.chars + good.length - PAGE_BYTES, 0x5a, PAGE_BYTES);
    assert_true(file_write(scratch->path, good.chars, good.length, NULL));
    assert_refused(scratch, "corrupt");
    assert_true(file_write(scratch->path, "my notes\n", 9, NULL));
    assert_refused(scratch, "not a database");
}

static void a_damaged_record_is_an_error(void **state)
{
    const Scratch *scratch = *state;
    assert_true(try_to_add(scratch, 1, NULL));
    run_script(scratch, "UPDATE kernel_records SET record_bytes = 1 << 60 WHERE kernel_id % 2;"
                        "UPDATE kernel_records SET record = x'789c00' WHERE NOT kernel_id % 2");
    Store *store = scratch_open(scratch, NULL);
    Run run;
    Error error;
    assert_false(store_load_run(scratch->arena, store, NULL, &run, &error));
    assert_non_null(strstr(error.message, "corrupt"));
    store_close(store);
}

static void migrations_apply_whole_or_not_at_all(void **state)
{
    const Scratch *scratch = *state;
    assert_true(try_to_add(scratch, 1, NULL));
    int64_t version = schema_current.version;
    const char **migrations = ARENA_ARRAY(scratch->arena, const char *, (size_t)version + 2);
    migrations[version] = "CREATE TABLE added (x)";
    migrations[version + 1] = "ALTER TABLE missing ADD y";
    Schema next = {migrations, version + 2, schema_current.views};

    Store *store = scratch_open(scratch, NULL);
    assert_false(schema_migrate(&store->sql, &next, NULL));
    assert_int_equal(scratch_count(store, "PRAGMA user_version"), version);
    assert_false(scratch_count(store, "SELECT 1 FROM sqlite_schema WHERE name = 'added'"));
    migrations[version + 1] = "ALTER TABLE added ADD y";
    assert_true(schema_migrate(&store->sql, &next, NULL));
    assert_int_equal(scratch_count(store, "PRAGMA user_version"), version + 2);
    assert_int_equal(scratch_count(store, "SELECT count(*) FROM kernels"), RUN_KERNELS);
    store_close(store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(sixteen_writers_of_a_new_file_all_succeed),
        SCRATCH_TEST(a_full_disk_leaves_only_whole_runs),
        SCRATCH_TEST(dying_in_any_write_leaves_only_whole_runs),
        SCRATCH_TEST(kill_9_leaves_only_whole_runs),
        SCRATCH_TEST(a_foreign_database_is_left_alone),
        SCRATCH_TEST(a_newer_database_is_left_alone),
        SCRATCH_TEST(a_corrupt_database_is_left_alone),
        SCRATCH_TEST(a_damaged_record_is_an_error),
        SCRATCH_TEST(migrations_apply_whole_or_not_at_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
