/* Storing a run. Ids are worked out first, outside the lock; then only what the database does not
 * have is encoded and written. */
#include <assert.h>
#include <unistd.h>

#include "base/text.h"
#include "db/identity.h"
#include "db/internal.h"
#include "db/launch_work.h"
#include "db/packed.h"

/* A kernel or a finding. */
typedef struct {
    const void *record;
    PackedKey key;
} Keyed;

typedef VEC(Keyed) KeyedList;

typedef struct {
    const FileReport *file;
    PackedKey file_key;
    KeyedList kernels, findings;
    int64_t id;
} Unit;

typedef struct {
    Arena *arena;
    Sql *sql;
    const Run *run;
    Unit *units; /* one for each of the run's files */
    bool backfilled;
    VEC(int64_t) new_definitions;
} Saver;

static void digest_key(Digest *digest, PackedKey key)
{
    digest_add_integer(digest, (uint64_t)key.id);
    digest_add_text(digest, key.lines);
}

static int64_t unit_id(const Unit *unit)
{
    Digest digest = {0};
    digest_key(&digest, unit->file_key);
    for (size_t i = 0; i < unit->kernels.count; i++)
        digest_key(&digest, unit->kernels.items[i].key);
    for (size_t i = 0; i < unit->findings.count; i++)
        digest_key(&digest, unit->findings.items[i].key);
    return packed_id(digest);
}

/* Any unit would do for a finding, but one that changes when it does is shared the most. */
static Unit *unit_of_finding(const Finding *finding, const Map *by_path, const Map *by_kernel)
{
    Unit *unit = finding->at.file ? map_get(by_path, finding->at.file) : NULL;
    return unit || !finding->kernel ? unit : map_get(by_kernel, finding->kernel);
}

static Saver saver_new(Store *store, const Run *run)
{
    Arena *arena = arena_new();
    Unit *units = ARENA_ARRAY(arena, Unit, run->files.count);
    Map by_path = {0};
    Map by_kernel = {0};
    for (size_t i = 0; i < run->files.count; i++) {
        const FileReport *file = &run->files.items[i];
        units[i] = (Unit){file, packed_key(arena, &file_report_codec, file)};
        map_put(arena, &by_path, file->path, &units[i]);
    }
    for (size_t i = 0; i < run->kernels.count; i++) {
        const Kernel *kernel = &run->kernels.items[i];
        Unit *unit = map_get(&by_path, kernel->unit);
        assert(unit && "a kernel comes from one of the run's files");
        VEC_PUSH(arena, &unit->kernels, (Keyed){kernel, packed_key(arena, &kernel_codec, kernel)});
        map_put(arena, &by_kernel, kernel->name, unit);
    }
    for (size_t i = 0; i < run->findings.count && run->files.count > 0; i++) {
        const Finding *finding = &run->findings.items[i];
        Unit *unit = unit_of_finding(finding, &by_path, &by_kernel);
        KeyedList *findings = unit ? &unit->findings : &units[0].findings;
        VEC_PUSH(arena, findings, (Keyed){finding, packed_key(arena, &finding_codec, finding)});
    }
    for (size_t i = 0; i < run->files.count; i++)
        units[i].id = unit_id(&units[i]);
    return (Saver){arena, &store->sql, run, units};
}

static SqlValue line_value(uint32_t line)
{
    return line ? sql_integer(line) : sql_null();
}

static SqlValue figure_value(Figure figure)
{
    return figure_known(figure) ? sql_real(figure.value) : sql_null();
}

static void add_values(Arena *arena, SqlValues *row, const SqlValue *values)
{
    for (; values->type; values++)
        VEC_PUSH(arena, row, *values);
}

static void add_figure(Arena *arena, SqlValues *row, Figure figure)
{
    bool known = figure_known(figure);
    add_values(arena, row,
               SQL_VALUES(figure_value(figure), sql_text(basis_names[figure.basis]),
                          known || figure.low > 0 ? sql_real(figure.low) : sql_null(),
                          known ? sql_real(figure.high) : sql_null()));
}

