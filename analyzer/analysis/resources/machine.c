/* Which machine instructions does a function become, and which are scheduled together?
 *
 * Each instruction that is neither free nor folded is one step. Division, library functions and
 * calls stay single steps that carry the registers of their expansion. ptxas predicates short
 * conditional code, so such blocks join the region around them. */
#include "analysis/resources/machine.h"

#include "analysis/resources/liveness.h"

enum {
    MOST_PREDICATED_STEPS = 12,
    /* The calling convention lets a function outside the module overwrite this many. */
    OUTSIDE_CALL_WORDS = 18,
    MOST_LOOSE_WORDS = 6,
    /* Under pressure, the reduction of a large angle does with this much of what it takes alone. */
    REDUCTION_PERCENT = 70,
    ALU_CYCLES = 5,
    DOUBLE_CYCLES = 10,
    SPECIAL_CYCLES = 20,
    ON_CHIP_CYCLES = 28,
    OFF_CHIP_CYCLES = 200,
};

typedef struct {
    Arena *arena;
    const Selection *selection;
    const uint16_t *callee_words, *chosen_words;
    uint32_t *block_steps; /* by block: its first step; one more entry ends the last */
    MachineFunction machine;
} Lowering;

static void add_input(Lowering *lowering, MachineInst *step, IrId value)
{
    const Operand *operand = &lowering->machine.operands[value];
    for (size_t i = 0; i < operand->parts.count; i++)
        add_input(lowering, step, operand->parts.items[i]);
    for (size_t i = 0; i < step->inputs.count; i++)
        if (step->inputs.items[i] == value)
            return;
    if (operand->words)
        VEC_PUSH(lowering->arena, &step->inputs, value);
}

static void expand(MachineInst *step, uint16_t words, uint16_t instructions, bool branches)
{
    step->scratch_words = words;
    step->issue_cycles = instructions;
    step->latency_cycles = (uint16_t)(instructions * ALU_CYCLES / 2);
    step->order = branches ? ORDER_ABSOLUTE : ORDER_NONE;
}

static void describe_routine(const Routine *routine, MachineInst *step)
{
    const InlinedCode *code = &routine->code;
    if (code->registers > 0)
        expand(step,
               (uint16_t)(code->registers * (code->frame_bytes ? REDUCTION_PERCENT : 100) / 100),
               code->instructions, code->branches);
    else
        step->latency_cycles = SPECIAL_CYCLES;
}

/* Nothing in the kernel can overwrite what it reads. */
static bool reads_fixed_memory(const IrFunction *function, const IrInst *inst)
{
    if ((inst->flags & IR_FLAG_READ_ONLY) || inst->space == SPACE_CONSTANT ||
        inst->space == SPACE_PARAM)
        return true;
    IrId origin =
        inst->space == SPACE_GLOBAL ? ir_pointer_origin(function, inst->operands[0]) : IR_NONE;
    if (origin == IR_NONE || function->insts.items[origin].op != IR_PARAM)
        return false;
    const IrParam *param = &function->params.items[function->insts.items[origin].index];
    return param->restricted && param->read_only;
}

static void describe_access(const IrFunction *function, const IrInst *inst, MachineInst *step)
{
    bool off_chip =
        inst->space != SPACE_SHARED && inst->space != SPACE_CONSTANT && inst->space != SPACE_PARAM;
    step->latency_cycles = off_chip ? OFF_CHIP_CYCLES : ON_CHIP_CYCLES;
    step->issue_cycles = 2;
    if ((inst->op != IR_LOAD && inst->op != IR_TILE_LOAD) || (inst->flags & IR_FLAG_VOLATILE))
        step->order = ORDER_WRITE;
    else if (!reads_fixed_memory(function, inst))
        step->order = ORDER_READ;
}

