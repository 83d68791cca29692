/* Faults seen while running. Each has a thread for a witness, and is proven only if no assumed size
 * and no unknown data led there. */
#include "analysis/warps/machine.h"

enum { LONGEST_INDEX_CHAIN = 8 };

static Hazard witnessed(const Machine *machine, HazardKind kind, const IrInst *inst,
                        const Path *path, uint32_t thread)
{
    Hazard hazard = {.kind = kind, .at = ir_user_loc(inst)};
    for (unsigned i = 0; i < 3; i++) {
        hazard.block[i] = machine->block[i];
        hazard.thread[i] = (uint32_t)value_at(&machine->thread[i], thread);
    }
    hazard.proven =
        path_is_certain(path) && !path->assumed && !machine->derailed && !machine->step.axes.stale;
    return hazard;
}

/* Whether the launch surely has this thread, and this address for it. */
static bool is_firm(const Machine *machine, const Value *address, uint32_t thread)
{
    const LaunchSetup *setup = machine->setup;
    return !(address->flags & VALUE_ASSUMED) && !setup->conditional &&
           (thread == 0 || (setup->block_basis == BASIS_EXACT && !setup->block_is_bound));
}

/* The first multiplication or addition behind an index whose result is already too large. */
static const IrInst *find_first_overflow(const Machine *machine, const Overflow *overflow,
                                         uint32_t thread)
{
    const Program *program = machine->frame->program;
    const IrInst *insts = program->function->insts.items;
    const IrInst *cause = overflow->cause;
    if (overflow->insts != insts)
        return cause;
    for (unsigned depth = 0; depth < LONGEST_INDEX_CHAIN; depth++) {
        const IrInst *earlier = NULL;
        for (uint32_t i = 0; i < cause->operand_count; i++) {
            const IrInst *operand = &insts[cause->operands[i]];
            const Value *value = &machine->frame->values[program->registers[cause->operands[i]]];
            if (operand->op < IR_ADD || operand->op > IR_SHL)
                continue;
            /* What a loop's phi holds was computed an iteration ago. */
            if (cause->op == IR_PHI)
                return cause->operands[i] > (IrId)(cause - insts) ? operand : cause;
            if (cause->op <= IR_SHL && (double)value_at(value, thread) > overflow->limit)
                earlier = operand;
        }
        if (!earlier)
            break;
        cause = earlier;
    }
    return cause;
}

static bool check_overflow(Machine *machine, const IrInst *inst, const Value *address,
                           const Path *path)
{
    const Overflow *overflow = address->overflow;
    const Mask *wrapped =
        overflow ? mask_and(&machine->step.pool, overflow->threads, path->mask) : NULL;
    if (!wrapped || wrapped->threads == 0)
        return false;
    uint32_t thread = mask_first(wrapped);
    Hazard hazard = witnessed(machine, HAZARD_INDEX_OVERFLOW, inst, path, thread);
    hazard.cause = ir_user_loc(find_first_overflow(machine, overflow, thread));
    hazard.variable = address->region ? address->region->name : NULL;
    hazard.found = (double)wrapping_sum(overflow->base, overflow->lanes->at[thread], 1);
    hazard.limit = overflow->limit;
    hazard.proven &= is_firm(machine, address, thread);
    log_hazard(machine->arena, &machine->log, hazard);
    return true;
}

/* A wide load may have been widened past the array's end, so only the first byte of the last word
 * that is used has to be there. */
static uint32_t needed_bytes(const IrInst *access, uint32_t bytes)
{
    if (access->op != IR_LOAD)
        return bytes;
    uint32_t needed = 1;
    for (const IrInst *result = access + 1; bytes == access->bytes && result->op == IR_RESULT;
         result++)
        needed = 1 + (result->index * ir_type_bits(result->type) / 8);
    return needed;
}

static void check_bounds(Machine *machine, const IrInst *inst, const Value *address,
                         const Path *path, uint32_t bytes)
{
    Lockstep *step = &machine->step;
    const Region *region = address->region;
    Value offset = *address;
    offset.base = wrapping_sum(offset.base, region->start, -1);
    Range range;
    if (!value_range(step, &offset, &range))
        return;
    const Mask *outside = value_below(step, &offset, 0, 0);
    const Mask *inside =
        value_below(step, &offset, region->bytes - needed_bytes(inst, bytes) + 1, 0);
    outside = mask_or(&step->pool, mask_and(&step->pool, outside, path->mask),
                      mask_without(&step->pool, path->mask, inside));
    if (outside->threads == 0)
        return;

    uint32_t thread = mask_first(outside);
    Hazard hazard = witnessed(machine, HAZARD_OUT_OF_BOUNDS, inst, path, thread);
    int64_t element = region->element_bytes ? region->element_bytes : bytes;
    int64_t reached = value_at(&offset, thread);
    /* A wide access may start inside the array. */
    if (reached >= 0 && reached < region->bytes)
        reached = region->bytes;
    int64_t index =
        (reached - region->entry - (reached < region->entry ? element - 1 : 0)) / element;
    int64_t length = (region->bytes - region->entry) / element;
    hazard.variable = region->name;
    hazard.found = (double)index;
    hazard.limit = (double)length;
    hazard.proven &= is_firm(machine, address, thread);
    log_hazard(machine->arena, &machine->log, hazard);
}

