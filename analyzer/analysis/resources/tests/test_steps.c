/* The steps of the resource analysis, from the IR's text to their dump. */
#include <math.h>

#include "analysis/resources/allocation.h"
#include "analysis/resources/calibration.h"
#include "analysis/resources/resources.h"
#include "tools/testing/ir.h"

static void expect(Arena *arena, const char *text, const char *lines)
{
    const IrModule *module = unit_read_ir(arena, text);
    UnitCapture capture;
    resources_dump(unit_capture(&capture), module, VEC_LAST(&module->functions),
                   &(Job){.arch = "sm_90"});
    unit_expect_lines(arena, unit_captured(arena, &capture), lines);
}

static const char *const sum_in_a_loop = "kernel k(ptr $p, i32 $n)\n"
                                         "  jump ->loop\n"
                                         "loop:\n"
                                         "  %i = i32 phi 0, %next\n"
                                         "  %sum = f64 phi 0.0d, %more\n"
                                         "  %index = i32 add %i, tid.x\n"
                                         "  %at = ptr ptr.add $p, %index *8\n"
                                         "  %x = f64 load.global %at\n"
                                         "  %more = f64 fadd %sum, %x\n"
                                         "  %next = i32 add %i, 32\n"
                                         "  %again = i1 icmp.slt %next, $n\n"
                                         "  branch %again ->loop ->done\n"
                                         "done:\n"
                                         "  store.global $p, %more\n"
                                         "  return\n";

static void values_get_the_register_class_that_ptxas_gives_them(void **state)
{
    expect(*state, sum_in_a_loop,
           "; words and register class\n1 recomputable\n1 uniform\n2 general\n1 general\n"
           "2 address\n2 general\n2 general\n1 uniform\n1 predicate");
}

static void a_loop_is_a_region_that_carries_its_phis(void **state)
{
    expect(*state, sum_in_a_loop, "region of blocks 1 to 1, loop depth 1\ncarried 2");
}

/* Eight loads, added up in turn. */
static void the_latency_schedule_lifts_loads_and_the_other_does_not(void **state)
{
    const char *text = "kernel k(ptr $p)\n%at = ptr ptr.add $p, tid.x *4\n"
                       "%s0 = f32 load.global %at\n";
    for (int i = 1; i < 8; i++)
        text = arena_printf(*state,
                            "%s%%x%d = f32 load.global %%at +%d\n%%s%d = f32 fadd %%s%d, %%x%d\n",
                            text, i, 128 * i, i, i - 1, i);
    expect(*state, arena_printf(*state, "%sstore.global %%at, %%s7\nreturn\n", text),
           "minimum pressure: peak 3.4\nminimum latency: peak 9.4");
}

static void shared_variables_are_laid_out_at_their_alignment(void **state)
{
    expect(*state,
           "variable @flags shared bytes=33 align=1\nvariable @unused shared bytes=64 align=4\n"
           "variable @sums shared bytes=16 align=8\nkernel k(ptr $p)\n"
           "%a = i8 load.shared @flags\n%b = f64 load.shared @sums\n"
           "store.global $p, %a\nstore.global $p, %b +8\nreturn\n",
           "static shared 56 (56 to 56)");
}

static void an_array_with_a_run_time_index_stays_on_the_stack(void **state)
{
    expect(*state,
           "variable @table local bytes=256 align=8 element=8 function=0\n"
           "kernel k(ptr $p, i32 $n) max_threads=1024 min_blocks=2\n"
           "%at = ptr ptr.add @table, tid.x *8\nstore.local %at, 1.0d\n"
           "%from = ptr ptr.add @table, $n *8\n%x = f64 load.local %from\n"
           "store.global $p, %x\nreturn\n",
           "cap 32\nspill stores 0\nstack 256");
}

static void expect_steps(Arena *arena, const char *attributes, double shared_bytes,
                         const char *steps)
{
    const IrModule *module =
        unit_read_ir(arena, arena_printf(arena, "kernel k() %s\nreturn\n", attributes));
    Cap cap = cap_compute(arch_find("sm_90"), VEC_LAST(&module->functions), &(BuildFlags){0},
                          shared_bytes);
    const char *found = "";
    for (uint32_t i = 0; i < cap.step_count; i++)
        found = arena_printf(arena, "%s%s%u", found, i ? " " : "", cap.steps[i]);
    assert_string_equal(found, steps);
}

