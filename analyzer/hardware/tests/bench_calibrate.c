/* Holds the time model against measured times, and fits the constants of tuning.def to them.
 *
 *     bench_calibrate report|fit TABLE RESULT... [TABLE RESULT...]
 *
 * TABLE is what tools/microbench/time_kernels.py wrote, and is named after its GPU; each RESULT is
 * the output of `warplint-worker dump-result` for one of its programs. Registers and spills are the
 * table's. The fit is a random descent on |log(predicted / measured)| of time and, at half the
 * weight, of DRAM reads and L2 bytes. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "hardware/score.h"
#include "result/record.h"

enum { TRIALS = 40000 };

/* Counts below this are mostly noise. */
static const double FEW_BYTES = 4e6;

/* So that a kernel whose work was miscounted does not bend the constants. */
static const double LARGEST_ERROR = 0.7;

typedef struct {
    const char *name;
    const Gpu *gpu;
    Facts facts;
    double duration_ns, dram_read_bytes, l2_bytes, instructions, l1_cycles, local_bytes;
    double time_error; /* under the constants that were tried last */
} Measured;

typedef VEC(Measured) Measurements;

static const struct {
    const char *name;
    size_t offset;
    float least, most;
} constants[] = {
#define CONSTANT(name, value, least, most)                                                         \
    {#name, offsetof(Tuning, name), (float)(least), (float)(most)},
#include "hardware/tuning.def"
#undef CONSTANT
};

static const char *cell(const Strings *titles, const Strings *row, const char *title)
{
    for (size_t i = 0; i < titles->count && i < row->count; i++) {
        if (text_equal(titles->items[i], title))
            return row->items[i];
    }
    return "";
}

static double number(const Strings *titles, const Strings *row, const char *title)
{
    return strtod(cell(titles, row, title), NULL);
}

/* The work with ptxas' spills, if the table has them. */
static Work corrected_work(const Strings *titles, const Strings *row, const Kernel *kernel)
{
    Resources resources = kernel->resources;
    Work work = kernel->launches.items[0].traffic.work;
    if (!*cell(titles, row, "stack_bytes"))
        return work;
    Usage *usage = &resources.usage;
    usage->stack_bytes = figure_of(number(titles, row, "stack_bytes"), BASIS_MEASURED);
    usage->spill_store_bytes = figure_of(number(titles, row, "spill_store_bytes"), BASIS_MEASURED);
    usage->spill_load_bytes = figure_of(number(titles, row, "spill_load_bytes"), BASIS_MEASURED);
    rating_correct_work(&resources, &work);
    return work;
}

static void pair_up(Arena *arena, const Strings *table, const Gpu *gpu, const Kernel *kernel,
                    Measurements *all)
{
    Strings titles = text_split(arena, table->items[0], '\t');
    const Launch *launch = &kernel->launches.items[0];
    for (size_t i = 1; i < table->count; i++) {
        Strings row = text_split(arena, table->items[i], '\t');
        if (!text_equal(cell(&titles, &row, "symbol"), kernel->symbol))
            continue;
        BlockNeeds needs = rating_block_needs(&kernel->resources, &launch->setup);
        needs.registers = (uint32_t)number(&titles, &row, "registers");
        Work work = corrected_work(&titles, &row, kernel);
        double l2_sectors =
            number(&titles, &row, "l2_read_sectors") + number(&titles, &row, "l2_write_sectors");
        VEC_PUSH(arena, all,
                 (Measured){
                     kernel->name,
                     gpu,
                     facts_gather(&work, needs, setup_grid_blocks(&launch->setup), 0),
                     number(&titles, &row, "duration_ns"),
                     number(&titles, &row, "dram_read_bytes"),
                     l2_sectors * SECTOR_BYTES,
                     number(&titles, &row, "warp_instructions"),
                     number(&titles, &row, "l1_wavefronts"),
                     SECTOR_BYTES * (number(&titles, &row, "local_load_sectors") +
                                     number(&titles, &row, "local_store_sectors")),
                 });
    }
}

static bool load(Arena *arena, char **paths, int count, Measurements *all, Error *error)
{
    Strings table = {0};
    const Gpu *gpu = NULL;
    for (int i = 0; i < count; i++) {
        Text text;
        UnitResult result;
        if (!file_read(arena, paths[i], &text, error))
            return false;
        if (i == 0 || text_ends_with(paths[i], ".tsv")) {
            table = text_split(arena, text.chars, '\n');
            const char *name = path_basename(paths[i]);
            gpu = gpu_find(arena_strndup(arena, name, strcspn(name, ".")));
            if (!gpu)
                return FAIL(error, "%s is not named after a GPU", paths[i]);
            continue;
        }
        if (!codec_decode(arena, &unit_result_codec, text.chars, text.length, &result, error))
            return false;
        for (size_t k = 0; k < result.kernels.count; k++)
            pair_up(arena, &table, gpu, &result.kernels.items[k], all);
    }
    return all->count > 0 || FAIL(error, "no kernel of the results is in %s", paths[0]);
}

/* A table may have no counters. */
static double bytes_error(double predicted, double measured)
{
    double error = fabs(log((predicted + FEW_BYTES) / (measured + FEW_BYTES)));
    return measured > 0 ? fmin(error, LARGEST_ERROR) / 2 : 0;
}

static double time_error(const Prediction *found, const Measured *each)
{
    return fmax(fmin(log(found->duration_ns / each->duration_ns), LARGEST_ERROR), -LARGEST_ERROR);
}

static bool same_template(const Measured *a, const Measured *b)
{
    return strncmp(a->name, b->name, strcspn(a->name, "<") + 1) == 0;
}

/* An error that all instances of a template share leaves their order right, so it counts once, and
 * any other twice. A template weighs by the root of its instances. */
static double mean_error(const Tuning *tuning, Measurements *all)
{
    double total = 0, weights = 0;
    for (size_t first = 0, end = 0; first < all->count; first = end) {
        double common = 0, sum = 0;
        for (; end < all->count && same_template(&all->items[first], &all->items[end]); end++) {
            Measured *each = &all->items[end];
            Prediction found = score_predict(each->gpu, tuning, &each->facts);
            each->time_error = time_error(&found, each);
            common += each->time_error;
            sum += fabs(each->time_error) +
                   bytes_error(found.dram_read_bytes, each->dram_read_bytes) +
                   bytes_error(found.l2_bytes, each->l2_bytes);
        }
        for (size_t i = first; i < end; i++)
            sum += fabs(all->items[i].time_error - (common / (double)(end - first)));
        total += sum / sqrt((double)(end - first));
        weights += sqrt((double)(end - first));
    }
    return total / weights;
}

static float *constant(Tuning *tuning, size_t index)
{
    return (float *)((char *)tuning + constants[index].offset);
}

static void fit(Measurements *all)
{
    Tuning best = tuning_fitted;
    double best_error = mean_error(&best, all);
    unsigned short seed[3] = {1};
    for (int tried = 0; tried < TRIALS; tried++) {
        Tuning trial = best;
        double reach = 0.3 * pow(0.05, erand48(seed));
        for (int moves = 1 + (tried % 4); moves > 0; moves--) {
            size_t i = (size_t)nrand48(seed) % COUNT_OF(constants);
            float least = constants[i].least, most = constants[i].most;
            float step = (most - least) * (float)(reach * (2 * erand48(seed) - 1));
            *constant(&trial, i) = fminf(fmaxf(*constant(&trial, i) + step, least), most);
        }
        double error = mean_error(&trial, all);
        if (error < best_error) {
            best = trial;
            best_error = error;
        }
    }
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        printf("%s %.3g\n", constants[i].name, *constant(&best, i));
    fprintf(stderr, "mean log error %.4f, from %.4f\n", best_error,
            mean_error(&tuning_fitted, all));
}

static int by_value(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

static void report_kernel(const Measured *each, const Prediction *found)
{
    printf("%-36s %8.1f us x%.2f  reads x%.2f  l2 x%.2f  instructions x%.2f ", each->name,
           each->duration_ns / 1000, found->duration_ns / each->duration_ns,
           found->dram_read_bytes / fmax(each->dram_read_bytes, 1),
           found->l2_bytes / fmax(each->l2_bytes, 1),
           each->facts.of[FACT_INSTRUCTIONS] / fmax(each->instructions, 1));
    const float *facts = each->facts.of;
    if (each->l1_cycles > 0)
        printf(" wavefronts x%.2f ", facts[FACT_L1_CYCLES] / each->l1_cycles);
    if (each->local_bytes > 0)
        printf(" local x%.2f ",
               (facts[FACT_LOCAL_LOAD_BYTES] + facts[FACT_LOCAL_STORE_BYTES]) / each->local_bytes);
    for (Limit limit = LIMIT_DRAM; limit < LIMIT_LAUNCH; limit++) {
        if (found->limit_ns[limit] > 0.3 * found->duration_ns)
            printf(" %s %.0f", limit_names[limit], found->limit_ns[limit] / 1000);
    }
    putchar('\n');
}

static void report(Arena *arena, const Measurements *all)
{
    double *errors = ARENA_ARRAY(arena, double, all->count), sum = 0;
    for (size_t i = 0; i < all->count; i++) {
        Prediction found = score_predict(all->items[i].gpu, &tuning_fitted, &all->items[i].facts);
        report_kernel(&all->items[i], &found);
        errors[i] = fabs(found.duration_ns / all->items[i].duration_ns - 1);
        sum += errors[i];
    }
    sort_stable(errors, all->count, sizeof *errors, by_value);
    printf("%zu kernels: time errs by %.1f%% at the median and %.1f%% on average\n", all->count,
           100 * errors[all->count / 2], 100 * sum / (double)all->count);
}

int main(int argc, char **argv)
{
    if (argc < 4 || (!text_equal(argv[1], "report") && !text_equal(argv[1], "fit"))) {
        fputs("usage: bench_calibrate report|fit TABLE RESULT...\n", stderr);
        return 2;
    }
    Arena *arena = arena_new();
    Measurements all = {0};
    Error error;
    bool loaded = load(arena, argv + 2, argc - 2, &all, &error);
    if (!loaded)
        fprintf(stderr, "bench_calibrate: %s\n", error.message);
    else if (text_equal(argv[1], "fit"))
        fit(&all);
    else
        report(arena, &all);
    arena_free(arena);
    return loaded ? 0 : 2;
}
