/* Which values of the IR take a register, of which kind, and how many words?
 *
 * Parameters and constants are read from the constant bank. An instruction that the machine does as
 * part of another (a multiply in an FMA, a negation, a constant offset) is folded, so its operands
 * stay live in its place. Shared, local and constant addresses have 32 bits, and so has all the
 * arithmetic that only feeds them. */
#include "analysis/resources/operands.h"

#include "analysis/resources/uniformity.h"

enum { MOST_RECOMPUTED_INSTRUCTIONS = 6, NOT_RECOMPUTABLE = UINT8_MAX, FEWEST_DERIVED = 4 };

typedef struct {
    uint32_t count;
    IrId last;
    bool need_high_word;
    bool beyond_addressing; /* some user is neither an address computation nor a multiply */
    bool beyond_sums;       /* some user is not a floating-point sum in the same block */
} Uses;

typedef struct {
    const IrFunction *function;
    Uniformity uniformity;
    Uses *uses;
    uint8_t *recompute_cost;
    Operand *operands;
} Selection;

static bool has_short_addresses(IrSpace space)
{
    return space != SPACE_GENERIC && space != SPACE_GLOBAL;
}

static bool is_wide(const Selection *selection, IrId id)
{
    const IrInst *inst = &selection->function->insts.items[id];
    if (inst->type == TYPE_PTR && inst->op != IR_LOAD && has_short_addresses(inst->space))
        return false;
    return ir_type_bits(inst->type) == 64 &&
           (selection->uses[id].need_high_word || inst->type == TYPE_F64);
}

static bool needs_high_word(const Selection *selection, IrId user, uint32_t position)
{
    const IrInst *inst = &selection->function->insts.items[user];
    switch (inst->op) {
    case IR_TRUNC:
        return false;
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_SHL:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_PTR_ADD:
    case IR_CAST:
    case IR_SELECT:
        return is_wide(selection, user);
    default:
        return position != 0 || !ir_is_access(inst) || !has_short_addresses(inst->space);
    }
}

static void note_uses(Selection *selection, IrId user)
{
    const IrInst *insts = selection->function->insts.items;
    IrOp op = insts[user].op;
    for (uint32_t i = 0; i < insts[user].operand_count; i++) {
        IrId operand = insts[user].operands[i];
        Uses *uses = &selection->uses[operand];
        uses->count++;
        uses->last = user;
        uses->need_high_word |= needs_high_word(selection, user, i);
        uses->beyond_addressing |= op != IR_PTR_ADD && op != IR_MUL && op != IR_SHL;
        uses->beyond_sums |=
            (op != IR_FADD && op != IR_FSUB) || insts[user].block != insts[operand].block;
    }
}

/* Only a phi can come before what it uses, so going backwards sees all users of a value first. */
static void find_uses(Selection *selection)
{
    const IrFunction *function = selection->function;
    for (IrId id = 0; id < function->insts.count; id++)
        if (function->insts.items[id].op == IR_PHI)
            note_uses(selection, id);
    for (IrId id = (IrId)function->insts.count; id-- > 0;)
        if (function->insts.items[id].op != IR_PHI)
            note_uses(selection, id);
}

static bool operand_is_constant(const Selection *selection, const IrInst *inst, uint32_t position)
{
    return selection->function->insts.items[inst->operands[position]].op == IR_CONST;
}

static bool operands_are_free(const Selection *selection, const IrInst *inst)
{
    for (uint32_t i = 0; i < inst->operand_count; i++)
        if (selection->operands[inst->operands[i]].home != HOME_FREE)
            return false;
    return true;
}

static bool reads_constant_bank(const IrInst *inst)
{
    return inst->op == IR_LOAD && (inst->space == SPACE_CONSTANT || inst->space == SPACE_PARAM);
}

