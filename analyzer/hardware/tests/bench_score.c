/* The rate of the scoring pass in each engine, beside cuda_occupancy.h doing occupancy alone, and
 * the time to score a million launches on every GPU. All times are CPU times of one core. */
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "hardware/score.h"
#include "hardware/tests/samples.h"
#include "hardware/tests/toolkit.h"

enum {
    CHUNK = 1000, /* launches; their facts stay in cache while every GPU is tried */
    BATCHES = CHUNK / SCORE_BATCH,
    MILLION = 1000000,
};

static double seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static void place_all(const Sample *samples, ScoreInput *inputs)
{
    for (size_t i = 0; i < CHUNK; i++)
        score_place(inputs, i, &samples[i].work, samples[i].needs, samples[i].work.blocks);
}

static void compare_engines(const Gpu *gpu, const ScoreInput *inputs, ScoreOutput *outputs)
{
    size_t count;
    const ScoreEngine *engines = score_engines(&count);
    double scalar_seconds = 0;
    for (size_t i = 0; i < count; i++) {
        double start = seconds();
        for (int done = 0; done < MILLION; done += CHUNK)
            engines[i].run(gpu, inputs, outputs, BATCHES);
        double taken = seconds() - start;
        scalar_seconds = i == 0 ? taken : scalar_seconds;
        printf("%-18s %6.1f million launches/s, %.1f times the scalar rate\n", engines[i].name,
               1 / taken, scalar_seconds / taken);
    }
}

static void time_toolkit(const Gpu *gpu, const Sample *samples)
{
    double start = seconds();
    for (int i = 0; i < MILLION; i++) {
        if (toolkit_blocks_per_sm(gpu->arch, samples[i % CHUNK].needs) < 0) {
            puts("cuda_occupancy.h   was not found when this was built");
            return;
        }
    }
    printf("cuda_occupancy.h   %6.1f million launches/s, occupancy alone\n",
           1 / (seconds() - start));
}

static void time_every_gpu(const Sample *samples, ScoreInput *inputs, ScoreOutput *outputs)
{
    size_t count;
    const Gpu *gpus = gpu_table(&count);
    double start = seconds();
    for (int done = 0; done < MILLION; done += CHUNK) {
        place_all(samples, inputs);
        for (size_t i = 0; i < count; i++)
            score_batches(&gpus[i], inputs, outputs, BATCHES);
    }
    printf("a million launches on %zu GPUs, from their Work: %.2f s\n", count, seconds() - start);
}

int main(void)
{
    Arena *arena = arena_new();
    Sample *samples = ARENA_ARRAY(arena, Sample, CHUNK);
    ScoreInput *inputs = ARENA_ARRAY(arena, ScoreInput, BATCHES);
    ScoreOutput *outputs = ARENA_ARRAY(arena, ScoreOutput, BATCHES);
    unsigned short seed[3] = {1, 2, 3};
    for (size_t i = 0; i < CHUNK; i++)
        samples[i] = sample_random(seed);
    place_all(samples, inputs);

    compare_engines(gpu_find("h100-sxm"), inputs, outputs);
    time_toolkit(gpu_find("h100-sxm"), samples);
    time_every_gpu(samples, inputs, outputs);
    arena_free(arena);
    return 0;
}
