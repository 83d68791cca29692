#include "analysis/hazards/conflict.h"

enum { DEEPEST_INLINING = 64 };

ValueRelation conflict_compare_values(const BlockCheck *check, Touch a, Touch b)
{
    const SharedAccess *first = &check->events[a.event].access;
    const SharedAccess *second = &check->events[b.event].access;
    if (first->stored_kind != second->stored_kind)
        return first->stored_kind == STORED_NUMBER || second->stored_kind == STORED_NUMBER
                   ? VALUES_DIFFER
                   : VALUES_MAY_DIFFER;
    if (first->stored_kind == STORED_UNKNOWN)
        return VALUES_MAY_DIFFER;
    /* A shuffle may have given all lanes one value, so only whole warps are compared. */
    if (first->stored_kind == STORED_DERIVED) {
        uint32_t twin = b.thread - (b.thread % WARP_LANES) + (a.thread % WARP_LANES);
        return a.event == b.event && twin < check->threads &&
                       numbers_at(&first->stored, a.thread) != numbers_at(&first->stored, twin)
                   ? VALUES_DIFFER
                   : VALUES_MAY_DIFFER;
    }
    int64_t apart = numbers_at(&first->offsets, a.thread) - numbers_at(&second->offsets, b.thread);
    int64_t gap = wrapping_sum(numbers_at(&first->stored, a.thread),
                               numbers_at(&second->stored, b.thread), -1);
    if (first->stored_kind == STORED_COPY)
        return gap == apart ? VALUES_SAME : VALUES_DIFFER;
    if (apart != 0 || first->bytes != second->bytes)
        return VALUES_MAY_DIFFER;
    uint64_t bits = first->bytes < 8 ? (UINT64_C(1) << (8 * first->bytes)) - 1 : UINT64_MAX;
    return (uint64_t)gap & bits ? VALUES_DIFFER : VALUES_SAME;
}

/* Without going round a loop. */
static bool leads_to(Arena *arena, const IrFunction *function, IrId from, IrId to)
{
    bool *reached = ARENA_ARRAY(arena, bool, to - from + 1);
    reached[0] = true;
    for (IrId block = from; block < to; block++) {
        const IrIds *after = &function->blocks.items[block].successors;
        for (size_t i = 0; reached[block - from] && i < after->count; i++)
            if (after->items[i] > block && after->items[i] <= to)
                reached[after->items[i] - from] = true;
    }
    return reached[to - from];
}

/* Whether the block lies under a test such as `threadIdx.x == winner`, in one row of threads. */
static bool is_for_one_thread(BlockCheck *check, const BasicBlock *bb)
{
    const IrFunction *function = bb->program->function;
    const IrFlow *flow = bb->program->flow;
    if (check->setup->block[0] != check->threads)
        return false;
    const uint8_t *depends = check_dependence(check, bb)->values;
    for (IrId block = bb->id; block != 0; block = flow->dominator[block]) {
        const IrIds *before = &function->blocks.items[block].predecessors;
        const IrInst *end = bb->program->basic_blocks[before->items[0]].end;
        if (before->count > 1 || end->op != IR_BRANCH)
            continue;
        const IrInst *test = &function->insts.items[end->operands[0]];
        bool holds = function->blocks.items[end->block].successors.items[0] == block;
        if (test->op != IR_ICMP || test->kind != (holds ? COMPARE_EQ : COMPARE_NE))
            continue;
        for (unsigned side = 0; side < 2; side++)
            if (function->insts.items[test->operands[side]].op == IR_SPECIAL &&
                function->insts.items[test->operands[side]].kind == SPECIAL_THREAD_X &&
                !(depends[test->operands[!side]] & DEPENDS_ON_ANYTHING))
                return true;
    }
    return false;
}

static bool are_plain_update(const Event *a, const Event *b)
{
    return a->bb == b->bb && spins_is_plain_update(a->bb->program, a->inst, b->inst);
}

/* Two conditions on each thread's own data may well pick one thread, or threads that do not meet.
 */
bool conflict_is_feasible(BlockCheck *check, uint32_t earlier, uint32_t later)
{
    const Event *a = &check->events[earlier];
    const Event *b = &check->events[later];
    if (a->decider == DECIDED_BY_INDICES || b->decider == DECIDED_BY_INDICES)
        return true;
    /* But a count or a sum is there to be updated by many. */
    if (are_plain_update(a, b))
        return a->scope != b->scope || !is_for_one_thread(check, a->bb);
    if ((a->decider == DECIDED_BY_THREAD_DATA && b->decider == DECIDED_BY_THREAD_DATA) ||
        a->bb->program != b->bb->program || a->inst == b->inst)
        return false;
    IrId first = a->bb->id < b->bb->id ? a->bb->id : b->bb->id;
    return leads_to(check->arena, a->bb->program->function, first, a->bb->id + b->bb->id - first);
}

