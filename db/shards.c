/* Joining the shards of a run into the run that one machine would have made.
 *
 * Shards belong together if they agree on the commit, the paths, the GPUs, the versions and the
 * number of shards. Where a job was run again, its latest shard counts. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "db/internal.h"
#include "db/merge.h"

enum { MOST_SHARDS = 100000 };

typedef struct {
    const char *commit;
    size_t shard_count;
    int64_t *latest; /* the id of each shard's run, or 0 */
    VEC(int64_t) all;
    Strings origins;
} ShardSet;

typedef VEC(ShardSet *) ShardSets;

static ShardSets find_sets(Arena *arena, Sql *sql)
{
    ShardSets sets = {0};
    Map by_key = {0};
    sqlite3_stmt *row = sql_query(
        sql,
        "SELECT id, origins, commit_hash, CAST(shard AS INTEGER),"
        " CAST(substr(shard, instr(shard, '/') + 1) AS INTEGER) AS shard_count,"
        " quote(commit_hash) || quote(scope) || quote(version) || quote(llvm_version) || staged ||"
        " quote(gpus) || substr(shard, instr(shard, '/'))"
        " FROM stored_runs WHERE shard IS NOT NULL ORDER BY time, id",
        NULL);
    while (sql_next_row(sql, row)) {
        int64_t index = sqlite3_column_int64(row, 3);
        int64_t count = sqlite3_column_int64(row, 4);
        if (index < 1 || index > count || count > MOST_SHARDS)
            continue;
        const char *key = sql_column_text(arena, row, 5);
        ShardSet *set = map_get(&by_key, key);
        if (!set) {
            set = ARENA_NEW(arena, ShardSet);
            *set = (ShardSet){sql_column_text(arena, row, 2), (size_t)count,
                              ARENA_ARRAY(arena, int64_t, (size_t)count)};
            map_put(arena, &by_key, key, set);
            VEC_PUSH(arena, &sets, set);
        }
        set->latest[index - 1] = sqlite3_column_int64(row, 0);
        VEC_PUSH(arena, &set->all, sqlite3_column_int64(row, 0));
        VEC_PUSH(arena, &set->origins, sql_column_text(arena, row, 1));
    }
    return sets;
}

/* NULL if none is missing. */
static const char *missing_text(Arena *arena, const ShardSet *set)
{
    Strings missing = {0};
    for (size_t i = 0; i < set->shard_count; i++)
        if (set->latest[i] == 0)
            VEC_PUSH(arena, &missing, arena_printf(arena, "%zu/%zu", i + 1, set->shard_count));
    if (missing.count == 0)
        return NULL;
    return arena_printf(arena, "the run%s%.7s lacks shard%s %s", set->commit ? " of " : "",
                        set->commit ? set->commit : "", text_plural(missing.count),
                        text_join(arena, &missing, ", "));
}

static void join(Store *store, const ShardSet *set)
{
    Arena *arena = arena_new();
    Run *shards = ARENA_ARRAY(arena, Run, set->shard_count);
    for (size_t i = 0; i < set->shard_count; i++)
        store_read_run(arena, store, set->latest[i], &shards[i]);
    if (!store->sql.failed) {
        Run whole = run_join(arena, shards, set->shard_count);
        store_insert_run(store, &whole, text_join(arena, &set->origins, " "));
    }
    for (size_t i = 0; i < set->all.count; i++)
        store_delete_run(store, set->all.items[i]);
    arena_free(arena);
}

bool store_join_shards(Arena *arena, Store *store, MergeOutcome *outcome, Error *error)
{
    sql_script(&store->sql, "BEGIN IMMEDIATE");
    ShardSets sets = find_sets(arena, &store->sql);
    for (size_t i = 0; i < sets.count; i++) {
        const char *missing = missing_text(arena, sets.items[i]);
        if (missing) {
            VEC_PUSH(arena, &outcome->missing_shards, missing);
        } else {
            join(store, sets.items[i]);
            outcome->joined_runs++;
        }
    }
    return sql_finish(&store->sql, error);
}
