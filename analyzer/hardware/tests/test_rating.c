#include <math.h>
#include <string.h>

#include "hardware/score.h"
#include "hardware/tests/near.h"
#include "hardware/tests/samples.h"
#include "result/rating.h"

typedef struct {
    Resources resources;
    LaunchSetup setup;
    Traffic traffic;
} Subject;

static Subject subject_of(Sample sample)
{
    return (Subject){
        .resources = {.usage = {.registers = figure_of(sample.needs.registers, BASIS_MEASURED),
                                .static_shared_bytes =
                                    figure_of(sample.needs.shared_bytes, BASIS_EXACT)},
                      .barriers = sample.needs.barriers,
                      .peak = {"a.cu", 5, 1}},
        .setup = {.site = {"a.cu", 30, 1},
                  .grid = {(uint32_t)sample.work.blocks, 1, 1},
                  .block = {sample.needs.threads, 1, 1},
                  .grid_basis = BASIS_EXACT,
                  .block_basis = BASIS_EXACT,
                  .dynamic_shared_bytes = figure_of(0, BASIS_EXACT)},
        .traffic = {.work = sample.work, .bounded = true, .basis = BASIS_EXACT},
    };
}

static Rating rate(Arena *arena, const Subject *subject)
{
    return rating_compute(arena, gpu_find("h100-sxm"), &subject->resources, &subject->setup,
                          &subject->traffic);
}

static void add_access(Arena *arena, Subject *subject, uint32_t line, Memory memory, double excess)
{
    VEC_PUSH(arena, &subject->traffic.accesses,
             (Access){.at = {"a.cu", line, 1},
                      .memory = memory,
                      .requests = 1,
                      .transactions = figure_of(1 + excess, BASIS_EXACT),
                      .ideal_transactions = 1});
}

static void assert_chief_loss(Rating rating, LossCause cause, uint32_t line)
{
    assert_true(rating.losses.count > 0);
    assert_string_equal(loss_cause_names[rating.losses.items[0].cause], loss_cause_names[cause]);
    assert_int_equal(rating.losses.items[0].at.line, line);
}

static void score_and_losses_add_up_to_100_and_match_the_pass(void **state)
{
    unsigned short seed[3] = {7, 8, 9};
    ScoreInput *input = ARENA_NEW(*state, ScoreInput);
    for (int i = 0; i < 2000; i++) {
        Sample sample = sample_random(seed);
        Subject subject = subject_of(sample);
        Rating rating = rate(*state, &subject);
        assert_int_equal(figure_known(rating.score), rating.occupancy.blocks_per_sm > 0);
        if (!figure_known(rating.score))
            continue;
        double total = rating.score.value;
        for (size_t k = 0; k < rating.losses.count; k++) {
            assert_true(rating.losses.items[k].points > 0);
            total += rating.losses.items[k].points;
        }
        assert_true(fabs(total - 100) < 1e-6);

        ScoreOutput output;
        score_place(input, 0, &sample.work, sample.needs, sample.work.blocks);
        score_batches(gpu_find("h100-sxm"), input, &output, 1);
        assert_true(output.score[0] == rating.score.value);
        assert_true(output.duration_ns[0] == rating.duration_ns.value);
    }
}

static void points_go_to_lines_by_their_excess(void **state)
{
    Subject subject = subject_of(sample_copy(1 << 16, 256, 16));
    add_access(*state, &subject, 10, MEMORY_GLOBAL, 1);
    add_access(*state, &subject, 11, MEMORY_GLOBAL, 3);
    add_access(*state, &subject, 12, MEMORY_SHARED, 9);
    Rating rating = rate(*state, &subject);
    assert_chief_loss(rating, LOSS_UNCOALESCED, 11);
    assert_int_equal(rating.losses.items[1].at.line, 10);
    assert_near(rating.losses.items[0].points / rating.losses.items[1].points, 3, 1e-4);
}