static void insert_row(Arena *arena, Sql *sql, const char *table, SqlValues *row)
{
    VEC_PUSH(arena, row, (SqlValue){0});
    sql_insert(sql, table, row->items);
}

static SqlValue shape_value(Arena *arena, const uint32_t shape[3])
{
    return sql_text(arena_printf(arena, "[%u,%u,%u]", shape[0], shape[1], shape[2]));
}

static void save_launch(Arena *arena, Sql *sql, int64_t kernel_id, size_t index,
                        const Launch *launch)
{
    const LaunchSetup *setup = &launch->setup;
    const Counters *counters = &launch->traffic.counters;
    const Rating *rating = &launch->rating;
    const Figure figures[] = {
        setup->dynamic_shared_bytes,
        rating->blocks_per_sm,
        rating->occupancy_pct,
        counters->global_load_requests,
        counters->global_load_sectors,
        counters->global_store_requests,
        counters->global_store_sectors,
        counters->shared_load_wavefronts,
        counters->shared_store_wavefronts,
        rating->dram_read_bytes,
        rating->dram_write_bytes,
        counters->flops_fp32,
        counters->flops_fp64,
        rating->duration_ns,
        rating->score,
    };
    SqlValues row = {0};
    add_values(arena, &row,
               SQL_VALUES(sql_integer(kernel_id), sql_integer((int64_t)index + 1),
                          shape_value(arena, setup->grid), sql_real(setup_grid_blocks(setup)),
                          sql_text(basis_names[setup->grid_basis]),
                          shape_value(arena, setup->block), sql_real(setup_block_threads(setup)),
                          sql_text(basis_names[setup->block_basis])));
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        add_figure(arena, &row, figures[i]);
    const char *bound_by = rating->limits.count ? rating->limits.items[0].name : NULL;
    add_values(arena, &row, SQL_VALUES(sql_text(setup->sweep), sql_text(bound_by)));
    insert_row(arena, sql, "launch_figures", &row);
}

static void save_kernel_figures(Arena *arena, Sql *sql, int64_t id, int64_t definition_id,
                                const Kernel *kernel)
{
    const Resources *resources = &kernel->resources;
    const Usage *usage = &resources->usage;
    const Usage *estimate = resources->measured_by ? &resources->estimate : usage;
    SqlValues row = {0};
    add_values(arena, &row,
               SQL_VALUES(sql_integer(id), sql_text(kernel->name),
                          sql_text(kernel->template_arguments), sql_text(kernel->symbol),
                          sql_text(kernel->gpu), sql_text(kernel->arch)));
    add_figure(arena, &row, usage->registers);
    add_figure(arena, &row, usage->stack_bytes);
    add_figure(arena, &row, usage->spill_store_bytes);
    add_figure(arena, &row, usage->spill_load_bytes);
    add_figure(arena, &row, usage->static_shared_bytes);
    add_values(arena, &row,
               SQL_VALUES(figure_value(estimate->registers), figure_value(estimate->stack_bytes),
                          figure_value(estimate->spill_store_bytes),
                          sql_text(resources->measured_by), sql_integer(definition_id)));
    insert_row(arena, sql, "kernel_figures", &row);
}

static void save_kernel(Saver *saver, const Kernel *kernel, int64_t id)
{
    Sql *sql = saver->sql;
    if (sql_number(sql, "SELECT 1 FROM kernel_figures WHERE kernel_id = ?",
                   SQL_VALUES(sql_integer(id))))
        return;
    int64_t definition_id = identity_definition_id(kernel);
    if (identity_define(sql, kernel))
        VEC_PUSH(saver->arena, &saver->new_definitions, definition_id);

    Arena *scratch = arena_new();
    Packed packed = packed_encode(scratch, &kernel_codec, kernel);
    sql_insert(sql, "kernel_records",
               SQL_VALUES(sql_integer(id), packed.record, packed.record_bytes));
    save_kernel_figures(scratch, sql, id, definition_id, kernel);
    for (size_t i = 0; i < kernel->launches.count; i++) {
        save_launch(scratch, sql, id, i, &kernel->launches.items[i]);
        LaunchWork work;
        if (launch_work_of(kernel, &kernel->launches.items[i], &work))
            sql_insert(sql, "launch_work",
                       SQL_VALUES(sql_integer(id), sql_integer(launch_work_layout()),
                                  launch_work_pack(scratch, &work)));
    }
    arena_free(scratch);
}