bool conflict_is_within_warp(const Conflict *conflict)
{
    return conflict->earlier.thread / WARP_LANES == conflict->later.thread / WARP_LANES;
}

/* The places in the user's code through which it was inlined, the outermost last. */
static unsigned inlining_chain(const IrInst *inst, Loc *chain)
{
    unsigned depth = 0;
    for (const IrLoc *loc = inst->loc; loc && depth < DEEPEST_INLINING; loc = loc->caller)
        if (loc->at.line > 0 && !loc->system)
            chain[depth++] = loc->at;
    return depth;
}

/* A barrier belongs between the two statements of the innermost function that holds both. */
static void place_barrier(BlockCheck *check, const Event *earlier, const Event *later,
                          Hazard *hazard)
{
    Loc first[DEEPEST_INLINING], second[DEEPEST_INLINING];
    unsigned i = inlining_chain(earlier->inst, first), k = inlining_chain(later->inst, second);
    if (i == 0 || k == 0 || earlier->bb->program != later->bb->program)
        return;
    for (i--, k--; i > 0 && k > 0 && loc_compare(first[i], second[k]) == 0; i--)
        k--;
    hazard->barrier_after = first[i];
    hazard->barrier_before = second[k];
    const IrFlow *flow = later->bb->program->flow;
    IrId common = earlier->bb->id;
    while (!flow_dominates(flow, common, later->bb->id))
        common = flow->dominator[common];
    hazard->barrier_is_uniform =
        !(check_dependence(check, later->bb)->blocks[common] & DEPENDS_ON_ANYTHING);
}

/* A consumer that does not wait may run even before the copy has begun. */
static bool precedes_copy(const BlockCheck *check, const Conflict *conflict)
{
    return conflict->early && check->events[conflict->later.event].access.queue == QUEUE_MBARRIER;
}

bool conflict_lacks_wait(const BlockCheck *check, const Conflict *conflict)
{
    return conflict->relation == IN_FLIGHT || precedes_copy(check, conflict);
}

bool conflict_needs_long_loop(const BlockCheck *check, const Conflict *conflict)
{
    return !conflict_lacks_wait(check, conflict) &&
           (check->events[conflict->earlier.event].needs_long_loop ||
            check->events[conflict->later.event].needs_long_loop);
}

/* Each thread's data may well keep it from reading what is about to be overwritten, as at the edge
 * of a double buffer. A read of what has just been written is meant to see it, and is no such case.
 */
bool conflict_is_guarded_by_data(const BlockCheck *check, const Conflict *conflict)
{
    const Event *a = &check->events[conflict->earlier.event];
    const Event *b = &check->events[conflict->later.event];
    const Event *load = a->access.kind == ACCESS_LOAD ? a : b, *other = load == a ? b : a;
    if (load->access.kind != ACCESS_LOAD || load->decider == DECIDED_BY_INDICES ||
        conflict_lacks_wait(check, conflict) || are_plain_update(a, b))
        return false;
    const Lanes *lanes = load->access.offsets.lanes;
    if (load->decider == DECIDED_BY_THREAD_DATA)
        return !lanes || (load == a && lanes->low != lanes->high);
    /* A flag is only ever raised, and a reader that misses it sees it the next time. */
    return other->decider == DECIDED_BY_THREAD_DATA && other->access.stored_kind == STORED_NUMBER;
}

void conflict_report(BlockCheck *check, const Conflict *conflict)
{
    bool in_flight = conflict_lacks_wait(check, conflict), swaps = precedes_copy(check, conflict);
    Touch earlier = swaps ? conflict->later : conflict->earlier;
    Touch later = swaps ? conflict->earlier : conflict->later;
    const Event *first = &check->events[earlier.event];
    const Event *second = &check->events[later.event];
    Hazard hazard =
        check_witness(check, in_flight ? HAZARD_COPY_IN_FLIGHT : HAZARD_SHARED_RACE, later);
    check_add_cause(check, &hazard, earlier);
    check_add_element(check, &hazard, later.event, conflict->offset);
    hazard.within_warp = !in_flight && conflict_is_within_warp(conflict);
    hazard.read_is_discarded = conflict->discarded;
    hazard.needs_long_loop = conflict_needs_long_loop(check, conflict);
    hazard.is_guarded_by_data = conflict_is_guarded_by_data(check, conflict);
    hazard.address_is_assumed = first->assumed_operands || second->assumed_operands;
    if (earlier.event != later.event)
        place_barrier(check, first, second, &hazard);
    /* A later iteration may be one that only a guessed trip count reaches. */
    check_report(check, hazard,
                 hazard.address_is_assumed || (first->assumed_path && hazard.cause_iteration > 1) ||
                     (second->assumed_path && hazard.iteration > 1));
}