static void each_cause_is_named(void **state)
{
    Subject conflicts = subject_of(sample_copy(1 << 16, 256, 1)), local = conflicts;
    Subject split = conflicts;
    double warps = conflicts.traffic.work.warps;
    conflicts.traffic.work.shared_load =
        (MemoryWork){.wavefronts = 320 * warps, .ideal_wavefronts = 10 * warps};
    add_access(*state, &conflicts, 12, MEMORY_SHARED, 31);
    assert_chief_loss(rate(*state, &conflicts), LOSS_BANK_CONFLICTS, 12);

    local.traffic.work.local_store.sectors = 200 * warps;
    add_access(*state, &local, 13, MEMORY_LOCAL, 0);
    assert_chief_loss(rate(*state, &local), LOSS_LOCAL_MEMORY, 13);

    split.traffic.work.warp_instructions = 4000 * warps;
    split.traffic.work.divergent_instructions = 3000 * warps;
    VEC_PUSH(*state, &split.traffic.branches,
             (Branch){.at = {"a.cu", 14, 1}, .wasted_warp_instructions = 3000 * warps});
    assert_chief_loss(rate(*state, &split), LOSS_DIVERGENCE, 14);

    Subject few = subject_of(sample_copy(2, 256, 1)),
            many = subject_of(sample_copy(1 << 20, 64, 1));
    few.traffic.work.warp_instructions = 1e8;
    assert_chief_loss(rate(*state, &few), LOSS_SMALL_GRID, 30);
    assert_chief_loss(rate(*state, &many), LOSS_DISPATCH, 30);
}

static void low_occupancy_costs_only_where_latency_binds(void **state)
{
    Subject subject = subject_of(sample_copy(132 * 512, 256, 1));
    subject.resources.usage.registers = figure_of(128, BASIS_MEASURED);
    assert_chief_loss(rate(*state, &subject), LOSS_OCCUPANCY, 5);
    subject.traffic.work.warp_instructions *= 1000;
    assert_true(rate(*state, &subject).score.value > 98);
}

static void spills_cost_what_ptxas_reports(void **state)
{
    Subject plain = subject_of(sample_copy(1 << 16, 256, 1)), denied = plain, missed = plain;
    Work *work = &denied.traffic.work;
    work->spill_requests = 25 * work->warps;
    work->warp_instructions += work->spill_requests;
    work->local_store = (MemoryWork){.requests = work->spill_requests,
                                     .sectors = 4 * work->spill_requests,
                                     .lines = work->spill_requests,
                                     .wavefronts = work->spill_requests,
                                     .ideal_wavefronts = work->spill_requests};
    denied.resources.estimate.spill_store_bytes = figure_of(100, BASIS_ESTIMATED);
    denied.resources.usage.spill_store_bytes = denied.resources.estimate.spill_store_bytes;
    double spilling_ns = rate(*state, &denied).duration_ns.value;
    assert_true(spilling_ns > 2 * rate(*state, &plain).duration_ns.value);

    denied.resources.usage.spill_store_bytes = figure_of(0, BASIS_MEASURED);
    missed.resources.usage.spill_store_bytes = figure_of(100, BASIS_MEASURED);
    assert_near(rate(*state, &denied).duration_ns.value, rate(*state, &plain).duration_ns.value,
                1e-6);
    assert_near(rate(*state, &missed).duration_ns.value, spilling_ns, 1e-6);
}

static void a_stack_frame_that_ptxas_denies_costs_nothing(void **state)
{
    Subject plain = subject_of(sample_copy(1 << 16, 256, 1)), denied = plain;
    double requests = 25 * denied.traffic.work.warps;
    denied.traffic.work.local_store = (MemoryWork){
        .requests = requests, .sectors = 4 * requests, .lines = requests, .wavefronts = requests};
    double plain_ns = rate(*state, &plain).duration_ns.value;
    assert_true(rate(*state, &denied).duration_ns.value > 2 * plain_ns);
    denied.resources.usage.stack_bytes = figure_of(0, BASIS_MEASURED);
    assert_near(rate(*state, &denied).duration_ns.value, plain_ns, 1e-6);
}

