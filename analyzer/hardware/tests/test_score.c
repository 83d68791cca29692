#include <math.h>
#include <string.h>

#include "hardware/score.h"
#include "hardware/tests/near.h"
#include "hardware/tests/samples.h"

enum { LAUNCHES = 2000, BATCHES = LAUNCHES / SCORE_BATCH };

static Sample *place_random(Arena *arena, ScoreInput **inputs)
{
    unsigned short seed[3] = {4, 5, 6};
    Sample *samples = ARENA_ARRAY(arena, Sample, LAUNCHES);
    *inputs = ARENA_ARRAY(arena, ScoreInput, BATCHES + 1);
    for (size_t i = 0; i < LAUNCHES; i++) {
        samples[i] = sample_random(seed);
        score_place(*inputs, i, &samples[i].work, samples[i].needs, samples[i].work.blocks);
    }
    return samples;
}

static Prediction predict(const char *gpu, const Sample *sample)
{
    Facts facts = facts_gather(&sample->work, sample->needs, sample->work.blocks, 0);
    return score_predict(gpu_find(gpu), &tuning_fitted, &facts);
}

static Limit binding_limit(Prediction prediction)
{
    Limit largest = LIMIT_DRAM;
    for (Limit limit = LIMIT_DRAM; limit < LIMIT_COUNT; limit++)
        largest = prediction.limit_ns[limit] > prediction.limit_ns[largest] ? limit : largest;
    return largest;
}

/* The last batch is empty, as the end of a real array is. */
static void every_engine_gives_the_same_bits(void **state)
{
    ScoreInput *inputs;
    place_random(*state, &inputs);
    ScoreOutput *expected = ARENA_ARRAY(*state, ScoreOutput, BATCHES + 1);
    ScoreOutput *found = ARENA_ARRAY(*state, ScoreOutput, BATCHES + 1);
    size_t gpu_count, engine_count;
    const Gpu *gpus = gpu_table(&gpu_count);
    const ScoreEngine *engines = score_engines(&engine_count);
    assert_true(engine_count >= 2);
    for (size_t g = 0; g < gpu_count; g++) {
        engines[0].run(&gpus[g], inputs, expected, BATCHES + 1);
        for (size_t e = 1; e < engine_count; e++) {
            engines[e].run(&gpus[g], inputs, found, BATCHES + 1);
            assert_memory_equal(found, expected, (BATCHES + 1) * sizeof *found);
        }
    }
}

static void the_pass_agrees_with_occupancy_and_stays_in_range(void **state)
{
    ScoreInput *inputs;
    const Sample *samples = place_random(*state, &inputs);
    ScoreOutput *outputs = ARENA_ARRAY(*state, ScoreOutput, BATCHES);
    size_t count;
    const Gpu *gpus = gpu_table(&count);
    for (const Gpu *gpu = gpus; gpu < gpus + count; gpu++) {
        score_batches(gpu, inputs, outputs, BATCHES);
        for (size_t i = 0; i < LAUNCHES; i++) {
            const ScoreOutput *output = &outputs[i / SCORE_BATCH];
            uint32_t blocks = occupancy_blocks_per_sm(gpu->arch, samples[i].needs);
            float score = output->score[i % SCORE_BATCH], ns = output->duration_ns[i % SCORE_BATCH];
            assert_int_equal((uint32_t)output->blocks_per_sm[i % SCORE_BATCH], blocks);
            assert_true(blocks ? score > 0 && score <= 100 : score == 0);
            assert_true(blocks ? ns >= tuning_fitted.launch_ns && isfinite(ns) : ns == 0);
        }
    }
}

static void the_binding_limit_follows_the_launch(void **state)
{
    (void)state;
    Sample wide = sample_copy(1 << 16, 256, 8), tiny_blocks = sample_copy(1 << 20, 32, 1);
    Sample one_block = sample_copy(1, 256, 1), doubles = sample_copy(1 << 16, 256, 1);
    Sample starved = sample_copy(1 << 16, 256, 1);
    doubles.work.pipes.fp64 = 20 * doubles.work.warps;
    starved.needs.shared_bytes = 200 * 1024;
    assert_int_equal(binding_limit(predict("h100", &wide)), LIMIT_DRAM);
    assert_int_equal(binding_limit(predict("h100", &tiny_blocks)), LIMIT_DISPATCH);
    assert_int_equal(binding_limit(predict("h100", &one_block)), LIMIT_LAUNCH);
    assert_int_equal(binding_limit(predict("h100", &starved)), LIMIT_LATENCY);
    assert_int_equal(binding_limit(predict("rtx-4090", &doubles)), LIMIT_FP64);
    assert_int_not_equal(binding_limit(predict("h100", &doubles)), LIMIT_FP64);
}

static void dram_gives_64_bytes_for_a_lone_sector(void **state)
{
    (void)state;
    Sample sample = sample_copy(1 << 14, 256, 32);
    assert_near(predict("h100", &sample).dram_read_bytes / (64 << 22), 1, 0.001);
}

