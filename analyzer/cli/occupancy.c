/* `warplint occupancy`: what-if questions about one block size, with no source needed. */
#include "hardware/occupancy.h"

#include "base/table.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/hardware.h"
#include "report/json.h"
#include "report/words.h"

enum { MOST_BARRIERS = 16 };

typedef struct {
    const Gpu *gpu;
    BlockNeeds needs;
    int64_t static_bytes, dynamic_bytes;
    int64_t grid_blocks; /* 0 if not given */
} Question;

static const Gpu *read_gpu(Arena *arena, const Arguments *arguments, Error *error)
{
    const char *arch_name = option_value(arguments, "arch");
    const char *gpu_name = option_value(arguments, "gpu");
    const Arch *arch = arch_name ? arch_find(arch_name) : NULL;
    if (arch_name && !arch) {
        error_set(error, "unknown architecture '%s'; `warplint gpus` lists the known ones",
                  arch_name);
        return NULL;
    }
    if (!gpu_name)
        return arch ? gpu_for_arch(arch) : gpu_find(TARGETS_DEFAULT_GPU);

    Config config;
    if (!hardware_config(arena, &config, error))
        return NULL;
    const Gpu *gpu = hardware_find(arena, &config, gpu_name, error);
    if (gpu && arch && gpu->arch->number != arch->number) {
        error_set(error, "%s is %s, not %s", gpu->name, gpu->arch->name, arch->name);
        return NULL;
    }
    return gpu;
}

static bool read_question(Arena *arena, const Arguments *arguments, Question *question,
                          Error *error)
{
    if (arguments->operands.count > 0)
        return FAIL(error, "occupancy takes only options, not '%s'", arguments->operands.items[0]);
    if (!option_given(arguments, "block"))
        return FAIL(error, "occupancy needs --block, the threads in a block");
    int64_t threads = 0, registers = 0, barriers = 1;
    *question = (Question){.gpu = read_gpu(arena, arguments, error)};
    if (!question->gpu || !option_integer(arguments, "block", 1, INT32_MAX, &threads, error) ||
        !option_integer(arguments, "registers", 0, INT32_MAX, &registers, error) ||
        !option_integer(arguments, "barriers", 0, MOST_BARRIERS, &barriers, error) ||
        !option_integer(arguments, "grid", 1, INT64_MAX, &question->grid_blocks, error) ||
        !option_integer(arguments, "static-shared", 0, INT32_MAX, &question->static_bytes, error) ||
        !option_integer(arguments, "dynamic-shared", 0, INT32_MAX, &question->dynamic_bytes, error))
        return false;
    question->needs = (BlockNeeds){
        .threads = (uint32_t)threads,
        .registers = (uint32_t)registers,
        .shared_bytes = (uint32_t)(question->static_bytes + question->dynamic_bytes),
        .barriers = (uint32_t)barriers,
    };
    return true;
}

static bool has_waves(const Question *question, const Occupancy *occupancy)
{
    return question->grid_blocks > 0 && occupancy->blocks_per_sm > 0;
}

static double waves(const Question *question, const Occupancy *occupancy)
{
    return occupancy_waves(question->gpu, occupancy->blocks_per_sm, (double)question->grid_blocks);
}

static json_t *answer_json(Arena *arena, const Question *question, const Occupancy *occupancy)
{
    const Arch *arch = question->gpu->arch;
    json_t *limits = json_object();
    for (Limiter each = LIMITER_WARPS; each < LIMITER_COUNT; each++) {
        uint32_t limit = occupancy_limit(arch, question->needs, each);
        json_object_set_new(limits, limiter_names[each],
                            limit == UINT32_MAX ? json_null() : json_integer(limit));
    }
    const struct {
        const char *name;
        int64_t value;
    } figures[] = {
        {"block", question->needs.threads},
        {"registers", question->needs.registers},
        {"static_shared_bytes", question->static_bytes},
        {"dynamic_shared_bytes", question->dynamic_bytes},
        {"blocks_per_sm", occupancy->blocks_per_sm},
        {"warps_per_sm", occupancy->warps_per_sm},
        {"registers_spare", occupancy->registers_spare},
        {"shared_spare_bytes", occupancy->shared_spare_bytes},
        {"registers_to_shed", occupancy->registers_to_shed},
        {"shared_to_shed_bytes", occupancy->shared_to_shed_bytes},
        {"best_block_threads", occupancy->best_block_threads},
        {"largest_block_threads", occupancy->largest_block_threads},
    };
    json_t *json = json_pack("{si ss ss}", "version", 1, "arch", arch->name, "gpu",
                             text_valid_utf8(arena, question->gpu->name));
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        json_object_set_new(json, figures[i].name, json_integer(figures[i].value));
    json_object_set_new(json, "occupancy_pct", json_real(occupancy->percent));
    json_object_set_new(json, "limiter", json_string(limiter_names[occupancy->limiter]));
    json_object_set_new(json, "limits", limits);
    json_object_set_new(json, "waves",
                        has_waves(question, occupancy) ? json_real(waves(question, occupancy))
                                                       : json_null());
    return json;
}

