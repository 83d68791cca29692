/* Operations that several threads must reach together: does a mask of lanes fit the lanes that
 * come, and does a thread's own data decide whether it comes to a block's barrier? */
#include "analysis/hazards/check.h"
#include "analysis/hazards/clock.h"

enum { FARTHEST_PARTNER = 512 };

static bool has_lane_mask(const Event *event)
{
    return event->kind == EVENT_EXCHANGE ||
           (event->kind == EVENT_SYNC && event->inst->op == IR_BARRIER &&
            event->inst->kind == BARRIER_WARP);
}

static bool has_full_mask(const Event *event)
{
    const ThreadNumbers *masks = &event->operands[0];
    return masks->lanes && masks->lanes->low == masks->lanes->high &&
           (uint32_t)masks->base == UINT32_MAX;
}

/* Whether the thread comes to the exchange, and names the other there. */
static bool waits_for(const Event *exchange, uint32_t thread, uint32_t other)
{
    const ThreadNumbers *masks = &exchange->operands[0];
    return mask_has(exchange->mask, thread) && masks->lanes &&
           (uint32_t)numbers_at(masks, thread) >> (other % WARP_LANES) & 1;
}

bool collectives_lie_between(const BlockCheck *check, Touch load, Touch later)
{
    const SharedAccess *access = &check->events[load.event].access;
    uint32_t warp = load.thread / WARP_LANES;
    if (warp != later.thread / WARP_LANES || access->kind != ACCESS_LOAD ||
        access->queue != QUEUE_NONE)
        return false;
    for (uint32_t i = load.event + 1; i < later.event && i - load.event < FARTHEST_PARTNER; i++) {
        const Event *event = &check->events[i];
        if (event->kind == EVENT_ACCESS && event->access.team == WARP_LANES &&
            event->mask->words[warp])
            return true; /* the whole warp moves a matrix together */
        if (event->kind == EVENT_EXCHANGE && waits_for(event, load.thread, later.thread) &&
            waits_for(event, later.thread, load.thread))
            return true;
    }
    return false;
}

bool collectives_pair_elsewhere(const BlockCheck *check, uint32_t index, uint32_t absent)
{
    const Event *event = &check->events[index];
    uint32_t warp = absent / WARP_LANES;
    uint32_t end = index + FARTHEST_PARTNER < check->event_count ? index + FARTHEST_PARTNER
                                                                 : check->event_count;
    for (uint32_t i = index > FARTHEST_PARTNER ? index - FARTHEST_PARTNER : 0; i < end; i++) {
        const Event *other = &check->events[i];
        if (has_lane_mask(other) && other->inst->op == event->inst->op &&
            other->inst->kind == event->inst->kind && mask_has(other->mask, absent) &&
            (other->mask->words[warp] & event->mask->words[warp]) == 0)
            return true;
    }
    return false;
}

static bool has_effect(const BasicBlock *bb)
{
    const IrFunction *function = bb->program->function;
    for (const IrInst *inst = &function->insts.items[function->blocks.items[bb->id].first];
         inst < bb->end; inst++)
        if ((ir_is_access(inst) && !ir_is_pure(inst) && inst->loc && inst->loc->at.line > 0) ||
            (inst->op >= IR_SHUFFLE && inst->op <= IR_BARRIER))
            return true;
    return false;
}

/* Lanes that have exited are not waited for. These show that they have not, by joining the others
 * for some work. */
static bool rejoins(const BlockCheck *check, Touch present, uint32_t absent)
{
    for (uint32_t i = present.event; i < check->event_count; i++) {
        const Event *visit = &check->events[i];
        if (visit->kind == EVENT_VISIT && mask_has(visit->mask, absent) &&
            (mask_has(visit->mask, present.thread) || visit->bb->before_barrier) &&
            visit->decider != DECIDED_BY_THREAD_DATA && has_effect(visit->bb))
            return true;
    }
    return false;
}

static void report_mask(BlockCheck *check, HazardKind kind, Touch touch, uint32_t named,
                        uint32_t lane)
{
    const Event *event = &check->events[touch.event];
    Hazard hazard = check_witness(check, kind, touch);
    hazard.found = named;
    hazard.limit = lane;
    hazard.address_is_assumed = event->assumed_mask;
    check_report(check, hazard, event->assumed_operands || event->assumed_path);
}

