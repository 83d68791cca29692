#include "db/rescore.h"

#include <string.h>

#include "base/text.h"
#include "db/internal.h"
#include "db/launch_work.h"
#include "db/packed.h"
#include "hardware/score.h"

static const Arch *arch_of(const Kernel *kernel)
{
    return kernel->arch ? arch_find(kernel->arch) : NULL;
}

static uint32_t arch_distance(const Kernel *kernel, const Gpu *gpu)
{
    const Arch *arch = arch_of(kernel);
    if (!arch)
        return UINT32_MAX;
    uint32_t wanted = gpu->arch->number;
    return arch->number > wanted ? arch->number - wanted : wanted - arch->number;
}

/* What nvcc measured for one architecture is only an estimate for another. */
static Kernel carried_over(const Kernel *kernel)
{
    Kernel copy = *kernel;
    Usage *usage = &copy.resources.usage;
    Figure *figures[] = {&usage->registers, &usage->stack_bytes, &usage->spill_store_bytes,
                         &usage->spill_load_bytes};
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        figures[i]->basis = basis_weaker(figures[i]->basis, BASIS_ESTIMATED);
    copy.resources.measured_by = NULL;
    return copy;
}

/* `versions` are one instantiation's facts for each GPU that it was stored for. */
static Kernel rescore_kernel(Arena *arena, const Kernel *versions, size_t count, const Gpu *gpu,
                             Strings *notes)
{
    const Kernel *nearest = versions;
    for (size_t i = 1; i < count; i++)
        if (arch_distance(&versions[i], gpu) < arch_distance(nearest, gpu))
            nearest = &versions[i];
    if (arch_of(nearest) == gpu->arch)
        return kernel_rated(arena, nearest, gpu);
    const char *note =
        arena_printf(arena,
                     "%s is %s, but the registers were figured for %s, a different architecture; "
                     "`warplint check --gpu %s` figures them anew",
                     gpu->name, gpu->arch->name, nearest->arch ? nearest->arch : "?", gpu->name);
    if (!strings_contain(notes, note))
        VEC_PUSH(arena, notes, note);
    Kernel kernel = carried_over(nearest);
    return kernel_rated(arena, &kernel, gpu);
}

Run rescore_run(Arena *arena, const Run *stored, const Gpu *gpus, size_t gpu_count, Strings *notes)
{
    Run run = {.info = stored->info, .root = stored->root, .files = stored->files};
    for (size_t g = 0; g < gpu_count; g++)
        VEC_PUSH(arena, &run.gpus, gpus[g]);
    const Kernel *kernels = stored->kernels.items;
    for (size_t start = 0, end = 0; start < stored->kernels.count; start = end) {
        while (end < stored->kernels.count &&
               text_equal(kernels[end].symbol, kernels[start].symbol) &&
               text_equal(kernels[end].unit, kernels[start].unit))
            end++;
        for (size_t g = 0; g < gpu_count; g++)
            VEC_PUSH(arena, &run.kernels,
                     rescore_kernel(arena, &kernels[start], end - start, &gpus[g], notes));
    }
    run_sort(&run);
    return run;
}

/* Launches are scored a few hundred at a time, so that their facts stay in the processor's cache
 * while every GPU takes its turn. */
enum { CHUNK_BATCHES = 32, CHUNK_LAUNCHES = CHUNK_BATCHES * SCORE_BATCH };

typedef struct {
    const Gpu *gpus;
    size_t gpu_count;
    RescoreTotals *totals;
    ScoreInput inputs[CHUNK_BATCHES];
    uint32_t archs[CHUNK_LAUNCHES];
    size_t count;
} Chunk;

static void score_chunk(Chunk *chunk)
{
    ScoreOutput outputs[CHUNK_BATCHES];
    for (size_t g = 0; g < chunk->gpu_count; g++) {
        score_batches(&chunk->gpus[g], chunk->inputs, outputs,
                      (chunk->count + SCORE_BATCH - 1) / SCORE_BATCH);
        RescoreTotals *totals = &chunk->totals[g];
        totals->launches += (int64_t)chunk->count;
        for (size_t i = 0; i < chunk->count; i++) {
            const ScoreOutput *output = &outputs[i / SCORE_BATCH];
            totals->cannot_run += output->blocks_per_sm[i % SCORE_BATCH] == 0;
            totals->other_arch += chunk->archs[i] != chunk->gpus[g].arch->number;
            totals->total_ns += output->duration_ns[i % SCORE_BATCH];
            totals->mean_score += output->score[i % SCORE_BATCH];
        }
    }
    chunk->count = 0;
}

static void add_launch(Chunk *chunk, const LaunchWork *launch)
{
    score_place(chunk->inputs, chunk->count, &launch->work, launch->needs, launch->blocks);
    chunk->archs[chunk->count++] = launch->arch_number;
    if (chunk->count == CHUNK_LAUNCHES)
        score_chunk(chunk);
}

/* The slow way, for kernels that a version with another layout stored. */
static void add_from_records(Sql *sql, int64_t layout, Chunk *chunk)
{
    sqlite3_stmt *row =
        sql_query(sql,
                  "SELECT record, record_bytes, '' FROM kernel_records WHERE"
                  " kernel_id IN (SELECT kernel_id FROM launch_work WHERE layout != ?)",
                  SQL_VALUES(sql_integer(layout)));
    while (sql_next_row(sql, row)) {
        Arena *scratch = arena_new();
        Kernel kernel;
        bool whole = packed_decode(scratch, sql, row, &kernel_codec, &kernel);
        LaunchWork launch;
        for (size_t i = 0; whole && i < kernel.launches.count; i++)
            if (launch_work_of(&kernel, &kernel.launches.items[i], &launch))
                add_launch(chunk, &launch);
        arena_free(scratch);
    }
}

bool rescore_store(Store *store, const Gpu *gpus, size_t gpu_count, RescoreTotals *totals,
                   Error *error)
{
    Sql *sql = &store->sql;
    Arena *scratch = arena_new();
    Chunk *chunk = ARENA_NEW(scratch, Chunk);
    chunk->gpus = gpus;
    chunk->gpu_count = gpu_count;
    chunk->totals = memset(totals, 0, gpu_count * sizeof *totals);

    int64_t layout = launch_work_layout();
    bool other_layouts = false;
    sql_script(sql, "BEGIN");
    sqlite3_stmt *row = sql_query(sql, "SELECT layout, work FROM launch_work", NULL);
    for (LaunchWork launch; sql_next_row(sql, row);) {
        if (sqlite3_column_int64(row, 0) != layout)
            other_layouts = true;
        else if (launch_work_unpack(row, 1, &launch))
            add_launch(chunk, &launch);
        else
            sql_fail_damaged(sql, "a launch's work has the wrong length");
    }
    if (other_layouts)
        add_from_records(sql, layout, chunk);
    score_chunk(chunk);
    for (size_t g = 0; g < gpu_count; g++)
        if (totals[g].launches > totals[g].cannot_run)
            totals[g].mean_score /= (double)(totals[g].launches - totals[g].cannot_run);
    arena_free(scratch);
    return sql_finish(sql, error);
}
