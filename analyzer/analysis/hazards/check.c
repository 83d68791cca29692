/* Runs the parts of the check on one recorded block, and builds their witnesses. */
#include "analysis/hazards/check.h"

#include "base/text.h"

enum { MOST_HAZARDS = 8 };

const Dependence *check_dependence(BlockCheck *check, const BasicBlock *bb)
{
    const Program *program = bb->program;
    Dependence *dependence =
        index_object(check->arena, &check->dependences, (uintptr_t)program, sizeof *dependence);
    if (!dependence->values)
        *dependence = dependence_compute(check->arena, program->function, program->flow);
    return dependence;
}

void check_give_up(BlockCheck *check, const IrInst *at, const char *reason)
{
    if (check->unchecked)
        return;
    check->unchecked = reason;
    check->unchecked_at = ir_user_loc(at);
}

static void name_thread(const BlockCheck *check, uint32_t thread, uint32_t index[3])
{
    const uint32_t *block = check->setup->block;
    index[0] = thread % block[0];
    index[1] = thread / block[0] % block[1];
    index[2] = thread / block[0] / block[1];
}

/* Counts from 1, and is 0 outside loops. Unrolling renumbers the iterations of the compiled loop,
 * so the passes through the place in the source are counted, unless some were skipped. */
static uint32_t iteration_of(const BlockCheck *check, Touch touch)
{
    const Event *event = &check->events[touch.event];
    bool in_loop = event->scope->axis >= GRID_AXES;
    uint32_t passes = 0;
    for (const Event *earlier = check->events; earlier < event; earlier++) {
        if (in_loop && earlier->kind == EVENT_GAP && earlier->scope->parent == event->scope->parent)
            return (uint32_t)event->scope->index + 1;
        passes += earlier->kind == event->kind && earlier->inst->op == event->inst->op &&
                  earlier->inst->loc == event->inst->loc && mask_has(earlier->mask, touch.thread) &&
                  (earlier->inst == event->inst || earlier[1].inst->loc != event->inst->loc);
    }
    return in_loop || passes > 0 ? passes + 1 : 0;
}

Hazard check_witness(const BlockCheck *check, HazardKind kind, Touch touch)
{
    const Event *event = &check->events[touch.event];
    Hazard hazard = {.kind = kind,
                     .at = ir_user_loc(event->inst),
                     .iteration = iteration_of(check, touch),
                     .block_threads = check->threads};
    for (unsigned i = 0; i < 3; i++)
        hazard.block[i] = check->recording->block[i];
    name_thread(check, touch.thread, hazard.thread);
    if (event->kind == EVENT_ACCESS) {
        hazard.variable = event->access.region ? event->access.region->name : NULL;
        hazard.access = event->access.kind;
    }
    return hazard;
}

void check_add_cause(const BlockCheck *check, Hazard *hazard, Touch cause)
{
    const Event *event = &check->events[cause.event];
    hazard->cause = ir_user_loc(event->inst);
    hazard->cause_iteration = iteration_of(check, cause);
    if (event->kind == EVENT_ACCESS)
        hazard->cause_access = event->access.kind;
    name_thread(check, cause.thread, hazard->cause_thread);
}

void check_add_element(const BlockCheck *check, Hazard *hazard, uint32_t event, int64_t offset)
{
    const Region *region = check->events[event].access.region;
    int64_t element = offset / (region->element_bytes ? region->element_bytes : 1);
    hazard->found =
        region->bounded && region->bytes == region->element_bytes ? -1 : (double)element;
    hazard->limit = region->element_bytes && region->row_bytes >= region->element_bytes
                        ? (uint32_t)(region->row_bytes / region->element_bytes)
                        : 0;
}

bool hazards_are_alike(const Hazard *a, const Hazard *b)
{
    if (a->kind != b->kind || !text_equal(a->variable, b->variable))
        return false;
    if (a->kind != HAZARD_SHARED_RACE)
        return a->variable || loc_same_line(a->at, b->at);
    return a->within_warp || b->within_warp ||
           ((a->access == ACCESS_LOAD) == (b->access == ACCESS_LOAD));
}

/* Of a witness: the first of these counts most. */
static int weakness(const Hazard *hazard)
{
    return (4 * hazard->read_is_discarded) +
           (2 * (hazard->needs_long_loop || hazard->is_guarded_by_data)) + hazard->within_warp;
}

void check_report(BlockCheck *check, Hazard hazard, bool rests_on_sizes)
{
    hazard.proven = !rests_on_sizes;
    hazard.lines = UINT64_C(1) << hazard.at.line % 64;
    for (size_t i = 0; i < check->hazards.count; i++) {
        Hazard *known = &check->hazards.items[i];
        if (!hazards_are_alike(known, &hazard))
            continue;
        hazard.lines = known->lines |= hazard.lines;
        if (weakness(&hazard) < weakness(known))
            *known = hazard;
        return;
    }
    if (check->hazards.count < MOST_HAZARDS)
        VEC_PUSH(check->arena, &check->hazards, hazard);
}

BlockCheck check_open(const HazardSubject *subject, const LaunchSetup *setup,
                      const Recording *recording)
{
    return (BlockCheck){recording->arena,
                        subject,
                        setup,
                        recording,
                        recording->events.items,
                        (uint32_t)recording->events.count,
                        recording->pool->threads,
                        recording->pool->warps};
}

BlockCheck check_block(Arena *arena, const HazardSubject *subject, const LaunchSetup *setup,
                       const Recording *recording)
{
    BlockCheck check = check_open(subject, setup, recording);
    if (recording->stop)
        check_give_up(&check, recording->stop,
                      "the block runs for too long to be followed beyond this line");
    races_check(&check);
    cluster_check(&check);
    collectives_check(&check);
    undefined_check(&check);
    accumulators_check(&check);
    check.hazards.items =
        arena_copy(arena, check.hazards.items, check.hazards.count, sizeof(Hazard));
    check.hazards.capacity = check.hazards.count;
    return check;
}