static void save_finding(Saver *saver, const Finding *finding, int64_t id)
{
    if (sql_number(saver->sql, "SELECT 1 FROM stored_findings WHERE id = ?",
                   SQL_VALUES(sql_integer(id))))
        return;
    Packed packed = packed_encode(saver->arena, &finding_codec, finding);
    sql_insert(saver->sql, "stored_findings",
               SQL_VALUES(sql_integer(id), sql_text(finding->rule),
                          sql_text(severity_names[finding->severity]), sql_text(finding->at.file),
                          line_value(finding->at.column), sql_text(finding->kernel),
                          sql_text(finding->gpu), sql_text(finding->message),
                          sql_text(finding->fingerprint), packed.record, packed.record_bytes));
}

static void save_member(Sql *sql, const char *table, const Unit *unit, size_t position,
                        PackedKey key, Loc at)
{
    sql_insert(sql, table,
               SQL_VALUES(sql_integer(unit->id), sql_integer((int64_t)position),
                          sql_integer(key.id), line_value(at.line), sql_text(key.lines)));
}

static bool is_stored(Sql *sql, const Unit *unit)
{
    return sql_number(sql, "SELECT 1 FROM stored_units WHERE id = ?",
                      SQL_VALUES(sql_integer(unit->id)));
}

static void save_unit(Saver *saver, const Unit *unit)
{
    const FileReport *file = unit->file;
    SqlValue id = sql_integer(unit->id);
    Packed packed = packed_encode(saver->arena, &file_report_codec, file);
    sql_insert(saver->sql, "stored_units",
               SQL_VALUES(id, sql_text(file->path), sql_text(file_status_names[file->status]),
                          sql_text(file->reason), sql_text(file->flags),
                          sql_text(unit->file_key.lines), packed.record, packed.record_bytes));
    for (size_t i = 0; i < file->skipped.count; i++) {
        const SkippedKernel *skipped = &file->skipped.items[i];
        sql_insert(saver->sql, "unit_skipped",
                   SQL_VALUES(id, sql_integer((int64_t)i), sql_text(skipped->name),
                              sql_text(skipped->at.file), line_value(skipped->at.line),
                              sql_text(skipped->reason)));
    }
    for (size_t i = 0; i < unit->kernels.count; i++) {
        const Keyed *keyed = &unit->kernels.items[i];
        const Kernel *kernel = keyed->record;
        save_kernel(saver, kernel, keyed->key.id);
        save_member(saver->sql, "unit_kernels", unit, i, keyed->key, kernel->at);
    }
    for (size_t i = 0; i < unit->findings.count; i++) {
        const Keyed *keyed = &unit->findings.items[i];
        const Finding *finding = keyed->record;
        save_finding(saver, finding, keyed->key.id);
        save_member(saver->sql, "unit_findings", unit, i, keyed->key, finding->at);
    }
}