/* Every 4096 blocks, the reads of 4 MB start over. */
static void a_table_is_fetched_once_if_it_fits_l2(void **state)
{
    (void)state;
    Sample sample = sample_copy(1 << 16, 256, 1), table = sample_copy(1 << 12, 256, 1);
    sample.work.launch =
        (Footprint){.read = table.work.launch.read, .touched = table.work.launch.read};
    for (size_t i = 0; i < WORK_RUN_COUNT; i++)
        sample.work.runs[i] =
            (Footprint){.read = table.work.runs[i].read, .touched = table.work.runs[i].read};
    assert_near(predict("h100", &sample).dram_read_bytes / (4 << 20), 1, 0.001);
    assert_near(predict("gtx-750-ti", &sample).dram_read_bytes / (64 << 20), 1, 0.001);
}

static void a_second_read_goes_as_far_as_its_distance_demands(void **state)
{
    (void)state;
    Sample sample = sample_copy(1 << 16, 256, 1);
    Prediction once = predict("h100", &sample);
    sample.work.global_load.sectors *= 2;
    sample.work.reuse_distance_bytes = 1024;
    assert_true(predict("h100", &sample).l2_bytes == once.l2_bytes);
    sample.work.reuse_distance_bytes = 1 << 20;
    Prediction twice = predict("h100", &sample);
    assert_near(twice.l2_bytes / once.l2_bytes, 1.5, 0.001);
    assert_near(twice.dram_read_bytes / once.dram_read_bytes, 2, 0.001);
}

static void one_block_too_many_costs_a_wave(void **state)
{
    (void)state;
    Sample full = sample_copy(132 * 8, 256, 1), over = sample_copy(132 * 8 + 1, 256, 1);
    full.work.chain.global_rounds = over.work.chain.global_rounds = 1000;
    assert_near(predict("h100", &over).duration_ns / predict("h100", &full).duration_ns, 2, 0.1);
}

/* As in a grid-stride loop whose last trip only half of the blocks make. */
static void no_more_is_read_than_all_blocks_ask_for(void **state)
{
    (void)state;
    Sample sample = sample_copy(1 << 17, 256, 1), busier = sample_copy(1 << 17, 512, 1);
    double bytes = predict("h100", &sample).dram_read_bytes;
    memcpy(sample.work.runs, busier.work.runs, sizeof sample.work.runs);
    assert_near(predict("h100", &sample).dram_read_bytes / bytes, 1, 0.01);
    memset(sample.work.runs, 0, sizeof sample.work.runs);
    assert_near(predict("h100", &sample).l2_bytes / bytes, 2, 0.01);
}

static void only_sums_and_moves_can_leave_the_integer_unit(void **state)
{
    (void)state;
    Sample sample = sample_copy(1 << 16, 256, 1);
    sample.work.warp_instructions = sample.work.pipes.integer = 900 * sample.work.warps;
    sample.work.pipes.imad = sample.work.warps;
    assert_int_equal(binding_limit(predict("h100", &sample)), LIMIT_INTEGER);
    sample.work.pipes.imad *= 600;
    assert_int_equal(binding_limit(predict("h100", &sample)), LIMIT_ISSUE);
}

/* The cycles of an SM for each shared load of `wavefronts`. */
static double load_cycles(const char *name, double wavefronts)
{
    const Gpu *gpu = gpu_find(name);
    const double requests = 1e9;
    Sample sample = sample_copy(gpu->sm_count * 64, 256, 1);
    sample.work.shared_load =
        (MemoryWork){.requests = requests, .wavefronts = requests * wavefronts};
    return predict(name, &sample).limit_ns[LIMIT_L1] * gpu->clock_mhz / 1000 * gpu->sm_count /
           requests;
}

static void sixteen_lanes_take_two_cycles_for_a_request(void **state)
{
    (void)state;
    assert_near(load_cycles("a100", 1), 1, 0.01);
    assert_near(load_cycles("rtx-3090", 1), 2, 0.01);
    assert_near(load_cycles("rtx-3090", 4), 4, 0.01);
    assert_near(load_cycles("t4", 4), 8, 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(every_engine_gives_the_same_bits),
        UNIT_TEST(the_pass_agrees_with_occupancy_and_stays_in_range),
        UNIT_TEST(the_binding_limit_follows_the_launch),
        UNIT_TEST(dram_gives_64_bytes_for_a_lone_sector),
        UNIT_TEST(a_table_is_fetched_once_if_it_fits_l2),
        UNIT_TEST(a_second_read_goes_as_far_as_its_distance_demands),
        UNIT_TEST(one_block_too_many_costs_a_wave),
        UNIT_TEST(no_more_is_read_than_all_blocks_ask_for),
        UNIT_TEST(only_sums_and_moves_can_leave_the_integer_unit),
        UNIT_TEST(sixteen_lanes_take_two_cycles_for_a_request),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