/* Says whether the event needed a closer look. */
static bool check_mask(BlockCheck *check, uint32_t index)
{
    const Event *event = &check->events[index];
    const ThreadNumbers *masks = &event->operands[0];
    const Mask *all = check->recording->pool->all;
    if (!masks->lanes || (has_full_mask(event) && mask_split_warps(all, event->mask) == 0))
        return false;
    Touch caller = {index, MAX_THREADS};
    uint32_t absent = 0;
    EACH_THREAD (thread, event->mask) {
        uint32_t named = (uint32_t)numbers_at(masks, thread), warp = thread / WARP_LANES;
        /* Under a thread's own data, those outside the mask may be the ones that stay away. */
        if (!(named >> (thread % WARP_LANES) & 1) && event->decider != DECIDED_BY_THREAD_DATA) {
            report_mask(check, HAZARD_MASK_OMITS_CALLER, (Touch){index, thread}, named,
                        thread % WARP_LANES);
            return true;
        }
        uint32_t missing = named & all->words[warp] & ~event->mask->words[warp];
        if (missing && caller.thread == MAX_THREADS) {
            caller.thread = thread;
            absent = (warp * WARP_LANES) + first_lane(missing);
        }
    }
    if (caller.thread == MAX_THREADS)
        return false;
    if (!collectives_pair_elsewhere(check, index, absent) && rejoins(check, caller, absent))
        report_mask(check, HAZARD_MASK_NAMES_ABSENT, caller,
                    (uint32_t)numbers_at(masks, caller.thread), absent % WARP_LANES);
    return true;
}

/* Whether the threads have more to do once the sides of the branch have met again. */
static bool work_follows(const BasicBlock *branch)
{
    const Program *program = branch->program;
    IrId meeting = program->flow->post_dominator[branch->id];
    for (IrId block = meeting; block < program->function->blocks.count; block++)
        if (flow_dominates(program->flow, meeting, block) &&
            has_effect(&program->basic_blocks[block]))
            return true;
    return meeting != IR_NONE && program->basic_blocks[meeting].before_barrier;
}

/* The branch on each thread's own data that decides whether it comes to the event, or NULL. One
 * after which the others have work to do is preferred. */
static const BasicBlock *find_deciding_branch(BlockCheck *check, const Event *event)
{
    const Program *program = event->bb->program;
    const Dependence *dependence = check_dependence(check, event->bb);
    const BasicBlock *found = NULL;
    for (IrId block = 0; block < program->function->blocks.count; block++) {
        const BasicBlock *branch = &program->basic_blocks[block];
        if (branch->end->op != IR_BRANCH ||
            !(dependence->values[branch->end->operands[0]] & DEPENDS_ON_THREAD_DATA))
            continue;
        IrIds region = dependence_region(check->arena, program->function, program->flow, block);
        for (size_t i = 0; i < region.count; i++)
            if (region.items[i] == event->bb->id && (!found || !work_follows(found)))
                found = branch;
    }
    return found;
}

/* For a block's barrier, or an exchange with a full mask. */
static void check_under_data(BlockCheck *check, uint32_t index)
{
    const Event *event = &check->events[index];
    bool exchanges = event->kind == EVENT_EXCHANGE;
    unsigned depends = check_dependence(check, event->bb)->blocks[event->bb->id];
    if (!(depends & DEPENDS_ON_THREAD_DATA) || (exchanges && depends & DEPENDS_ON_SHUFFLE))
        return;
    const BasicBlock *branch = find_deciding_branch(check, event);
    if (!branch || (exchanges && !work_follows(branch)))
        return;
    HazardKind kind = work_follows(branch) ? HAZARD_BARRIER_UNDER_DATA : HAZARD_EXIT_UNDER_DATA;
    Hazard hazard = check_witness(check, exchanges ? HAZARD_MASK_UNDER_DATA : kind,
                                  (Touch){index, mask_first(event->mask)});
    hazard.cause = ir_user_loc(branch->end);
    check_report(check, hazard, false);
}

static bool needs_everyone(const Event *event)
{
    if (event->kind == EVENT_EXCHANGE)
        return has_full_mask(event);
    return event->kind == EVENT_SYNC && event->inst->op == IR_BARRIER &&
           event->inst->kind == BARRIER_BLOCK && !(event->inst->flags & IR_FLAG_INLINE_PTX);
}

void collectives_check(BlockCheck *check)
{
    IntMap seen = {0};
    for (uint32_t i = 0; i < check->event_count; i++) {
        const Event *event = &check->events[i];
        bool under_data = event->decider == DECIDED_BY_THREAD_DATA && needs_everyone(event);
        if (!under_data && !has_lane_mask(event))
            continue;
        uint64_t *looked = intmap_slot(check->arena, &seen, (uintptr_t)event->inst);
        if (*looked == event->mask->id)
            continue;
        if (under_data)
            check_under_data(check, i);
        if ((has_lane_mask(event) && check_mask(check, i)) || under_data)
            *looked = event->mask->id;
    }
}