static void the_steps_follow_the_size_of_a_block_if_ptxas_knows_it(void **state)
{
    expect_steps(*state, "", 32768, "32 40 48 56 64 72 80 96 128 168 255");
    expect_steps(*state, "max_threads=256", 0, "32 40 48 64 80 128 255");
    expect_steps(*state, "max_threads=384", 0, "32 40 56 80 168");
    expect_steps(*state, "max_threads=128", 32768, "80 96 128 168 255");
    expect_steps(*state, "max_threads=256 min_blocks=2", 0, "128");
    expect_steps(*state, "max_threads=256", 1e12, "255");
}

static double pressure_of(Arena *arena, const char *text)
{
    const IrModule *module = unit_read_ir(arena, text);
    return resources_inputs(arena, module, VEC_LAST(&module->functions), &(Job){.arch = "sm_90"})
        .features.of[PRESSURE_PEAK][FEATURE_MIN_PRESSURE];
}

/* `count` offsets from the thread's index, which are used before a loop and after it. */
static double pressure_of_offsets(Arena *arena, int count, int stride)
{
    const char *before = "", *after = "";
    for (int i = 0; i < count; i++) {
        before = arena_printf(arena, "%s%%o%d = i32 add %%index, %d\nstore.global $p, %%o%d\n",
                              before, i, 1 + (i * stride), i);
        after = arena_printf(arena, "%sstore.global $p, %%o%d\n", after, i);
    }
    return pressure_of(arena,
                       arena_printf(arena,
                                    "kernel k(ptr $p)\n%%at = ptr ptr.add $p, tid.x *4\n"
                                    "%%index = i32 load.global %%at\n%sjump ->loop\nloop:\n"
                                    "%%again = i1 load.global $p\nbranch %%again ->loop ->done\n"
                                    "done:\n%sreturn\n",
                                    before, after));
}

static void a_few_offsets_are_held_and_many_are_computed_again(void **state)
{
    assert_true(pressure_of_offsets(*state, 20, 1) > 8);
    assert_true(pressure_of_offsets(*state, 80, 1) < 5);
}

static void copies_of_one_value_share_a_register(void **state)
{
    assert_true(pressure_of_offsets(*state, 20, 0) < 5);
}

/* Ten addresses, which are each written twice. */
static double pressure_of_rows(Arena *arena, int row_bytes)
{
    const char *before = "", *after = "";
    for (int i = 1; i <= 10; i++) {
        before = arena_printf(arena, "%s%%r%d = ptr ptr.add %%at, %d *%d\nstore.global %%r%d, 0\n",
                              before, i, i, row_bytes, i);
        after = arena_printf(arena, "%sstore.global %%r%d, 1\n", after, i);
    }
    return pressure_of(
        arena,
        arena_printf(arena, "kernel k(ptr $p)\n%%at = ptr ptr.add $p, tid.x *4\n%s%sreturn\n",
                     before, after));
}

static void an_offset_beyond_24_bits_takes_a_pointer(void **state)
{
    assert_true(pressure_of_rows(*state, 1 << 16) < 5);
    assert_true(pressure_of_rows(*state, 1 << 24) >= 8);
}

/* Four outputs of a filter of 6 by 15 taps, each a row below the last, in the source's order. */
static void sums_that_share_loads_advance_in_step(void **state)
{
    enum { OUTPUTS = 4, ROW = 15, TAPS = 6 * ROW };
    const char *text = "kernel k(ptr $p)\n%at = ptr ptr.add $p, tid.x *4\n";
    for (int i = 0; i < TAPS + ((OUTPUTS - 1) * ROW); i++)
        text = arena_printf(*state, "%s%%x%d = f32 load.global %%at +%d\n", text, i, 4 * i);
    for (int i = 0; i < TAPS * OUTPUTS; i++) {
        const char *sum = i < OUTPUTS ? "0f" : arena_printf(*state, "%%s%d", i - OUTPUTS);
        text = arena_printf(*state, "%s%%s%d = f32 fadd %s, %%x%d\n", text, i, sum,
                            (i / OUTPUTS) + (i % OUTPUTS * ROW));
    }
    for (int i = 1; i <= OUTPUTS; i++)
        text = arena_printf(*state, "%sstore.global $p, %%s%d +%d\n", text, (TAPS * OUTPUTS) - i,
                            4 * i);
    assert_true(pressure_of(*state, arena_printf(*state, "%sreturn\n", text)) < 10);
}