static void ranges_follow_the_facts(void **state)
{
    Subject subject = subject_of(sample_copy(1 << 16, 256, 4));
    subject.resources.usage.registers = figure_range(40, 32, 64, BASIS_ESTIMATED);
    subject.traffic.ranged = true;
    subject.traffic.work_low = sample_copy(1 << 16, 256, 1).work;
    subject.traffic.work_high = sample_copy(1 << 16, 256, 16).work;
    Rating rating = rate(*state, &subject);
    assert_int_equal(rating.blocks_per_sm.basis, BASIS_ESTIMATED);
    assert_true(rating.blocks_per_sm.low == 4 && rating.blocks_per_sm.high == 8);
    assert_near(rating.dram_read_bytes.high / rating.dram_read_bytes.low, 16, 0.01);
    assert_true(rating.score.low < rating.score.value && rating.score.value < rating.score.high);
    assert_true(isfinite(rating.duration_ns.high));

    subject.traffic.bounded = false;
    subject.setup.grid_basis = BASIS_ASSUMED;
    rating = rate(*state, &subject);
    assert_true(isinf(rating.duration_ns.high));
    assert_int_equal(rating.duration_ns.basis, BASIS_ASSUMED);

    subject.traffic.basis = BASIS_UNKNOWN;
    rating = rate(*state, &subject);
    assert_false(figure_known(rating.duration_ns) || figure_known(rating.score));
    assert_true(figure_known(rating.occupancy_pct));
}

static void an_empty_grid_has_no_time_and_a_vast_one_a_finite_time(void **state)
{
    Subject subject = subject_of(sample_copy(0x1p31 - 1, 256, 1));
    subject.setup.grid[1] = subject.setup.grid[2] = 65535;
    subject.resources.usage.registers = figure_of(255, BASIS_MEASURED);
    subject.traffic.work.chain.global_rounds = subject.traffic.work.warp_instructions = 1e40;
    Rating rating = rate(*state, &subject);
    assert_true(isfinite(rating.duration_ns.value) && rating.score.value >= 0);
    subject.setup.grid[1] = 0;
    assert_false(figure_known(rate(*state, &subject).duration_ns));
}

static void the_roof_is_that_of_the_slowest_arithmetic(void **state)
{
    Subject subject = subject_of(sample_copy(1 << 16, 256, 1));
    subject.traffic.work.flops_fp32 = 1e9;
    subject.traffic.work.flops_tensor = 1e10;
    assert_string_equal(rate(*state, &subject).roof, "fp32");
    subject.traffic.work.flops_fp64 = 6e8;
    assert_string_equal(rate(*state, &subject).roof, "fp64");
    subject.traffic.work.flops_tensor = 1e11;
    assert_int_equal(lround(rate(*state, &subject).ridge), 295);
}

static void copies_are_timed_where_their_sizes_are_known(void **state)
{
    Subject subject = subject_of(sample_copy(1 << 16, 256, 1));
    assert_false(figure_known(rate(*state, &subject).transfer_ns));
    subject.setup.copied_in_bytes = figure_of(42e6, BASIS_EXACT);
    subject.setup.copied_out_bytes = figure_of(21e6, BASIS_EXACT);
    assert_near(rate(*state, &subject).transfer_ns.value / 1e6, 1, 0.001);
}

static void a_rating_survives_its_codec(void **state)
{
    Subject subject = subject_of(sample_copy(1 << 16, 256, 16));
    Rating rating = rate(*state, &subject), copy;
    const char *text = codec_encode(*state, &rating_codec, &rating);
    assert_true(codec_decode(*state, &rating_codec, text, strlen(text), &copy, NULL));
    assert_string_equal(copy.limits.items[0].name, "dram");
    assert_int_equal(copy.losses.count, rating.losses.count);
    assert_int_equal(copy.occupancy.registers_spare, 16);
    assert_true(copy.score.value == rating.score.value);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(score_and_losses_add_up_to_100_and_match_the_pass),
        UNIT_TEST(points_go_to_lines_by_their_excess),
        UNIT_TEST(each_cause_is_named),
        UNIT_TEST(low_occupancy_costs_only_where_latency_binds),
        UNIT_TEST(spills_cost_what_ptxas_reports),
        UNIT_TEST(a_stack_frame_that_ptxas_denies_costs_nothing),
        UNIT_TEST(ranges_follow_the_facts),
        UNIT_TEST(an_empty_grid_has_no_time_and_a_vast_one_a_finite_time),
        UNIT_TEST(the_roof_is_that_of_the_slowest_arithmetic),
        UNIT_TEST(copies_are_timed_where_their_sizes_are_known),
        UNIT_TEST(a_rating_survives_its_codec),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