static int64_t save_run_row(Saver *saver, const char *origins)
{
    const Run *run = saver->run;
    const RunInfo *info = &run->info;
    Strings gpus = {0};
    for (size_t i = 0; i < run->gpus.count; i++)
        VEC_PUSH(saver->arena, &gpus, run->gpus.items[i].name);
    bool dated = info->commit_time != 0;
    sql_insert(
        saver->sql, "stored_runs",
        SQL_VALUES(sql_null(), sql_text(origins), sql_integer(info->time), sql_text(info->commit),
                   sql_text(info->parent), sql_text(info->branch), sql_text(info->subject),
                   dated ? sql_integer(info->commit_time) : sql_null(),
                   dated ? sql_integer(info->commit_rank) : sql_null(),
                   info->commit || info->dirty ? sql_integer(info->dirty) : sql_null(),
                   sql_integer(info->staged), sql_integer(saver->backfilled),
                   sql_text(info->version), sql_text(info->llvm_version),
                   sql_text(info->nvcc_version), sql_text(info->options), sql_text(info->scope),
                   sql_text(info->shard), sql_text(text_join(saver->arena, &gpus, ",")),
                   sql_text(custom_gpus_encode(saver->arena, run)), sql_integer(run->suppressed),
                   sql_integer(run->baselined)));
    return sqlite3_last_insert_rowid(saver->sql->db);
}

static int64_t save(Saver *saver, const char *origins)
{
    const Run *run = saver->run;
    int64_t run_id = save_run_row(saver, origins);
    for (size_t i = 0; i < run->files.count; i++) {
        if (!is_stored(saver->sql, &saver->units[i]))
            save_unit(saver, &saver->units[i]);
        sql_insert(saver->sql, "run_units",
                   SQL_VALUES(sql_integer(run_id), sql_integer(saver->units[i].id)));
    }
    for (size_t i = 0; i < saver->new_definitions.count; i++)
        identity_link(saver->sql, saver->new_definitions.items[i], run_id, run->root);
    return run_id;
}

int64_t store_insert_run(Store *store, const Run *run, const char *origins)
{
    Saver saver = saver_new(store, run);
    int64_t id = save(&saver, origins);
    arena_free(saver.arena);
    return id;
}

void store_delete_run(Store *store, int64_t id)
{
    sql_run(&store->sql, "DELETE FROM main.stored_runs WHERE id = ?", SQL_VALUES(sql_integer(id)));
}

static void drop_old_uncommitted_runs(Sql *sql, bool staged)
{
    sql_run(sql,
            "DELETE FROM stored_runs WHERE id IN (SELECT id FROM stored_runs"
            " WHERE (dirty OR staged) AND staged = ? AND shard IS NULL"
            " ORDER BY id DESC LIMIT -1 OFFSET ?)",
            SQL_VALUES(sql_integer(staged),
                       sql_integer(staged ? STORE_KEPT_STAGED_RUNS : STORE_KEPT_DIRTY_RUNS)));
}

static void drop_earlier_attempts(Sql *sql, int64_t id)
{
    sql_run(sql,
            "DELETE FROM stored_runs WHERE backfilled AND id != ?1"
            " AND (commit_hash, scope, options, version, llvm_version) IS (SELECT"
            " commit_hash, scope, options, version, llvm_version FROM stored_runs WHERE id = ?1)",
            SQL_VALUES(sql_integer(id)));
}

static const char *new_origin(Arena *arena)
{
    Digest name = {0};
    sqlite3_randomness(sizeof name, &name);
    /* A forked process inherits the state of SQLite's generator. */
    digest_add_integer(&name, (uint64_t)getpid());
    return digest_hex(arena, name);
}

static bool add_run(Store *store, Run *run, bool backfilled, Error *error)
{
    Sql *sql = &store->sql;
    Saver saver = saver_new(store, run);
    saver.backfilled = backfilled;
    sql_script(sql, "PRAGMA synchronous = NORMAL");
    sql_script(sql, "BEGIN IMMEDIATE");
    int64_t id = save(&saver, new_origin(saver.arena));
    if (backfilled)
        drop_earlier_attempts(sql, id);
    if (run->info.dirty || run->info.staged)
        drop_old_uncommitted_runs(sql, run->info.staged);
    bool ok = sql_finish(sql, error);
    run->info.id = ok ? id : 0;
    arena_free(saver.arena);
    return ok;
}

bool store_add_run(Store *store, Run *run, Error *error)
{
    return add_run(store, run, false, error);
}

bool store_add_past_run(Store *store, Run *run, Error *error)
{
    return add_run(store, run, true, error);
}
