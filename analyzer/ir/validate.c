/* The invariants that analyses rely on. */
#include "ir/ir.h"

/* The least number of operands. */
static uint32_t operands_needed(IrOp op)
{
    switch (op) {
    case IR_FUNNEL_LEFT:
    case IR_FUNNEL_RIGHT:
    case IR_FMA:
    case IR_SELECT:
    case IR_COPY_ASYNC:
    case IR_BULK_COPY:
    case IR_BULK_FILL:
    case IR_SHUFFLE:
        return 3;
    case IR_PTR_ADD:
    case IR_ICMP:
    case IR_FADD:
    case IR_FSUB:
    case IR_FMUL:
    case IR_FDIV:
    case IR_FMIN:
    case IR_FMAX:
    case IR_FCMP:
    case IR_STORE:
        return 2;
    case IR_MATH:
    case IR_MMA:
    case IR_TEXTURE:
        return 0;
    case IR_BRANCH:
    case IR_SWITCH:
        return 1;
    default:
        if (op >= IR_ADD && op <= IR_SMAX)
            return 2;
        return op >= IR_ABS && op <= IR_TILE_STORE;
    }
}

/* NULL if all is well. */
static const char *check_operands(const IrFunction *function, IrId id)
{
    const IrInst *inst = &function->insts.items[id];
    if (inst->operand_count < operands_needed(inst->op))
        return "too few operands";
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        IrId operand = inst->operands[i];
        if (operand >= function->insts.count || (operand >= id && inst->op != IR_PHI))
            return "an operand is not defined before it";
        uint16_t results = function->insts.items[operand].result_count;
        if (inst->op == IR_RESULT ? inst->index >= results : results != 1)
            return "an operand has the wrong number of results";
    }
    return NULL;
}

static const char *check_inst(const IrModule *module, const IrFunction *function, IrId id)
{
    const IrInst *inst = &function->insts.items[id];
    if (inst->op == IR_PARAM && inst->index >= function->params.count)
        return "no such parameter";
    if (inst->op == IR_ADDRESS && inst->index >= module->variables.count)
        return "no such variable";
    if (ir_is_leaf(inst))
        return id < function->blocks.items[0].first ? NULL : "a leaf inside a block";
    if (inst->block >= function->blocks.count)
        return "in no block";

    const IrBlock *block = &function->blocks.items[inst->block];
    if (id < block->first || id >= block->end)
        return "outside its block";
    if ((inst->op >= IR_JUMP) != (id + 1 == block->end))
        return "a block must end in exactly one terminator";
    if (inst->op == IR_PHI && inst->operand_count != block->predecessors.count)
        return "a phi needs one operand for each predecessor";
    if (inst->op == IR_PHI && id > block->first && inst[-1].op != IR_PHI)
        return "a phi after another instruction";
    if (inst->op == IR_CALL && inst->index != IR_NONE && inst->index >= module->functions.count)
        return "no such function";
    if (inst->op >= IR_TILE_LOAD && inst->op <= IR_MMA && !inst->tile)
        return "no tile";
    return check_operands(function, id);
}

bool ir_validate(const IrModule *module, Error *error)
{
    for (size_t f = 0; f < module->functions.count; f++) {
        const IrFunction *function = &module->functions.items[f];
        if (function->blocks.count == 0)
            return FAIL(error, "%s has no blocks", function->symbol);
        for (IrId id = 0; id < function->insts.count; id++) {
            const char *problem = check_inst(module, function, id);
            if (problem)
                return FAIL(error, "%s, %%%u (%s): %s", function->symbol, id,
                            ir_op_name(function->insts.items[id].op), problem);
        }
    }
    return true;
}
