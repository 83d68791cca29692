/* Which values are the same in all lanes of a warp?
 *
 * Everything starts as uniform, and variation spreads from thread indices through operands until
 * nothing changes. A varying branch makes the blocks up to its post-dominator diverged, and the
 * phis there varying. A branch that only lets lanes leave the kernel splits nothing. Errs towards
 * varying. */
#include "analysis/resources/uniformity.h"

static bool starts_varying(const IrFunction *function, const IrInst *inst)
{
    switch (inst->op) {
    case IR_PARAM:
        return !function->is_kernel;
    case IR_SPECIAL:
        return inst->kind <= SPECIAL_THREAD_Z || inst->kind == SPECIAL_LANE ||
               inst->kind == SPECIAL_WARP || inst->kind == SPECIAL_LANES_BELOW;
    case IR_LOAD:
        return inst->space == SPACE_LOCAL;
    case IR_ATOMIC:
    case IR_SHUFFLE:
    case IR_TILE_LOAD:
    case IR_MMA:
    case IR_CALL:
    case IR_OPAQUE:
        return true;
    default:
        return false;
    }
}

static bool lets_lanes_leave(const IrFunction *function, const IrBlock *block)
{
    for (size_t i = 0; i < block->successors.count; i++) {
        const IrBlock *next = &function->blocks.items[block->successors.items[i]];
        IrOp first = function->insts.items[next->first].op;
        if (block->successors.count == 2 && (first == IR_RETURN || first == IR_TRAP))
            return true;
    }
    return false;
}

static void diverge(const IrFunction *function, const IrFlow *flow, IrId branch, Uniformity *result)
{
    IrId meeting = flow->post_dominator[branch];
    IrId end = meeting == IR_NONE ? (IrId)function->blocks.count : meeting;
    for (IrId block = branch + 1; block < end; block++)
        result->diverged[block] = true;
    for (IrId loop = flow->loop[branch];
         loop != IR_NONE && (meeting == IR_NONE || !flow_loop_contains(flow, loop, meeting));
         loop = flow->loops.items[loop].parent)
        for (size_t i = 0; i < flow->loops.items[loop].blocks.count; i++)
            result->diverged[flow->loops.items[loop].blocks.items[i]] = true;
    if (meeting != IR_NONE)
        for (IrId id = function->blocks.items[meeting].first;
             function->insts.items[id].op == IR_PHI; id++)
            result->varies[id] = true;
}

static bool varies_now(const IrFunction *function, const IrInst *inst, const Uniformity *result)
{
    if (inst->op == IR_PHI && result->diverged[inst->block])
        return true;
    for (uint32_t i = 0; i < inst->operand_count; i++)
        if (result->varies[inst->operands[i]])
            return true;
    return starts_varying(function, inst);
}

Uniformity uniformity_compute(Arena *arena, const IrFunction *function, const IrFlow *flow)
{
    Uniformity result = {ARENA_ARRAY(arena, bool, function->insts.count),
                         ARENA_ARRAY(arena, bool, function->blocks.count)};
    for (bool changed = true; changed;) {
        changed = false;
        for (IrId id = 0; id < function->insts.count; id++) {
            const IrInst *inst = &function->insts.items[id];
            if (result.varies[id] || !varies_now(function, inst, &result))
                continue;
            result.varies[id] = changed = true;
            if ((inst->op == IR_BRANCH || inst->op == IR_SWITCH) &&
                !lets_lanes_leave(function, &function->blocks.items[inst->block]))
                diverge(function, flow, inst->block, &result);
        }
    }
    return result;
}
