/* Does a value that is not defined matter?
 *
 * Such values come from shared memory that nobody has written, and from a shuffle's inactive lanes.
 * Reductions make both all the time, in lanes
 * whose results are thrown away. So each thread's value is followed through the kernel's
 * instructions, and counts only once it is stored to global memory. Where unknown data could drop
 * it, or it enters a call, a local array or a tensor-core product, it is lost: this errs by missing
 * some. */
#include "analysis/hazards/check.h"
#include "analysis/hazards/clock.h"

enum { THREAD_BITS = 10, MOST_WORK = 4 << 20 };

/* For each thread, the Touch that its value comes from, in one word; 0 where the value is defined.
 * NULL stands for a value that is defined in all threads. */
typedef const uint32_t *Origins;

typedef struct {
    BlockCheck *check;
    const IrFunction *kernel;
    Origins *values;           /* by instruction */
    const Event **came_from;   /* by thread: its last visit */
    IntMap memory;             /* the origins in shared memory, by address */
    const Event *visit, *next; /* the running one, and the next event within it */
    size_t work;
} UndefinedTracker;

static uint32_t origin_at(const UndefinedTracker *tracker, const Event *event, uint32_t thread)
{
    return (uint32_t)(event - tracker->check->events + 1) << THREAD_BITS | thread;
}

/* Sets one thread's origin, in a value that is made if need be. */
static void set_origin(UndefinedTracker *tracker, uint32_t **origins, uint32_t thread,
                       uint32_t origin)
{
    if (origin && !*origins)
        *origins = ARENA_ARRAY(tracker->check->arena, uint32_t, tracker->check->threads);
    if (*origins)
        (*origins)[thread] = origin;
}

static uint32_t get_origin(Origins origins, uint32_t thread)
{
    return origins ? origins[thread] : 0;
}

/* The instruction's event in the running visit, or NULL. */
static const Event *find_event(UndefinedTracker *tracker, const IrInst *inst)
{
    const Event *end = tracker->check->events + tracker->check->event_count;
    for (const Event *event = tracker->next; event < end; event++) {
        if (event->bb->program != tracker->visit->bb->program)
            continue;
        if (event->kind == EVENT_VISIT || event->kind == EVENT_GAP || event->inst > inst)
            break;
        tracker->next = event;
        if (event->inst == inst)
            return event;
    }
    return NULL;
}

static uint64_t address_of(const Event *event, uint32_t thread, uint32_t done)
{
    return (uint64_t)(event->access.region->start + done) +
           (uint64_t)numbers_at(&event->access.offsets, thread);
}

static Origins load(UndefinedTracker *tracker, const IrInst *inst, uint32_t piece)
{
    const BlockCheck *check = tracker->check;
    const Event *event =
        check->unwritten || tracker->memory.count ? find_event(tracker, inst) : NULL;
    if (!event || !event->access.offsets.lanes || event->decider == DECIDED_BY_THREAD_DATA)
        return NULL;
    const Unwritten *unwritten = check->unwritten ? check->unwritten[event - check->events] : NULL;
    if (!unwritten && tracker->memory.count == 0)
        return NULL;
    uint32_t *origins = NULL;
    tracker->work += 4 * (size_t)event->mask->threads;
    EACH_THREAD (thread, event->mask) {
        const uint64_t *stored = intmap_find(
            &tracker->memory, address_of(event, thread, piece * inst->bytes / inst->result_count));
        bool fresh = unwritten && piece < MOST_PIECES &&
                     unwritten->words[piece][thread / WARP_LANES] >> (thread % WARP_LANES) & 1;
        if (fresh || stored)
            set_origin(tracker, &origins, thread,
                       fresh ? origin_at(tracker, event, thread) : (uint32_t)*stored);
    }
    return origins;
}

/* The lane that a shuffle reads is not there to give a value. */
static bool reads_inactive(const BlockCheck *check, const Event *event, uint32_t thread,
                           uint32_t source)
{
    if (source >= check->threads)
        return true;
    if (!mask_has(event->mask, source))
        return !collectives_pair_elsewhere(check, (uint32_t)(event - check->events), source);
    return event->operands[0].lanes &&
           !(numbers_at(&event->operands[0], thread) >> (source % WARP_LANES) & 1);
}

static uint32_t source_of(const Event *event, uint32_t thread)
{
    return (thread & ~(WARP_LANES - 1U)) +
           (uint32_t)(numbers_at(&event->operands[1], thread) & (WARP_LANES - 1));
}

static bool may_read_inactive(const BlockCheck *check, const Event *event)
{
    const ThreadNumbers *masks = &event->operands[0];
    return event->kind == EVENT_EXCHANGE && event->operands[1].lanes &&
           event->decider != DECIDED_BY_THREAD_DATA &&
           (event->mask->threads != event->mask->warps * WARP_LANES ||
            (masks->lanes && (masks->lanes != check->recording->pool->zero ||
                              (uint32_t)masks->base != UINT32_MAX)));
}