static bool is_free(const Selection *selection, const IrInst *inst)
{
    switch (inst->op) {
    case IR_CONST:
    case IR_UNDEF:
    case IR_ADDRESS:
        return true;
    case IR_PARAM:
        return selection->function->is_kernel;
    case IR_SPECIAL:
        return inst->kind >= SPECIAL_BLOCK_DIM_X && inst->kind <= SPECIAL_GRID_DIM_Z;
    case IR_PTR_ADD:
        return operands_are_free(selection, inst) && operand_is_constant(selection, inst, 1);
    case IR_CAST:
    case IR_TRUNC:
    case IR_ZEXT:
    case IR_UNPACK:
    case IR_RESULT:
    case IR_FNEG:
        return operands_are_free(selection, inst);
    default:
        return reads_constant_bank(inst) && operands_are_free(selection, inst);
    }
}

static bool is_product(const IrInst *inst)
{
    return inst->op == IR_FMUL || inst->op == IR_MUL || inst->op == IR_SHL;
}

/* A sum takes in one product, the first. */
static bool is_first_product(const Selection *selection, IrId id)
{
    IrId first = selection->function->insts.items[selection->uses[id].last].operands[0];
    return first == id || !is_product(&selection->function->insts.items[first]) ||
           selection->uses[first].count > 1;
}

/* `shared[i - 1]` is the register of i and an offset. LLVM 19 leaves that for us to see. */
static bool is_offset_index(const Selection *selection, IrId id)
{
    const IrInst *insts = selection->function->insts.items;
    return insts[id].op == IR_ZEXT && !is_wide(selection, id) &&
           insts[insts[id].operands[0]].op == IR_ADD &&
           selection->uses[insts[id].operands[0]].count == 1 &&
           operand_is_constant(selection, &insts[insts[id].operands[0]], 1);
}

static bool is_folded(const Selection *selection, IrId id)
{
    const IrInst *inst = &selection->function->insts.items[id];
    const Uses *uses = &selection->uses[id];
    const IrInst *user = &selection->function->insts.items[uses->last];
    bool one_near_use = uses->count == 1 && user->block == inst->block;
    switch (inst->op) {
    case IR_CAST:
    case IR_FNEG:
    case IR_FABS:
    case IR_UNPACK:
        return true;
    case IR_ZEXT:
        return selection->function->insts.items[inst->operands[0]].type != TYPE_I1;
    case IR_SEXT:
        return !uses->beyond_addressing || !is_wide(selection, id);
    case IR_PACK:
        return ir_type_bits(inst->type) == 64;
    case IR_ADD:
        return uses->count == 1 && is_offset_index(selection, uses->last);
    case IR_PTR_ADD:
        return operand_is_constant(selection, inst, 1) ||
               (selection->operands[inst->operands[0]].home == HOME_FREE &&
                is_offset_index(selection, inst->operands[1]));
    case IR_FMUL:
        return (inst->flags & IR_FLAG_CONTRACT) && !uses->beyond_sums && uses->count == 1 &&
               is_first_product(selection, id);
    case IR_MUL:
    case IR_SHL:
        return one_near_use && (user->op == IR_ADD || user->op == IR_PTR_ADD) &&
               is_first_product(selection, id);
    default:
        return false;
    }
}

static bool is_integer_arithmetic(const IrInst *inst)
{
    if (inst->op >= IR_UDIV && inst->op <= IR_SREM)
        return false;
    return (inst->op >= IR_ADD && inst->op <= IR_ICMP) ||
           (inst->op >= IR_TRUNC && inst->op <= IR_SEXT) || inst->op == IR_CAST ||
           inst->op == IR_SELECT || inst->op == IR_SPECIAL;
}

static uint8_t recompute_cost(const Selection *selection, const IrInst *inst)
{
    if (!is_integer_arithmetic(inst))
        return NOT_RECOMPUTABLE;
    unsigned cost = 1;
    for (uint32_t i = 0; i < inst->operand_count; i++)
        cost += selection->recompute_cost[inst->operands[i]];
    return cost <= MOST_RECOMPUTED_INSTRUCTIONS ? (uint8_t)cost : NOT_RECOMPUTABLE;
}

