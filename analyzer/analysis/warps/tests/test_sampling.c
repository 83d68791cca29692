/* For random kernels and random small launches, the shortcuts agree with running every block and
 * every iteration: exactly where a figure is called exact, and closely where it is sampled. */
#include <math.h>
#include <stdlib.h>

#include "analysis/warps/lanes.h"
#include "analysis/warps/tests/loader.h"
#include "base/file.h"
#include "base/path.h"
#include "tools/testing/unit.h"

enum { KERNELS = 40, LAUNCHES_PER_KERNEL = 6, TIGHT_STEPS = 1000 };

typedef struct {
    Arena *arena;
    uint64_t state;
    Text source;
    unsigned loops; /* the counters k0, k1, ... in scope */
    bool linear;
} Writer;

static unsigned below(Writer *writer, unsigned bound)
{
    return (unsigned)(scramble(++writer->state) % bound);
}

static const char *pick(Writer *writer, const char *const *choices, unsigned count)
{
    return choices[below(writer, count)];
}

#define PICK(writer, ...)                                                                          \
    pick(writer, (const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *const[]){__VA_ARGS__})))

static const char *variable(Writer *writer)
{
    if (writer->loops > 0 && below(writer, 2))
        return arena_printf(writer->arena, "k%u", below(writer, writer->loops));
    return PICK(writer, "x", "x", "y", "t", "bx");
}

static const char *term(Writer *writer)
{
    const char *name = variable(writer);
    const char *factor = PICK(writer, "1", "1", "1", "2", "3", "32", "n", "m");
    if (writer->linear || below(writer, 3))
        return arena_printf(writer->arena, "%s * %s", name, factor);
    const char *operation = PICK(writer, "/", "%", "&", "^", "|");
    return arena_printf(writer->arena, "(%s %s %s) * %s", name, operation,
                        PICK(writer, "3", "7", "16", "m"), factor);
}

static const char *expression(Writer *writer)
{
    const char *first = term(writer);
    const char *second = below(writer, 3) ? term(writer) : PICK(writer, "1", "5", "m");
    const char *sum = arena_printf(writer->arena, "%s + %s", first, second);
    return below(writer, 6)
               ? sum
               : arena_printf(writer->arena, "%s(%s, n)", PICK(writer, "min", "max"), sum);
}

static void write_statements(Writer *writer, unsigned depth);

static void write_loop(Writer *writer, unsigned depth)
{
    unsigned k = writer->loops;
    const char *start = PICK(writer, "0", "1", "t", "bx", "x");
    const char *end = k > 0 && below(writer, 3) == 0 ? "k0" : PICK(writer, "n", "m", "m");
    const char *step = PICK(writer, "1", "3", "32", "blockDim.x", "gridDim.x * blockDim.x");
    if (below(writer, 4) == 0)
        text_printf(&writer->source, "for (int k%u = m; k%u > 0; k%u %s) {\n", k, k, k,
                    PICK(writer, "-= 2", "/= 2"));
    else
        text_printf(&writer->source, "for (int k%u = %s; k%u < %s; k%u += %s) {\n", k, start, k,
                    end, k, step);
    writer->loops++;
    write_statements(writer, depth + 1);
    writer->loops--;
    text_append(&writer->source, "}\n");
}

static void write_guard(Writer *writer, unsigned depth)
{
    const char *left = expression(writer);
    const char *relation = PICK(writer, "<", "<", ">=", "!=", "==");
    text_printf(&writer->source, "if (%s %s %s) {\n", left, relation,
                below(writer, 2) ? "n" : variable(writer));
    if (below(writer, 4) == 0)
        text_append(&writer->source,
                    writer->loops > 0 ? PICK(writer, "break;\n", "continue;\n") : "return;\n");
    else
        write_statements(writer, depth + 1);
    text_append(&writer->source, "}\n");
}

static void write_statements(Writer *writer, unsigned depth)
{
    for (unsigned count = 1 + below(writer, 2) + (depth == 0); count > 0; count--) {
        unsigned kind = below(writer, depth < 3 ? 7 : 3);
        if (kind >= 5 && writer->loops < 2)
            write_loop(writer, depth);
        else if (kind >= 3)
            write_guard(writer, depth);
        else
            text_printf(&writer->source,
                        PICK(writer, "sum += in[%s];\n", "sum += in[%s];\n", "out[%s] = sum;\n",
                             "sum *= tile[%s];\n"),
                        expression(writer));
    }
}

