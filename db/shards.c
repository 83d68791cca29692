/* Joining the shards of a run into the run that one machine would have made.
 *
 * Shards belong together if they agree on the commit, the paths, the GPUs, the versions and the
 * number of shards. Where a job was run again, its latest shard counts. */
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

/* The order in which `check` ranks them. */
static int by_rank(const void *left, const void *right)
{
    const Finding *a = left;
    const Finding *b = right;
    int order = COMPARE(b->severity, a->severity);
    if (order == 0)
        order = COMPARE(b->cost_share, a->cost_share);
    if (order == 0)
        order = loc_compare(a->at, b->at);
    return order != 0 ? order : text_compare(a->rule, b->rule);
}

/* A fault in a header is found by every shard that includes it. */
static Findings worst_of_each(Arena *arena, Findings *findings)
{
    VEC_SORT(findings, by_rank);
    Map seen = {0};
    Findings kept = {0};
    for (size_t i = 0; i < findings->count; i++) {
        const Finding *finding = &findings->items[i];
        if (!finding->fingerprint || map_add(arena, &seen, finding->fingerprint))
            VEC_PUSH(arena, &kept, *finding);
    }
    return kept;
}

static void add_shard(Arena *arena, Run *whole, Map *paths, const Run *shard)
{
    Map own = {0};
    for (size_t i = 0; i < shard->files.count; i++) {
        const FileReport *file = &shard->files.items[i];
        if (map_add(arena, paths, file->path) && map_add(arena, &own, file->path))
            VEC_PUSH(arena, &whole->files, *file);
    }
    for (size_t i = 0; i < shard->kernels.count; i++)
        if (map_get(&own, shard->kernels.items[i].unit))
            VEC_PUSH(arena, &whole->kernels, shard->kernels.items[i]);
    for (size_t i = 0; i < shard->findings.count; i++)
        VEC_PUSH(arena, &whole->findings, shard->findings.items[i]);
    whole->suppressed += shard->suppressed;
    whole->baselined += shard->baselined;
    whole->info.dirty |= shard->info.dirty;
    if (shard->info.time > whole->info.time)
        whole->info.time = shard->info.time;
    if (!whole->info.nvcc_version)
        whole->info.nvcc_version = shard->info.nvcc_version;
}

static Run whole_of(Arena *arena, const Run *shards, size_t count)
{
    Run whole = {.info = shards->info, .root = shards->root, .gpus = shards->gpus};
    whole.info.shard = NULL;
    Map paths = {0};
    for (size_t i = 0; i < count; i++)
        add_shard(arena, &whole, &paths, &shards[i]);
    whole.findings = worst_of_each(arena, &whole.findings);
    run_merge_duplicates(arena, &whole);
    return whole;
}

static void join(Store *store, const ShardSet *set)
{
    Arena *arena = arena_new();
    Run *shards = ARENA_ARRAY(arena, Run, set->shard_count);
    for (size_t i = 0; i < set->shard_count; i++)
        store_read_run(arena, store, set->latest[i], &shards[i]);
    if (!store->sql.failed) {
        Run whole = whole_of(arena, shards, set->shard_count);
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