static const char *limits_text(Arena *arena, const Question *question)
{
    Strings parts = {0};
    for (Limiter each = LIMITER_WARPS; each < LIMITER_COUNT; each++) {
        uint32_t limit = occupancy_limit(question->gpu->arch, question->needs, each);
        if (limit != UINT32_MAX)
            VEC_PUSH(arena, &parts, arena_printf(arena, "%u by %s", limit, limiter_names[each]));
    }
    return text_join(arena, &parts, ", ");
}

static void add_advice(Table *table, const Question *question, const Occupancy *occupancy)
{
    Arena *arena = table->arena;
    const Arch *arch = question->gpu->arch;
    if (occupancy->blocks_per_sm > 0)
        table_add_topic(
            table, "to spare", "%s",
            words_resources(arena, occupancy->registers_spare, occupancy->shared_spare_bytes));
    if (occupancy->registers_to_shed > 0 || occupancy->shared_to_shed_bytes > 0)
        table_add_topic(
            table, occupancy->blocks_per_sm ? "next block" : "to launch", "shed %s",
            words_resources(arena, occupancy->registers_to_shed, occupancy->shared_to_shed_bytes));
    if (occupancy->best_block_threads > 0) {
        BlockNeeds best = question->needs;
        best.threads = occupancy->best_block_threads;
        table_add_topic(table, "best block", "%u threads give %.3g%%; up to %u can launch",
                        best.threads, occupancy_compute(arch, best).percent,
                        occupancy->largest_block_threads);
    }
    if (has_waves(question, occupancy))
        table_add_topic(table, "waves", "%.2f on the %u SMs of %s", waves(question, occupancy),
                        question->gpu->sm_count, question->gpu->name);
    if (question->static_bytes > DEFAULT_SHARED_LIMIT_BYTES)
        table_add_topic(table, "note",
                        "over 48 KB of static shared memory compiles only for the "
                        "'a' targets, such as sm_90a");
    else if (question->needs.shared_bytes > DEFAULT_SHARED_LIMIT_BYTES && occupancy->blocks_per_sm)
        table_add_topic(table, "note",
                        "over 48 KB of shared memory needs an opt-in through "
                        "cudaFuncSetAttribute");
}

static void print_answer(Arena *arena, const Question *question, const Occupancy *occupancy)
{
    const Arch *arch = question->gpu->arch;
    const char *limiter = limiter_names[occupancy->limiter];
    bool colour = style_wanted(stdout);
    if (occupancy->blocks_per_sm == 0)
        style_print(stdout, colour, STYLE_RED,
                    arena_printf(arena, "%s: 0 blocks per SM; it cannot launch, limited by %s",
                                 arch->name, limiter));
    else
        style_print(stdout, colour, STYLE_BOLD,
                    arena_printf(arena,
                                 "%s: %u block%s per SM, %u of %u warps (%.3g%%), "
                                 "limited by %s",
                                 arch->name, occupancy->blocks_per_sm,
                                 text_plural(occupancy->blocks_per_sm), occupancy->warps_per_sm,
                                 arch->warps_per_sm, occupancy->percent, limiter));
    putchar('\n');
    Table table = table_new(arena, "ll");
    table_add_topic(&table, "blocks", "%s", limits_text(arena, question));
    add_advice(&table, question, occupancy);
    table_print(stdout, colour, "  ", &table);
}

static int run(Arena *arena, const Arguments *arguments)
{
    Error error;
    Question question;
    if (!read_question(arena, arguments, &question, &error))
        return cli_fail("%s", error.message);
    Occupancy occupancy = occupancy_compute(question.gpu->arch, question.needs);
    if (text_equal(option_value(arguments, "format"), "json"))
        json_print(stdout, answer_json(arena, &question, &occupancy));
    else
        print_answer(arena, &question, &occupancy);
    return EXIT_CLEAN;
}

static const Option options[] = {
    {"arch", 0, "sm_NN", "the architecture (default: sm_90)"},
    {"gpu", 0, "NAME", "a product, in place of --arch"},
    {"block", 0, "N", "threads in a block"},
    {"registers", 0, "N", "registers of a thread (default: too few to matter)"},
    {"static-shared", 0, "BYTES", "static shared memory of a block"},
    {"dynamic-shared", 0, "BYTES", "dynamic shared memory of a block"},
    {"barriers", 0, "N", "named barriers of a block (default: 1)"},
    {"grid", 0, "N", "blocks in the grid, to count waves"},
    {"format", 0, "text|json", "how to print the answer (default: text)"},
    {0},
};

const CliCommand command_occupancy = {
    .name = "occupancy",
    .operands = "--block N",
    .summary = "Say how many blocks an SM holds, and what would change that",
    .details = "A block that cannot launch gets the answer 0, which is not an error.",
    .options = {options},
    .run = run,
};