static void write_kernel(Writer *writer, unsigned number)
{
    writer->linear = number % 2 == 0;
    text_printf(&writer->source,
                "__global__ void random%u(const float *in, float *out, int n, int m) {\n"
                "extern __shared__ float tile[];\n"
                "int t = threadIdx.x, bx = blockIdx.x;\n"
                "int x = bx * blockDim.x + t, y = blockIdx.y * blockDim.y + threadIdx.y;\n"
                "float sum = 0;\n",
                number);
    write_statements(writer, 0);
    text_append(&writer->source, "out[y * n + x] = sum;\n}\n");
}

static void choose_launch(Writer *writer, LaunchSetup *setup)
{
    static const uint32_t blocks[][2] = {{32, 1}, {64, 1}, {48, 1}, {8, 8}, {16, 3}, {5, 7}};
    const uint32_t *block = blocks[below(writer, COUNT_OF(blocks))];
    bool flat = block[1] == 1;
    *setup = (LaunchSetup){
        .block = {block[0], block[1], 1},
        .grid_basis = BASIS_EXACT,
        .block_basis = BASIS_EXACT,
        .arguments = setup->arguments,
    };
    setup->grid[0] = 1 + below(writer, flat ? 40 : 10);
    setup->grid[1] = flat ? 1 : 1 + below(writer, 5);
    setup->grid[2] = 1;
    for (size_t i = 2; i < setup->arguments.count; i++) {
        setup->arguments.items[i].basis = BASIS_EXACT;
        setup->arguments.items[i].integer = 1 + below(writer, i == 2 ? 300 : 40);
    }
}

typedef struct {
    unsigned exact, differing;
    unsigned sampled, outside; /* outside their own range */
    double error;
} Score;

static void compare(Score *score, const LoadedLaunch *launch, const char *name, Figure quick,
                    Figure full)
{
    assert_int_equal(full.basis, BASIS_EXACT);
    if (quick.basis != BASIS_EXACT) {
        score->sampled++;
        score->outside += full.value < quick.low || full.value > quick.high;
        score->error += fabs(quick.value - full.value) / fmax(1, full.value);
    } else if (quick.value != full.value) {
        score->differing++;
        print_error("%s, %s: %.0f, but %.0f in full\n", launch->name, name, quick.value,
                    full.value);
    } else {
        score->exact += full.value > 0;
    }
}

static void compare_counters(Score *score, const LoadedLaunch *launch, Counters quick,
                             Counters full)
{
#define COMPARE_COUNTER(name) compare(score, launch, #name, quick.name, full.name)
    COMPARE_COUNTER(global_load_requests);
    COMPARE_COUNTER(global_load_sectors);
    COMPARE_COUNTER(global_store_sectors);
    COMPARE_COUNTER(shared_load_wavefronts);
    COMPARE_COUNTER(flops_fp32);
    COMPARE_COUNTER(idle_threads);
}

/* Launches this small are seldom sampled, so they also run on a budget that forces it. */
static void compare_launch(Score *score, const LoadedLaunch *launch)
{
    Arena *arena = arena_new();
    Counters full = loader_run_within(arena, launch, WARPS_RUN_EVERYTHING).counters;
    compare_counters(score, launch, loader_run(arena, launch).counters, full);
    compare_counters(score, launch, loader_run_within(arena, launch, TIGHT_STEPS).counters, full);
    arena_free(arena);
}

static void shortcuts_agree_with_running_everything(void **state)
{
    const char *seed = getenv("WARPLINT_SEED");
    Writer writer = {*state, seed ? strtoull(seed, NULL, 10) << 32 : 0, text_new(*state)};
    for (unsigned i = 0; i < KERNELS; i++)
        write_kernel(&writer, i);
    const char *folder = file_make_temporary_directory(writer.arena, NULL);
    const char *path = path_join(writer.arena, folder, "random.cu");
    assert_true(file_write(path, writer.source.chars, writer.source.length, NULL));
    LoadedLaunches launches = loader_read(writer.arena, path, (Strings){0});
    assert_int_equal(launches.count, KERNELS);

    Score score = {0};
    for (size_t i = 0; i < launches.count * LAUNCHES_PER_KERNEL; i++) {
        LoadedLaunch *launch = &launches.items[i / LAUNCHES_PER_KERNEL];
        choose_launch(&writer, &launch->setup);
        compare_launch(&score, launch);
    }
    print_message(
        "%u exact figures; %u sampled, %u of them outside their range, mean error %.1f%%\n",
        score.exact, score.sampled, score.outside, 100 * score.error / score.sampled);
    if (score.differing > 0)
        fail_msg("exact figures differ; the kernels are in %s", path);
    file_remove_tree(folder);
    assert_true(score.exact > 2 * score.sampled);
    assert_true(score.sampled > KERNELS);
    assert_true(10 * score.outside < score.sampled);
    assert_true(score.error < 0.05 * score.sampled);
}

int main(void)
{
    const struct CMUnitTest tests[] = {UNIT_TEST(shortcuts_agree_with_running_everything)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
