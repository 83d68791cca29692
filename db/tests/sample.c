#include "db/tests/sample.h"

#include "base/file.h"
#include "base/path.h"

int scratch_set_up(void **state)
{
    Arena *arena = arena_new();
    Scratch *scratch = ARENA_NEW(arena, Scratch);
    const char *root = path_resolve(arena, file_make_temporary_directory(arena, NULL));
    *scratch = (Scratch){arena, root, path_join(arena, root, "history.db")};
    *state = scratch;
    return 0;
}

int scratch_tear_down(void **state)
{
    const Scratch *scratch = *state;
    file_remove_tree(scratch->root);
    arena_free(scratch->arena);
    return 0;
}

Store *scratch_open(const Scratch *scratch, const char *name)
{
    Error error;
    const char *path = name ? path_join(scratch->arena, scratch->root, name) : scratch->path;
    Store *store = store_open(scratch->arena, scratch->root, path, STORE_WRITE, &error);
    if (!store)
        fail_msg("%s", error.message);
    return store;
}

void scratch_add(Store *store, Run *run)
{
    Error error;
    if (!store_add_run(store, run, &error))
        fail_msg("%s", error.message);
}

int64_t scratch_count(Store *store, const char *query)
{
    Error error;
    int64_t count = sql_number(&store->sql, query, NULL);
    if (!sql_check(&store->sql, &error))
        fail_msg("%s", error.message);
    return count;
}

Run sample_run(const Scratch *scratch, int commit_number)
{
    Arena *arena = scratch->arena;
    Run run = {.info = {.time = 2000000000,
                        .version = "1.0",
                        .llvm_version = "22",
                        .commit = arena_printf(arena, "%040d", commit_number),
                        .parent = arena_printf(arena, "%040d", commit_number - 1),
                        .branch = "main",
                        .subject = "A change",
                        .commit_time = 1000000000 + commit_number,
                        .scope = "."},
               .root = scratch->root};
    VEC_PUSH(arena, &run.gpus, *gpu_find("h100"));
    return run;
}

static Launch sample_launch(Arena *arena, Loc at)
{
    Launch launch = {
        .setup = {.site = {at.file, at.line + 50, 5},
                  .grid = {4096, 1, 1},
                  .block = {256, 1, 1},
                  .grid_basis = BASIS_EXACT,
                  .block_basis = BASIS_EXACT,
                  .dynamic_shared_bytes = figure_of(0, BASIS_EXACT)},
        .traffic = {.counters = {.global_load_sectors = figure_of(131072, BASIS_EXACT)},
                    .work = {.blocks = 4096,
                             .warps = 32768,
                             .busy_warps = 32768,
                             .imbalance = 1,
                             .warp_instructions = 32768e3,
                             .lane_instructions = 32 * 32768e3,
                             .pipes = {.fp32 = 32768e3}},
                    .bounded = true,
                    .basis = BASIS_EXACT}};
    VEC_PUSH(arena, &launch.traffic.accesses,
             (Access){.at = {at.file, at.line + 2, 9}, .variable = "x", .lane_bytes = 4});
    return launch;
}

Kernel *sample_kernel(Arena *arena, Run *run, const char *file, const char *name, uint32_t line,
                      double registers)
{
    if (run->files.count == 0 || !text_equal(VEC_LAST(&run->files)->path, file))
        VEC_PUSH(arena, &run->files, (FileReport){.path = file, .flags = ""});
    Figure none = figure_of(0, BASIS_EXACT);
    Kernel kernel = {
        .name = name,
        .family = name,
        .symbol = arena_printf(arena, "_Z%s", name),
        .at = {file, line, 17},
        .first_line = line,
        .last_line = line + 4,
        .unit = file,
        .arch = "sm_90",
        .resources = {.usage = {figure_range(registers, registers - 2, registers + 6,
                                             BASIS_ESTIMATED),
                                none, none, none, none}},
    };
    VEC_PUSH(arena, &kernel.launches, sample_launch(arena, kernel.at));
    VEC_PUSH(arena, &run->kernels, kernel_rated(arena, &kernel, &run->gpus.items[0]));
    return VEC_LAST(&run->kernels);
}

void sample_finding(Arena *arena, Run *run, const Kernel *kernel, Severity severity)
{
    VEC_PUSH(arena, &run->findings,
             (Finding){.rule = "bank-conflict",
                       .severity = severity,
                       .at = {kernel->at.file, kernel->at.line + 2, 9},
                       .kernel = kernel->name,
                       .message = "32-way bank conflict",
                       .fingerprint = kernel->symbol});
}

const char *sample_text(Arena *arena, const Run *run)
{
    Text text = text_new(arena);
    RunInfo info = run->info;
    info.time = 0;
    text_append(&text, codec_encode(arena, &run_info_codec, &info));
    for (size_t i = 0; i < run->files.count; i++)
        text_append(&text, codec_encode(arena, &file_report_codec, &run->files.items[i]));
    for (size_t i = 0; i < run->kernels.count; i++)
        text_append(&text, codec_encode(arena, &kernel_codec, &run->kernels.items[i]));
    for (size_t i = 0; i < run->findings.count; i++)
        text_append(&text, codec_encode(arena, &finding_codec, &run->findings.items[i]));
    for (size_t i = 0; i < run->gpus.count; i++)
        text_printf(&text, "%s %u", run->gpus.items[i].name, run->gpus.items[i].sm_count);
    return text.chars;
}