/* The uniform datapath has integer arithmetic only, and runs only while the warp is together. */
static bool fits_uniform_register(const Selection *selection, IrId id)
{
    const IrInst *inst = &selection->function->insts.items[id];
    if (selection->uniformity.varies[id] || ir_type_is_float(inst->type) ||
        (inst->block != IR_NONE && selection->uniformity.diverged[inst->block]))
        return false;
    if (inst->op == IR_PHI)
        return true;
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        IrId operand = inst->operands[i];
        while (selection->operands[operand].home == HOME_FOLDED)
            operand = selection->function->insts.items[operand].operands[0];
        Home home = selection->operands[operand].home;
        if (home != HOME_FREE && home != HOME_UNIFORM && home != HOME_PREDICATE)
            return false;
    }
    return is_integer_arithmetic(inst) || reads_constant_bank(inst);
}

static Home home_of(const Selection *selection, IrId id)
{
    const IrInst *inst = &selection->function->insts.items[id];
    if (is_folded(selection, id))
        return HOME_FOLDED;
    if (inst->type == TYPE_I1)
        return HOME_PREDICATE;
    if (fits_uniform_register(selection, id))
        return HOME_UNIFORM;
    if (selection->recompute_cost[id] != NOT_RECOMPUTABLE)
        return HOME_RECOMPUTABLE;
    return inst->op == IR_PTR_ADD ? HOME_ADDRESS : HOME_GENERAL;
}

/* The value that `id` differs from by uniform amounts, given the same for its operands. */
static IrId root_of(const Selection *selection, const IrId *roots, IrId id)
{
    const IrInst *inst = &selection->function->insts.items[id];
    bool offsets = inst->op == IR_ADD || inst->op == IR_OR || inst->op == IR_XOR ||
                   inst->op == IR_PTR_ADD || inst->op == IR_SEXT || inst->op == IR_ZEXT ||
                   inst->op == IR_CAST;
    IrId root = id;
    for (uint32_t i = 0; offsets && i < inst->operand_count; i++) {
        if (!selection->uniformity.varies[inst->operands[i]])
            continue;
        if (root != id)
            return id;
        root = roots[inst->operands[i]];
    }
    return root;
}

static void find_derived(Arena *arena, Selection *selection)
{
    size_t count = selection->function->insts.count;
    IrId *roots = ARENA_ARRAY(arena, IrId, count);
    uint32_t *derived = ARENA_ARRAY(arena, uint32_t, count);
    for (IrId id = 0; id < count; id++) {
        roots[id] = root_of(selection, roots, id);
        derived[roots[id]] += roots[id] != id && selection->operands[id].words;
    }
    for (IrId id = 0; id < count; id++)
        if (roots[id] != id && selection->operands[id].words &&
            derived[roots[id]] >= FEWEST_DERIVED &&
            selection->function->insts.items[id].type != TYPE_I1 &&
            selection->operands[id].home != HOME_ADDRESS)
            selection->operands[id].home = HOME_DERIVED;
}

const Operand *operands_compute(Arena *arena, const IrFunction *function, const IrFlow *flow)
{
    size_t count = function->insts.count;
    Selection selection = {function, uniformity_compute(arena, function, flow),
                           ARENA_ARRAY(arena, Uses, count), ARENA_ARRAY(arena, uint8_t, count),
                           ARENA_ARRAY(arena, Operand, count)};
    find_uses(&selection);
    for (IrId id = 0; id < count; id++) {
        const IrInst *inst = &function->insts.items[id];
        Operand *operand = &selection.operands[id];
        if (is_free(&selection, inst)) {
            operand->home = HOME_FREE;
            continue;
        }
        selection.recompute_cost[id] = recompute_cost(&selection, inst);
        operand->home = home_of(&selection, id);
        if (operand->home != HOME_FOLDED && inst->result_count == 1 && selection.uses[id].count)
            operand->words = is_wide(&selection, id) ? 2 : 1;
    }
    find_derived(arena, &selection);
    return selection.operands;
}