void hazard_check_access(Machine *machine, const IrInst *inst, const Value *address,
                         const Path *path, uint32_t bytes)
{
    if (value_is_data(address) || !path_is_certain(path) ||
        check_overflow(machine, inst, address, path))
        return;
    if (address->region && address->region->bounded && !(address->flags & VALUE_MIXED))
        check_bounds(machine, inst, address, path, bytes);
}

/* Marks the blocks that can follow `from`, without passing through `avoided`. */
static bool *find_followers(Arena *arena, const IrFunction *function, IrIds from, IrId avoided)
{
    bool *reached = ARENA_ARRAY(arena, bool, function->blocks.count);
    IrIds pending = {0};
    for (;;) {
        for (size_t i = 0; i < from.count; i++) {
            if (from.items[i] != avoided && !reached[from.items[i]])
                VEC_PUSH(arena, &pending, from.items[i]);
            reached[from.items[i]] = from.items[i] != avoided;
        }
        if (pending.count == 0)
            return reached;
        from = function->blocks.items[pending.items[--pending.count]].successors;
    }
}

static IrIds loop_exits(Arena *arena, const Program *program, IrId loop)
{
    const IrIds *blocks = &program->flow->loops.items[loop].blocks;
    IrIds targets = {0};
    for (size_t i = 0; i < blocks->count; i++) {
        const IrIds *successors = &program->function->blocks.items[blocks->items[i]].successors;
        for (size_t k = 0; k < successors->count; k++)
            if (!flow_loop_contains(program->flow, loop, successors->items[k]))
                VEC_PUSH(arena, &targets, successors->items[k]);
    }
    return targets;
}

static bool is_effect(const IrInst *inst)
{
    /* The optimiser leaves no line on a store that it has merged from several paths. */
    return ((ir_is_access(inst) && !ir_is_pure(inst)) || inst->op == IR_CALL) && inst->loc &&
           inst->loc->at.line > 0;
}

/* Whether threads that go on from `starts` instead of entering `avoided` meet another barrier, or
 * join those that did enter it for more work. Otherwise they only finish early. */
static bool stays_alive(Arena *arena, const IrFunction *function, IrIds starts, IrId avoided)
{
    const bool *theirs = find_followers(arena, function, starts, avoided);
    const bool *ours =
        find_followers(arena, function, function->blocks.items[avoided].successors, IR_NONE);
    for (size_t block = 0; block < function->blocks.count; block++) {
        for (IrId id = function->blocks.items[block].first;
             theirs[block] && id < function->blocks.items[block].end; id++) {
            const IrInst *inst = &function->insts.items[id];
            if ((inst->op == IR_BARRIER && inst->kind == BARRIER_BLOCK) ||
                (ours[block] && is_effect(inst)))
                return true;
        }
    }
    return false;
}

typedef struct {
    const IrInst *branch;
    const Mask *before; /* the threads that were still together there */
    bool alive;
} Parting;

/* Looks up the dominators of the running block for the places where threads took another way. */
static void find_parting(Machine *machine, const Frame *frame, Parting *parting)
{
    const Program *program = frame->program;
    const IrFunction *function = program->function;
    for (IrId block = frame->stage->block; block != 0 && !parting->alive;
         block = program->flow->dominator[block]) {
        IrId above = program->flow->dominator[block];
        IrId loop = program->flow->loop[block];
        const Mask *before = frame->entered[above].mask;
        if (before->threads <= frame->entered[block].mask->threads)
            continue;
        bool is_header = loop != IR_NONE && program->flow->loops.items[loop].header == block;
        bool in_loop = is_header && program->stages[above].end->op == IR_JUMP;
        const Stage *stage =
            &program->stages[in_loop ? *VEC_LAST(&program->flow->loops.items[loop].blocks) : above];
        /* Threads that return from a callee are still alive in its caller. */
        uint64_t *alive =
            intmap_slot(machine->arena, &machine->partings, (uintptr_t)&program->stages[block]);
        if (*alive == 0)
            *alive = 1 + stays_alive(machine->arena, function,
                                     in_loop ? loop_exits(machine->arena, program, loop)
                                             : function->blocks.items[above].successors,
                                     block);
        if (!parting->branch || *alive == 2)
            *parting = (Parting){stage->end, before, *alive == 2 || frame->caller};
    }
}

void hazard_check_barrier(Machine *machine, const IrInst *barrier)
{
    const Path *path = &machine->path;
    const Pool *pool = &machine->step.pool;
    /* Hand-written barriers pair up across branches on purpose. */
    if (path->mask == pool->all || barrier->flags & IR_FLAG_INLINE_PTX)
        return;
    Parting parting = {0};
    for (const Frame *frame = machine->frame; frame && !parting.alive; frame = frame->caller)
        find_parting(machine, frame, &parting);
    if (!parting.branch)
        return;

    const Mask *missing = mask_without(&machine->step.pool, parting.before, path->mask);
    uint32_t thread = mask_first(missing);
    HazardKind kind = parting.alive ? HAZARD_DIVERGENT_BARRIER : HAZARD_EXIT_BEFORE_BARRIER;
    Hazard hazard = witnessed(machine, kind, barrier, path, thread);
    hazard.cause = ir_user_loc(parting.branch);
    hazard.found = path->mask->threads;
    hazard.limit = parting.before->threads;
    /* Whatever the block's real size, it has a first warp. */
    const LaunchSetup *setup = machine->setup;
    if (setup->block_basis != BASIS_EXACT || setup->block_is_bound || setup->conditional)
        hazard.proven &= !machine->uses_rows && thread < WARP_LANES && path->mask->words[0] != 0;
    log_hazard(machine->arena, &machine->log, hazard);
}
