#include "base/text.h"
#include "ir/flow.h"
#include "tools/testing/unit.h"

/* Each word lists a block's successors as digits; "r" returns and "t" traps. */
static const IrFlow *flow_of(Arena *arena, const char *graph)
{
    Strings words = text_split(arena, graph, ' ');
    IrFunction *function = ARENA_NEW(arena, IrFunction);
    for (IrId b = 0; b < words.count; b++) {
        IrOp op = words.items[b][0] == 't' ? IR_TRAP : IR_JUMP;
        VEC_PUSH(arena, &function->insts,
                 (IrInst){.op = words.items[b][0] == 'r' ? IR_RETURN : op});
        VEC_PUSH(arena, &function->blocks, (IrBlock){.first = b, .end = b + 1});
    }
    for (IrId b = 0; b < words.count; b++) {
        for (const char *digit = words.items[b]; *digit >= '0' && *digit <= '9'; digit++) {
            VEC_PUSH(arena, &function->blocks.items[b].successors, (IrId)(*digit - '0'));
            VEC_PUSH(arena, &function->blocks.items[*digit - '0'].predecessors, b);
        }
    }
    return flow_compute(arena, function);
}

static void a_diamond_meets_again(void **state)
{
    const IrFlow *flow = flow_of(*state, "12 3 3 r");
    assert_int_equal(flow->dominator[3], 0);
    assert_int_equal(flow->post_dominator[0], 3);
    assert_false(flow_dominates(flow, 1, 3));
    assert_int_equal(flow->loops.count, 0);
}

static void a_trap_does_not_move_the_meeting_point(void **state)
{
    assert_int_equal(flow_of(*state, "13 23 t r")->post_dominator[0], 3);
    assert_int_equal(flow_of(*state, "13 23 r r")->post_dominator[0], IR_NONE);
}

static void loops_nest(void **state)
{
    const IrFlow *flow = flow_of(*state, "1 2 23 14 r");
    assert_int_equal(flow->loops.count, 2);
    assert_int_equal(flow->loops.items[0].blocks.count, 3);
    assert_int_equal(flow->loops.items[flow->loop[2]].depth, 2);
    assert_true(flow_loop_contains(flow, 0, 2));
    assert_false(flow_loop_contains(flow, 1, 3));
    assert_false(flow->irreducible);
}

static void a_cycle_with_two_entries_is_no_loop(void **state)
{
    const IrFlow *flow = flow_of(*state, "12 2 13 r");
    assert_true(flow->irreducible);
    assert_int_equal(flow->loops.count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_diamond_meets_again),
        UNIT_TEST(a_trap_does_not_move_the_meeting_point),
        UNIT_TEST(loops_nest),
        UNIT_TEST(a_cycle_with_two_entries_is_no_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