static void describe(const Lowering *lowering, const IrInst *inst, MachineInst *step)
{
    step->latency_cycles = inst->type == TYPE_F64 ? DOUBLE_CYCLES : ALU_CYCLES;
    step->issue_cycles = 1;
    const Routine *routine = lowering->selection->of[step->inst].routine;
    if (routine)
        describe_routine(routine, step);
    switch (inst->op) {
    case IR_LOAD:
    case IR_STORE:
    case IR_ATOMIC:
    case IR_COPY_ASYNC:
    case IR_TILE_LOAD:
    case IR_TILE_STORE:
        describe_access(lowering->machine.function, inst, step);
        break;
    case IR_TEXTURE:
        step->latency_cycles = OFF_CHIP_CYCLES;
        step->order = inst->result_count ? ORDER_NONE : ORDER_MEMORY;
        break;
    case IR_MMA:
        step->latency_cycles = ON_CHIP_CYCLES;
        step->issue_cycles = 8;
        break;
    case IR_SPECIAL:
    case IR_SHUFFLE:
    case IR_WARP_REDUCE:
        step->latency_cycles = ON_CHIP_CYCLES;
        break;
    case IR_BULK_COPY:
    case IR_BULK_FILL:
        expand(step, 8, 20, true);
        break;
    case IR_BARRIER:
    case IR_MBARRIER:
    case IR_ASYNC_COMMIT:
    case IR_ASYNC_WAIT:
    case IR_FENCE:
    case IR_TMA:
    case IR_SET_REGISTERS:
    case IR_OPAQUE:
        step->order = ORDER_MEMORY;
        break;
    case IR_CALL:
        expand(step,
               inst->index == IR_NONE ? OUTSIDE_CALL_WORDS : lowering->callee_words[inst->index],
               20, true);
        break;
    default:
        break;
    }
}

/* The words of a free value; 0 for a zero, which has a register of its own. */
static uint16_t free_words(const MachineFunction *machine, IrId value)
{
    const IrInst *inst = &machine->function->insts.items[value];
    if (machine->operands[value].home != HOME_FREE || inst->op == IR_UNDEF ||
        (inst->op == IR_CONST && inst->imm == 0))
        return 0;
    return ir_type_bits(inst->type) == 64 ? 2 : 1;
}

/* An arithmetic instruction takes one immediate or constant-bank operand, and a memory instruction
 * takes none but a short address. */
static uint16_t count_loose_words(const MachineFunction *machine, const IrInst *inst)
{
    bool is_memory = ir_is_access(inst) || inst->op == IR_TEXTURE;
    bool short_address = is_memory && inst->space != SPACE_GLOBAL && inst->space != SPACE_GENERIC;
    unsigned total = 0, widest = 0;
    if (inst->op == IR_PHI || inst->op == IR_SWITCH ||
        (inst->op >= IR_SHUFFLE && inst->op < IR_FENCE))
        return 0;
    for (uint32_t i = short_address || inst->op == IR_TEXTURE; i < inst->operand_count; i++) {
        const IrInst *operand = &machine->function->insts.items[inst->operands[i]];
        bool fused = (operand->op == IR_FMUL || operand->op == IR_MUL) &&
                     machine->operands[inst->operands[i]].home == HOME_FOLDED;
        for (uint32_t k = 0; k < (fused ? 2 : 1); k++) {
            uint16_t words = free_words(machine, fused ? operand->operands[k] : inst->operands[i]);
            total += words;
            widest = words > widest ? words : widest;
        }
    }
    total -= is_memory ? 0 : widest;
    return (uint16_t)(total < MOST_LOOSE_WORDS ? total : MOST_LOOSE_WORDS);
}

