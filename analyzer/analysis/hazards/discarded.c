/* Is a loaded value thrown away?
 *
 * Two shapes are known. A pipelined loop loads ahead once more than it needs, which shows when the
 * value is followed along the recorded path. And LLVM makes every thread load what only one would
 * in `leads && count < n`. In doubt, the value is used. */
#include <string.h>

#include "analysis/hazards/check.h"

/* What arithmetic makes of the load before a loop goes round again. */
static const bool *derived_from(Arena *arena, const IrFunction *function, IrId load)
{
    bool *derived = ARENA_ARRAY(arena, bool, function->insts.count);
    derived[load] = true;
    for (IrId id = load + 1; id < function->insts.count; id++) {
        const IrInst *inst = &function->insts.items[id];
        for (uint32_t i = 0; i < inst->operand_count && inst->op <= IR_RESULT; i++)
            derived[id] |= derived[inst->operands[i]];
    }
    return derived;
}

/* The values that hold something of a load, along the path that the block took after it. */
typedef struct {
    const IrFunction *function;
    bool *holds;
    bool
        is_partial; /* only some of the load's threads run this block, and the others keep theirs */
    uint32_t *visited; /* for each block, the event of its last visit */
} LoadTrail;

/* Lanes may have come by several edges, so every one counts that was passed since the last visit.
 */
static bool phi_holds(const LoadTrail *trail, const IrInst *phi)
{
    const IrIds *before = &trail->function->blocks.items[phi->block].predecessors;
    for (uint32_t i = 0; i < phi->operand_count; i++)
        if (trail->holds[phi->operands[i]] && trail->visited[before->items[i]] > 0 &&
            trail->visited[before->items[i]] >= trail->visited[phi->block])
            return true;
    return false;
}

/* Runs a block from this instruction on. False if anything but arithmetic takes the value. */
static bool passes_unused(LoadTrail *trail, IrId from)
{
    const IrInst *insts = trail->function->insts.items;
    for (IrId id = from; id < trail->function->blocks.items[insts[from].block].end; id++) {
        bool holds = false;
        for (uint32_t i = 0; i < insts[id].operand_count; i++)
            holds |= trail->holds[insts[id].operands[i]];
        if (holds && insts[id].op > IR_RESULT)
            return false;
        trail->holds[id] = holds || (trail->is_partial && trail->holds[id]);
    }
    return true;
}

static bool visit_unused(Arena *scratch, LoadTrail *trail, IrId block, uint32_t event)
{
    const IrInst *insts = trail->function->insts.items;
    IrId first = trail->function->blocks.items[block].first, body = first;
    while (insts[body].op == IR_PHI)
        body++;
    bool *phis = ARENA_ARRAY(scratch, bool, body - first + 1);
    for (IrId id = first; id < body; id++)
        phis[id - first] = phi_holds(trail, &insts[id]) || (trail->is_partial && trail->holds[id]);
    memcpy(&trail->holds[first], phis, body - first);
    trail->visited[block] = event;
    return passes_unused(trail, body);
}

/* Another block of the grid may take any way from here. Going round a loop is left to the record.
 */
static bool is_unused_ahead(Arena *scratch, const LoadTrail *so_far, IrId from, uint32_t event)
{
    const IrFunction *function = so_far->function;
    LoadTrail trail = {function,
                       arena_copy(scratch, so_far->holds, function->insts.count, sizeof(bool)),
                       .visited = ARENA_ARRAY(scratch, uint32_t, function->blocks.count)};
    trail.visited[from] = event + 1;
    for (IrId block = from + 1; block < function->blocks.count; block++) {
        const IrIds *before = &function->blocks.items[block].predecessors;
        bool is_reached = false;
        for (size_t i = 0; i < before->count; i++)
            is_reached |= trail.visited[before->items[i]] > 0;
        if (is_reached && !visit_unused(scratch, &trail, block, event + 1))
            return false;
    }
    return true;
}