static Origins shuffle(UndefinedTracker *tracker, const IrInst *inst)
{
    const Event *event = find_event(tracker, inst);
    Origins given = tracker->values[inst->operands[0]];
    bool suspect = event && may_read_inactive(tracker->check, event);
    if (!event || !event->operands[1].lanes || (!given && !suspect))
        return NULL;
    uint32_t *origins = NULL;
    tracker->work += event->mask->threads;
    EACH_THREAD (thread, event->mask) {
        uint32_t source = source_of(event, thread);
        if (suspect && reads_inactive(tracker->check, event, thread, source))
            set_origin(tracker, &origins, thread, origin_at(tracker, event, thread));
        else if (source < tracker->check->threads)
            set_origin(tracker, &origins, thread, get_origin(given, source));
    }
    return origins;
}

/* In the threads in which either is undefined, or with `both`, in which both are. */
static Origins combine(UndefinedTracker *tracker, Origins a, Origins b, bool both)
{
    if (!a || !b || a == b)
        return both && a != b ? NULL : (a ? a : b);
    uint32_t *origins = NULL;
    tracker->work += tracker->check->threads;
    for (uint32_t thread = 0; thread < tracker->check->threads; thread++)
        if (!both || (a[thread] && b[thread]))
            set_origin(tracker, &origins, thread, a[thread] ? a[thread] : b[thread]);
    return origins;
}

static Origins choose(UndefinedTracker *tracker, const IrInst *inst)
{
    Origins condition = tracker->values[inst->operands[0]];
    Origins a = tracker->values[inst->operands[1]], b = tracker->values[inst->operands[2]];
    const Event *event = a != b ? find_event(tracker, inst) : NULL;
    if (!event)
        return combine(tracker, condition, combine(tracker, a, b, true), false);
    uint32_t *origins = NULL;
    tracker->work += event->mask->threads;
    EACH_THREAD (thread, event->mask)
        set_origin(tracker, &origins, thread,
                   get_origin(mask_has(event->chosen, thread) ? a : b, thread));
    return origins;
}

static Origins compute(UndefinedTracker *tracker, const IrInst *inst)
{
    const IrInst *insts = tracker->kernel->insts.items;
    const IrInst *maker = inst->op == IR_RESULT ? &insts[inst->operands[0]] : inst;
    if (maker->op == IR_LOAD || maker->op == IR_ATOMIC)
        return inst->result_count == 1 ? load(tracker, maker, inst == maker ? 0 : inst->index)
                                       : NULL;
    if (maker->op == IR_SHUFFLE)
        return inst->result_count == 1 && (inst == maker || inst->index == 0)
                   ? shuffle(tracker, maker)
                   : NULL;
    if (inst->op == IR_SELECT)
        return choose(tracker, inst);
    /* A piece of a packed value may be all that is used, and a mask or a factor may be zero. */
    if (inst->op >= IR_PACK && inst->op != IR_RESULT)
        return inst->op == IR_UNPACK ? tracker->values[inst->operands[0]] : NULL;
    bool may_drop = (inst->op == IR_AND || inst->op == IR_MUL || inst->type == TYPE_I1) &&
                    inst->op != IR_ICMP && inst->op != IR_FCMP && inst->operand_count == 2 &&
                    !ir_is_leaf(&insts[inst->operands[1]]);
    Origins origins = inst->operand_count ? tracker->values[inst->operands[0]] : NULL;
    for (uint32_t i = 1; i < inst->operand_count; i++)
        origins = combine(tracker, origins, tracker->values[inst->operands[i]], may_drop);
    return origins;
}

static void report(UndefinedTracker *tracker, uint32_t origin, const IrInst *store)
{
    BlockCheck *check = tracker->check;
    Touch touch = {(origin >> THREAD_BITS) - 1, origin & (MAX_THREADS - 1)};
    const Event *event = &check->events[touch.event];
    bool loads = event->kind == EVENT_ACCESS;
    Hazard hazard =
        check_witness(check, loads ? HAZARD_UNINITIALIZED : HAZARD_INACTIVE_SOURCE, touch);
    hazard.cause = ir_user_loc(store);
    if (loads) {
        uint32_t piece = 0;
        while (!(check->unwritten[touch.event]->words[piece][touch.thread / WARP_LANES] >>
                     (touch.thread % WARP_LANES) &
                 1))
            piece++;
        check_add_element(check, &hazard, touch.event,
                          numbers_at(&event->access.offsets, touch.thread) +
                              (piece * event->access.bytes / event->inst->result_count));
    } else {
        hazard.limit = source_of(event, touch.thread) % WARP_LANES;
        hazard.address_is_assumed = event->assumed_mask;
    }
    bool assumed = check->recording->assumed;
    for (const Event *earlier = check->events; earlier <= tracker->visit; earlier++)
        assumed |= earlier->assumed_path || earlier->assumed_operands;
    check_report(check, hazard, assumed);
}