static void add_step(Lowering *lowering, IrId id)
{
    const IrFunction *function = lowering->machine.function;
    const IrInst *inst = &function->insts.items[id];
    if (lowering->machine.operands[id].home >= HOME_COUNT || inst->op == IR_RESULT ||
        inst->op == IR_JUMP)
        return;
    MachineInst step = {.inst = id, .first_result = id, .end_result = id + 1};
    while (step.end_result < function->insts.count &&
           function->insts.items[step.end_result].op == IR_RESULT)
        step.end_result++;
    for (uint32_t i = 0; i < inst->operand_count; i++)
        add_input(lowering, &step, inst->operands[i]);
    describe(lowering, inst, &step);
    if (lowering->chosen_words)
        step.scratch_words += lowering->chosen_words[id];
    step.loose_words = step.scratch_words ? 0 : count_loose_words(&lowering->machine, inst);
    VEC_PUSH(lowering->arena, &lowering->machine.steps, step);
}

/* The leaves that take a register are computed in the entry block. */
static void add_steps(Lowering *lowering)
{
    const IrFunction *function = lowering->machine.function;
    IrId id = 0;
    for (IrId block = 0; block < function->blocks.count; block++) {
        for (; id < function->blocks.items[block].end; id++)
            add_step(lowering, id);
        lowering->block_steps[block + 1] = (uint32_t)lowering->machine.steps.count;
    }
}

static bool is_entered_only_from(const Lowering *lowering, IrId block, IrId first)
{
    const IrIds *predecessors = &lowering->machine.function->blocks.items[block].predecessors;
    for (size_t i = 0; i < predecessors->count; i++)
        if (predecessors->items[i] < first || predecessors->items[i] >= block)
            return false;
    return lowering->machine.flow->loop[block] == lowering->machine.flow->loop[first];
}

/* The block where the paths from `block` meet again, if all between can be predicated. */
static IrId predicated_until(const Lowering *lowering, IrId block)
{
    IrId meeting = lowering->machine.flow->post_dominator[block];
    if (meeting == IR_NONE || meeting <= block)
        return IR_NONE;
    uint32_t first = lowering->block_steps[block + 1];
    if (lowering->block_steps[meeting] - first > MOST_PREDICATED_STEPS)
        return IR_NONE;
    for (uint32_t i = first;
         i < lowering->block_steps[meeting] && i < lowering->machine.steps.count; i++)
        if (lowering->machine.steps.items[i].order >= ORDER_MEMORY)
            return IR_NONE;
    for (IrId inner = block + 1; inner <= meeting; inner++)
        if (!is_entered_only_from(lowering, inner, block))
            return IR_NONE;
    return meeting;
}

static void add_regions(Lowering *lowering, const Uniformity *uniformity)
{
    for (IrId first = 0; first < lowering->machine.function->blocks.count;) {
        IrId last = first;
        for (IrId next = first; next != IR_NONE; next = predicated_until(lowering, last))
            last = next;
        IrId loop = lowering->machine.flow->loop[first];
        SchedulingRegion region = {
            first,
            last + 1,
            lowering->block_steps[first],
            lowering->block_steps[last + 1],
            loop == IR_NONE ? 0 : lowering->machine.flow->loops.items[loop].depth,
            uniformity->diverged[first]};
        while (region.first_step < lowering->block_steps[first + 1] &&
               lowering->machine.function->insts
                       .items[lowering->machine.steps.items[region.first_step].inst]
                       .op == IR_PHI)
            region.first_step++;
        VEC_PUSH(lowering->arena, &lowering->machine.regions, region);
        first = last + 1;
    }
}

MachineFunction machine_lower(Arena *arena, const Selection *selection,
                              const uint16_t *callee_words, const uint16_t *chosen_words)
{
    const IrFunction *function = selection->function;
    Uniformity uniformity = uniformity_compute(arena, function, selection->flow);
    Lowering lowering = {arena,
                         selection,
                         callee_words,
                         chosen_words,
                         ARENA_ARRAY(arena, uint32_t, function->blocks.count + 1),
                         (MachineFunction){function, selection->flow, selection->of,
                                           operands_compute(arena, selection, &uniformity)}};
    add_steps(&lowering);
    add_regions(&lowering, &uniformity);
    liveness_fill(arena, &lowering.machine);
    return lowering.machine;
}