/* Up to the later of the two racing events, the recorded path is the one that has the race. */
static bool is_never_used(Arena *scratch, const BlockCheck *check, uint32_t index, uint32_t raced)
{
    const Event *load = &check->events[index];
    const IrFunction *function = load->bb->program->function;
    const IrFlow *flow = load->bb->program->flow;
    LoadTrail trail = {function, ARENA_ARRAY(scratch, bool, function->insts.count),
                       .visited = ARENA_ARRAY(scratch, uint32_t, function->blocks.count)};
    IrId id = (IrId)(load->inst - function->insts.items);
    trail.holds[id] = true;
    trail.visited[load->bb->id] = index;
    bool unused =
        passes_unused(&trail, id + 1) && check->events[raced].bb->program == load->bb->program;
    for (uint32_t later = index; unused && later < check->event_count; later++) {
        const Event *event = &check->events[later];
        if (event->bb->program != load->bb->program)
            continue;
        if (later == raced) {
            unused = is_unused_ahead(scratch, &trail, event->bb->id, later);
        } else if (event->kind == EVENT_VISIT) {
            trail.is_partial =
                mask_without(check->recording->pool, load->mask, event->mask)->threads > 0;
            unused = visit_unused(scratch, &trail, event->bb->id, later);
        } else if (event->kind == EVENT_GAP) {
            unused = !flow_loop_contains(flow, flow->loop[event->inst->block], load->bb->id);
        }
    }
    return unused && !check->recording->stop;
}

/* The event of the `guard && ...` that ends the load's block, if the value is used only where both
 * hold. */
static const Event *find_guard(Arena *scratch, const BlockCheck *check, const Event *load)
{
    const IrFunction *function = load->bb->program->function;
    const IrInst *insts = function->insts.items;
    const IrBlock *block = &function->blocks.items[load->bb->id];
    const IrInst *branch = &insts[block->end - 1];
    const IrInst *both = branch->op == IR_BRANCH ? &insts[branch->operands[0]] : NULL;
    if (!both || both->op != IR_SELECT || insts[both->operands[2]].op != IR_CONST ||
        insts[both->operands[2]].imm != 0)
        return NULL;
    IrId taken = block->successors.items[0];
    const bool *derived = derived_from(scratch, function, (IrId)(load->inst - insts));
    if (derived[both->operands[0]] || function->blocks.items[taken].predecessors.count > 1)
        return NULL;
    for (const IrInst *inst = insts; inst < insts + function->insts.count; inst++) {
        bool is_harmless =
            inst == branch ||
            (inst->block == load->bb->id && inst > load->inst && inst->op <= IR_RESULT) ||
            flow_dominates(load->bb->program->flow, taken, inst->block);
        for (uint32_t i = 0; i < inst->operand_count && !is_harmless; i++)
            if (derived[inst->operands[i]])
                return NULL;
    }
    const Event *end = check->events + check->event_count;
    for (const Event *event = load + 1; event < end && event->kind != EVENT_VISIT; event++)
        if (event->kind == EVENT_SELECT && event->inst == both)
            return event;
    return NULL;
}

typedef struct {
    bool is_known, is_spare;
    const Event *guard;
} LoadUses;

LoadFate discarded_load(BlockCheck *check, uint32_t index, Touch write)
{
    const Event *load = &check->events[index];
    if (load->inst->op != IR_LOAD && load->inst->op != IR_TILE_LOAD)
        return LOAD_USED;
    uint32_t raced = index > write.event ? index : write.event;
    LoadUses *uses = index_object(check->arena, &check->load_uses,
                                  (uint64_t)raced << 32 | (index + 1), sizeof *uses);
    if (!uses->is_known) {
        Arena *scratch = arena_new();
        bool is_spare = load->bb->program->flow->loop[load->bb->id] != IR_NONE &&
                        is_never_used(scratch, check, index, raced);
        *uses = (LoadUses){true, is_spare, find_guard(scratch, check, load)};
        arena_free(scratch);
    }
    if (uses->guard && uses->guard->chosen->threads == 1 &&
        mask_has(uses->guard->chosen, write.thread))
        return LOAD_SPECULATED;
    return uses->is_spare ? LOAD_DISCARDED : LOAD_USED;
}