static void store(UndefinedTracker *tracker, const IrInst *inst)
{
    const Event *event = inst->space == SPACE_GLOBAL ? NULL : find_event(tracker, inst);
    bool certain =
        tracker->visit->decider != DECIDED_BY_THREAD_DATA && !(inst->flags & IR_FLAG_GUARDED);
    if (event && (inst->op != IR_STORE || !event->access.offsets.lanes) &&
        event->access.kind != ACCESS_ATOMIC) {
        tracker->memory = (IntMap){0};
        return;
    }
    uint32_t done = 0;
    for (uint32_t i = 1; i < inst->operand_count && inst->op <= IR_ATOMIC; i++) {
        Origins origins = certain ? tracker->values[inst->operands[i]] : NULL;
        if (origins && inst->space == SPACE_GLOBAL) {
            EACH_THREAD (thread, tracker->visit->mask) {
                if (origins[thread]) {
                    report(tracker, origins[thread], inst);
                    tracker->work = MOST_WORK;
                    return;
                }
            }
        }
        if (event && inst->op == IR_STORE && done < inst->bytes &&
            (origins || tracker->memory.count)) {
            tracker->work += 4 * (size_t)event->mask->threads;
            EACH_THREAD (thread, event->mask)
                *intmap_slot(tracker->check->arena, &tracker->memory,
                             address_of(event, thread, done)) = get_origin(origins, thread);
        }
        done += ir_type_bits(tracker->kernel->insts.items[inst->operands[i]].type) / 8;
    }
}

/* The operand that a thread brings, or IR_NONE if unknown data chose its way. */
static IrId incoming(const UndefinedTracker *tracker, const IrInst *phi, uint32_t thread)
{
    const Event *from = tracker->came_from[thread];
    const IrIds *before = &tracker->kernel->blocks.items[phi->block].predecessors;
    for (size_t i = 0; from && from->decider <= tracker->visit->decider &&
                       from->decider != DECIDED_BY_THREAD_DATA && i < before->count;
         i++)
        if (before->items[i] == from->bb->id)
            return phi->operands[i];
    return IR_NONE;
}

static Origins merge(UndefinedTracker *tracker, const IrInst *phi)
{
    Origins old = tracker->values[phi - tracker->kernel->insts.items];
    bool any = old != NULL;
    for (uint32_t i = 0; i < phi->operand_count; i++)
        any |= tracker->values[phi->operands[i]] != NULL;
    uint32_t *origins = NULL;
    tracker->work += any ? tracker->check->threads : 0;
    for (uint32_t thread = 0; any && thread < tracker->check->threads; thread++) {
        IrId from = mask_has(tracker->visit->mask, thread)
                        ? incoming(tracker, phi, thread)
                        : (IrId)(phi - tracker->kernel->insts.items);
        set_origin(tracker, &origins, thread,
                   from == IR_NONE ? 0 : get_origin(tracker->values[from], thread));
    }
    return origins;
}

static void run_visit(UndefinedTracker *tracker, const Event *visit)
{
    tracker->visit = visit;
    tracker->next = visit + 1;
    const IrInst *insts = tracker->kernel->insts.items;
    const IrBlock *block = &tracker->kernel->blocks.items[visit->bb->id];
    IrId id = block->first;
    VEC(Origins) merged = {0};
    for (; insts[id].op == IR_PHI; id++)
        VEC_PUSH(tracker->check->arena, &merged, merge(tracker, &insts[id]));
    for (size_t i = 0; i < merged.count; i++)
        tracker->values[block->first + i] = merged.items[i];
    for (; id < block->end && tracker->work < MOST_WORK; id++) {
        if (insts[id].result_count > 0)
            tracker->values[id] = compute(tracker, &insts[id]);
        if (ir_is_access(&insts[id]) && insts[id].op != IR_LOAD && insts[id].op != IR_TILE_LOAD)
            store(tracker, &insts[id]);
    }
    tracker->work += visit->mask->threads / 4;
    EACH_THREAD (thread, visit->mask)
        tracker->came_from[thread] = visit;
}

void undefined_check(BlockCheck *check)
{
    bool suspect = check->unwritten != NULL;
    for (uint32_t i = 0; i < check->event_count && !suspect; i++)
        suspect = may_read_inactive(check, &check->events[i]);
    if (!suspect)
        return;
    const IrFunction *kernel = check->subject->kernel;
    UndefinedTracker tracker = {check, kernel,
                                ARENA_ARRAY(check->arena, Origins, kernel->insts.count),
                                ARENA_ARRAY(check->arena, const Event *, check->threads)};
    for (uint32_t i = 0; i < check->event_count && tracker.work < MOST_WORK; i++) {
        const Event *event = &check->events[i];
        bool in_kernel = event->bb->program->function == kernel;
        if (event->kind == EVENT_VISIT && in_kernel)
            run_visit(&tracker, event);
        else if (event->kind == EVENT_GAP || event->kind == EVENT_OPAQUE || !in_kernel)
            tracker.memory = (IntMap){0};
    }
}