/* Thirty differences of six values, which are lifted out of a loop. */
static void ptxas_may_hold_the_operands_of_what_was_hoisted(void **state)
{
    const char *before = "", *body = "";
    for (int i = 0; i < 6; i++)
        before = arena_printf(*state, "%s%%x%d = f32 load.global $p +%d\n", before, i, 4 * i);
    for (int i = 0; i < 30; i++) {
        before = arena_printf(*state, "%s%%d%d = f32 fsub %%x%d, %%x%d\n", before, i, i / 5,
                              ((i / 5) + 1 + (i % 5)) % 6);
        body = arena_printf(*state, "%sstore.global $p, %%d%d\n", body, i);
    }
    expect(*state,
           arena_printf(
               *state,
               "kernel k(ptr $p)\n%sjump ->loop\nloop:\n%s%%at = ptr ptr.add $p, tid.x *4\n%%again "
               "= i1 load.global %%at\nbranch %%again ->loop ->done\ndone:\nreturn\n",
               before, body),
           "HOISTED 24 24");
}

/* Twenty addresses that LLVM has computed before a division, for the stores after it. */
static void arithmetic_sinks_below_a_routine_with_branches(void **state)
{
    const char *before = "", *after = "";
    for (int i = 0; i < 20; i++) {
        before = arena_printf(*state, "%s%%r%d = ptr ptr.add $p, %%index *%d\n", before, i, 4 + i);
        after = arena_printf(*state, "%sstore.global %%r%d, %%q\n", after, i);
    }
    const char *text = "kernel k(ptr $p)\n%%at = ptr ptr.add $p, tid.x *4\n"
                       "%%index = i32 load.global %%at\n%%x = f32 load.global %%at +4\n"
                       "%s%%q = f32 fdiv 3f, %%x\n%sreturn\n";
    assert_true(pressure_of(*state, arena_printf(*state, text, before, after)) < 14);
}

static void uniform_values_are_cheap_in_divergent_code_too(void **state)
{
    expect(*state,
           "kernel k(ptr $p, i32 $n)\n%some = i1 icmp.slt tid.x, 5\nbranch %some ->few ->all\n"
           "few:\n%square = i32 mul $n, $n\nstore.global $p, %square\njump ->all\n"
           "all:\nstore.global $p, 0 +4\nreturn\n",
           "; words and register class\n1 uniform");
}

static void a_fragment_of_halves_takes_four_of_its_eight_words(void **state)
{
    const char *text = "kernel k(ptr $p)\n%a = f16x2 x8 tile.load.global $p, 16 m=16 n=16 k=16 "
                       "rows=16 row_bytes=32 bits=16\n";
    const char *stores = "";
    for (int i = 0; i < 8; i++) {
        text = arena_printf(*state, "%s%%a%d = f16x2 result %%a #%d\n", text, i, i);
        stores = arena_printf(*state, "%sstore.global $p, %%a%d\n", stores, i);
    }
    assert_true(pressure_of(*state, arena_printf(*state, "%s%sreturn\n", text, stores)) < 7);
}

/* Six hundred loads in a fixed order, and then two sums over rows that each use all of them. */
static void what_is_loaded_at_once_is_used_up_in_turn(void **state)
{
    enum { LOADS = 600, ROW = 4 };
    const char *text = "kernel k(ptr $p)\n%at = ptr ptr.add $p, tid.x *4\n";
    for (int i = 0; i < LOADS; i++)
        text =
            arena_printf(*state, "%s%%x%d = f32 load.global %%at +%d volatile\n", text, i, 4 * i);
    for (int i = 0; i < 2 * LOADS; i++) {
        const char *most = i % ROW ? arena_printf(*state, "%%m%d", i - 1) : i < LOADS ? "2f" : "3f";
        text = arena_printf(*state, "%s%%m%d = f32 fmax %s, %%x%d\n", text, i, most, i % LOADS);
        if (i % ROW == ROW - 1)
            text = arena_printf(*state, "%s%%s%d = f32 fadd %s, %%m%d\n", text, i,
                                i % LOADS < ROW ? "1f" : arena_printf(*state, "%%s%d", i - ROW), i);
    }
    text = arena_printf(*state, "%sstore.global $p, %%s%d\nstore.global $p, %%s%d +4\nreturn\n",
                        text, LOADS - 1, (2 * LOADS) - 1);
    assert_true(pressure_of(*state, text) < 12);
}

static double count_for(Arena *arena, double pressure, double latency_pressure)
{
    const IrModule *module = unit_read_ir(arena, sum_in_a_loop);
    const IrFunction *kernel = VEC_LAST(&module->functions);
    Job job = {.arch = "sm_90"};
    const Arch *arch = arch_find(job.arch);
    Demand demand = resources_inputs(arena, module, kernel, &job).demand;
    Features features = {{{[FEATURE_ONE] = 1,
                           [FEATURE_MIN_PRESSURE] = pressure,
                           [FEATURE_LATENCY_PRESSURE] = latency_pressure,
                           [FEATURE_LOG_SLACK] = log1p(latency_pressure - pressure)}}};
    return allocation_estimate(arena, &demand, &features, arch,
                               cap_compute(arch, kernel, &job.flags, 0))
        .registers.value;
}

static void latency_buys_a_higher_step(void **state)
{
    assert_true(count_for(*state, 62, 62) <= 64);
    assert_int_equal((int)count_for(*state, 62, 130), 72);
}

static void a_budget_is_spent_on_hundreds_of_loads(void **state)
{
    const IrModule *module =
        unit_read_ir(*state, "kernel k() max_threads=128 min_blocks=1\nreturn\n");
    const IrFunction *kernel = VEC_LAST(&module->functions);
    Job job = {.arch = "sm_90"};
    const Arch *arch = arch_find(job.arch);
    RegisterInputs inputs = resources_inputs(*state, module, kernel, &job);
    double *of = inputs.features.of[LATENCY_PEAK];
    of[FEATURE_MIN_PRESSURE] = of[FEATURE_LATENCY_PRESSURE] = 90;
    Cap cap = cap_compute(arch, kernel, &job.flags, 0);
    assert_true(
        allocation_estimate(*state, &inputs.demand, &inputs.features, arch, cap).registers.value <
        120);
    of[FEATURE_LOG_MANY_LOADS] = 3;
    assert_true(
        allocation_estimate(*state, &inputs.demand, &inputs.features, arch, cap).registers.value >
        180);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(values_get_the_register_class_that_ptxas_gives_them),
        UNIT_TEST(a_loop_is_a_region_that_carries_its_phis),
        UNIT_TEST(the_latency_schedule_lifts_loads_and_the_other_does_not),
        UNIT_TEST(the_steps_follow_the_size_of_a_block_if_ptxas_knows_it),
        UNIT_TEST(a_few_offsets_are_held_and_many_are_computed_again),
        UNIT_TEST(copies_of_one_value_share_a_register),
        UNIT_TEST(an_offset_beyond_24_bits_takes_a_pointer),
        UNIT_TEST(sums_that_share_loads_advance_in_step),
        UNIT_TEST(ptxas_may_hold_the_operands_of_what_was_hoisted),
        UNIT_TEST(arithmetic_sinks_below_a_routine_with_branches),
        UNIT_TEST(uniform_values_are_cheap_in_divergent_code_too),
        UNIT_TEST(a_fragment_of_halves_takes_four_of_its_eight_words),
        UNIT_TEST(what_is_loaded_at_once_is_used_up_in_turn),
        UNIT_TEST(latency_buys_a_higher_step),
        UNIT_TEST(a_budget_is_spent_on_hundreds_of_loads),
        UNIT_TEST(shared_variables_are_laid_out_at_their_alignment),
        UNIT_TEST(an_array_with_a_run_time_index_stays_on_the_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
