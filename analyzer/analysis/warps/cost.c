/* ptxas folds a multiply into the add that uses it, a widening and a scaling into an address, a
 * negation into an operand, and a second condition into a comparison. It expands divisions and the
 * math library. */
#include "analysis/warps/cost.h"

#include <math.h>
#include <string.h>

#include "analysis/warps/routines.h"
#include "base/text.h"

enum {
    DIVISION_INSTRUCTIONS = 20, /* integers of 32 bits; 64-bit ones that fit take the same path */
    REPEATED_DIVISION_INSTRUCTIONS = 9, /* with the reciprocal hoisted out of the loop */
    SIGN_INSTRUCTIONS = 6,
    CONSTANT_DIVISION_INSTRUCTIONS = 3,
    LIBRARY_CALL_INSTRUCTIONS = 20,
    SINE_TABLE_LOADS = 3,
    MMA_PRODUCTS = 16 * 8 * 16, /* of one instruction on 16-bit inputs */
};

typedef enum { DOUBLE_GENUINE, DOUBLE_NEUTRAL, DOUBLE_WIDENED } DoubleOrigin;

struct Use {
    uint32_t count;
    uint32_t add_uses, fused_uses; /* by floating-point adds that may fuse, and that do */
    IrId user;                     /* the last */
    DoubleOrigin origin;
    IrId divisor; /* by which it is divided, if it is: the remainder then comes cheaply */
    bool is_divided;
    bool has_sine; /* a sine of it is taken */
    bool counts;   /* a phi or a comparison uses it */
    bool strides;  /* it is an induction variable of its loop, or a linear function of one */
};

double pipes_total(const Pipes *pipes)
{
    return pipes->fp32 + pipes->fp64 + pipes->half + pipes->tensor + pipes->integer +
           pipes->special + pipes->memory + pipes->shuffle + pipes->barrier + pipes->control;
}

void pipes_add(Pipes *sum, const Pipes *more, double times)
{
    sum->fp32 += times * more->fp32;
    sum->fp64 += times * more->fp64;
    sum->half += times * more->half;
    sum->tensor += times * more->tensor;
    sum->integer += times * more->integer;
    sum->special += times * more->special;
    sum->memory += times * more->memory;
    sum->shuffle += times * more->shuffle;
    sum->barrier += times * more->barrier;
    sum->control += times * more->control;
}

static const IrInst *inst_at(const Costing *costing, IrId id)
{
    return &costing->function->insts.items[id];
}

static const IrInst *operand_of(const Costing *costing, const IrInst *inst, unsigned index)
{
    return inst_at(costing, inst->operands[index]);
}

static bool is_routine(const IrInst *inst, const char *name)
{
    const char *rest = inst->op == IR_MATH ? text_after(inst->name, name) : NULL;
    return text_equal(rest, "") || text_equal(rest, "f");
}

static bool may_fuse(const Costing *costing, const IrInst *inst)
{
    return costing->fuses && (inst->op == IR_FADD || inst->op == IR_FSUB) &&
           inst->flags & IR_FLAG_CONTRACT;
}

/* The multiply that becomes part of this add, or IR_NONE. */
static IrId fused_product(const Costing *costing, const IrInst *add)
{
    IrId best = IR_NONE;
    for (unsigned i = 0; i < 2 && may_fuse(costing, add); i++) {
        IrId id = add->operands[i];
        const struct Use *use = &costing->uses[id];
        if (inst_at(costing, id)->op == IR_FMUL && inst_at(costing, id)->flags & IR_FLAG_CONTRACT &&
            use->add_uses == use->count &&
            (best == IR_NONE || use->count < costing->uses[best].count))
            best = id;
    }
    return best;
}

static DoubleOrigin origin_of(const Costing *costing, const IrInst *inst)
{
    if (inst->op == IR_CONST || inst->op == IR_S_TO_FP || inst->op == IR_U_TO_FP ||
        !ir_type_is_float(inst->type))
        return inst->op == IR_FCMP ? DOUBLE_GENUINE : DOUBLE_NEUTRAL;
    if (inst->op == IR_FP_CONVERT && inst->type == TYPE_F64)
        return DOUBLE_WIDENED;
    if (inst->type != TYPE_F64 ||
        ((inst->op < IR_FADD || inst->op > IR_MATH) && inst->op != IR_SELECT))
        return DOUBLE_GENUINE;
    DoubleOrigin origin = DOUBLE_NEUTRAL;
    for (uint32_t i = inst->op == IR_SELECT; i < inst->operand_count; i++) {
        DoubleOrigin operand = costing->uses[inst->operands[i]].origin;
        if (operand == DOUBLE_GENUINE)
            return DOUBLE_GENUINE;
        if (operand == DOUBLE_WIDENED)
            origin = DOUBLE_WIDENED;
    }
    return origin;
}

static IrId loop_of(const Costing *costing, const IrInst *inst)
{
    return inst->block == IR_NONE ? IR_NONE : costing->flow->loop[inst->block];
}

static bool is_invariant(const Costing *costing, const IrInst *user, unsigned operand)
{
    const IrInst *inst = operand_of(costing, user, operand);
    IrId loop = loop_of(costing, user);
    return loop != IR_NONE &&
           (ir_is_leaf(inst) || !flow_loop_contains(costing->flow, loop, inst->block));
}

static bool strides(const Costing *costing, const IrInst *inst)
{
    IrId loop = loop_of(costing, inst);
    if (loop == IR_NONE || ir_type_is_float(inst->type))
        return false;
    if (inst->op == IR_PHI) {
        IrOp step = operand_of(costing, inst, inst->operand_count - 1)->op;
        return costing->flow->loops.items[loop].header == inst->block && step == IR_ADD;
    }
    bool linear = inst->op == IR_ADD || inst->op == IR_SUB || inst->op == IR_MUL ||
                  inst->op == IR_SHL || inst->op == IR_SEXT || inst->op == IR_ZEXT;
    unsigned moving = 0;
    for (uint32_t i = 0; linear && i < inst->operand_count; i++) {
        bool invariant = is_invariant(costing, inst, i);
        moving += !invariant;
        linear = invariant || costing->uses[inst->operands[i]].strides;
    }
    return linear && moving == 1;
}

Costing costing_of(Arena *arena, const IrFunction *function, const IrFlow *flow,
                   const BuildFlags *flags)
{
    Costing costing = {function, flow, flags->fast_math, !flags->no_fused_multiply_add,
                       ARENA_ARRAY(arena, struct Use, function->insts.count)};
    for (IrId id = 0; id < function->insts.count; id++) {
        const IrInst *inst = inst_at(&costing, id);
        costing.uses[id].origin = origin_of(&costing, inst);
        costing.uses[id].strides = strides(&costing, inst);
        if (inst->op == IR_UDIV || inst->op == IR_SDIV) {
            costing.uses[inst->operands[0]].is_divided = true;
            costing.uses[inst->operands[0]].divisor = inst->operands[1];
        }
        for (uint32_t i = 0; i < inst->operand_count; i++) {
            struct Use *use = &costing.uses[inst->operands[i]];
            use->count++;
            use->add_uses += may_fuse(&costing, inst);
            use->user = id;
            use->has_sine |= is_routine(inst, "sin");
            use->counts |= inst->op == IR_PHI || inst->op == IR_ICMP;
        }
    }
    for (IrId id = 0; id < function->insts.count; id++) {
        IrId product = fused_product(&costing, inst_at(&costing, id));
        if (product != IR_NONE)
            costing.uses[product].fused_uses++;
    }
    return costing;
}

bool cost_is_used(const Costing *costing, IrId id)
{
    return costing->uses[id].count > 0;
}

bool cost_promotes_float(const Costing *costing, IrId id)
{
    const IrInst *inst = inst_at(costing, id);
    return inst->type == TYPE_F64 && inst->op >= IR_FADD && inst->op <= IR_MATH &&
           costing->uses[id].origin == DOUBLE_WIDENED;
}

static Cost plain(double instructions)
{
    return (Cost){.pipes.integer = instructions, .depth = fmin(instructions, 8)};
}

static Cost arithmetic(IrType type, double flops)
{
    if (type == TYPE_F64)
        return (Cost){.pipes.fp64 = 1, .flops_fp64 = flops, .depth = 2};
    if (type == TYPE_F32)
        return (Cost){.pipes.fp32 = 1, .flops_fp32 = flops, .depth = 1};
    return (Cost){.pipes.half = 1, .flops_half = flops * ir_type_bits(type) / 16, .depth = 1};
}

static Cost expansion(Routine routine)
{
    Cost cost = {
        .pipes = {.fp32 = routine.fp32,
                  .fp64 = routine.fp64,
                  .special = routine.special,
                  .integer = routine.other},
        .flops_fp32 = routine.flops_fp32,
        .flops_fp64 = routine.flops_fp64,
        .special_operations = routine.special,
        .expanded = routine.flops_fp32 + routine.flops_fp64 > 0,
    };
    cost.depth = routine.fp32 + (2 * routine.fp64) + (5 * routine.special);
    return cost;
}

/* So many special-function instructions, with so many multiplies around them. */
static Cost approximation(uint16_t special, uint16_t multiplies)
{
    return expansion((Routine){.fp32 = multiplies, .special = special, .flops_fp32 = multiplies});
}

/* Unless denormals are flushed, a comparison guards two scalings that almost never run. */
static Cost guarded_approximation(const Costing *costing, uint16_t special, uint16_t multiplies)
{
    Cost cost = approximation(special, multiplies);
    cost.pipes.integer += costing->fast_math ? 0 : 3;
    return cost;
}

static Cost divide_reals(const Costing *costing, const IrInst *inst)
{
    const IrInst *left = operand_of(costing, inst, 0);
    bool wide = inst->type == TYPE_F64;
    bool reciprocal = left->op == IR_CONST && left->imm == (wide ? 0x3FF0000000000000 : 0x3F800000);
    if (!wide &&
        (costing->fast_math || inst->flags & IR_FLAG_APPROXIMATE || inst->type != TYPE_F32))
        return guarded_approximation(costing, 1, !reciprocal);
    if (reciprocal)
        return expansion(*routine_find(wide ? "rcp" : "rcpf"));
    return expansion(*routine_find(wide ? "div" : "divf"));
}

static bool is_any_of(const char *name, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (text_starts_with(name, *prefixes))
            return true;
    return false;
}

#define STARTS_WITH_ANY(name, ...) is_any_of(name, (const char *const[]){__VA_ARGS__, NULL})

static Cost fast_routine(const Costing *costing, const char *name)
{
    if (STARTS_WITH_ANY(name, "sin", "cos"))
        return approximation(1, 1);
    if (STARTS_WITH_ANY(name, "pow"))
        return guarded_approximation(costing, 2, 1);
    if (STARTS_WITH_ANY(name, "tanf"))
        return guarded_approximation(costing, 3, 2);
    return guarded_approximation(costing, 1,
                                 !STARTS_WITH_ANY(name, "log2", "exp2", "sqrt", "rsqrt", "tanh"));
}

static Cost call_routine(const Costing *costing, const IrInst *inst)
{
    const char *name = inst->name;
    const char *fast = text_after(name, "fast_");
    bool has_fast_form = inst->type == TYPE_F32 &&
                         STARTS_WITH_ANY(name, "sinf", "cosf", "tanf", "expf", "exp10f", "logf",
                                         "log2f", "log10f", "powf", "sqrtf", "tanhf");
    if (fast || STARTS_WITH_ANY(name, "rsqrtf", "exp2f") ||
        (has_fast_form && (costing->fast_math || inst->flags & IR_FLAG_APPROXIMATE)))
        return fast_routine(costing, fast ? fast : name);
    /* A cosine shares the sine's argument reduction. */
    if (is_routine(inst, "cos") && costing->uses[inst->operands[0]].has_sine)
        return expansion(inst->type == TYPE_F64
                             ? (Routine){.fp64 = 7, .other = 14, .flops_fp64 = 14}
                             : (Routine){.fp32 = 4, .other = 2, .flops_fp32 = 7});
    const Routine *routine = routine_find(name);
    if (routine) {
        /* A loop keeps the 64-bit coefficients in registers. */
        Routine here = *routine;
        if (loop_of(costing, inst) != IR_NONE && here.other > 2 * here.fp64)
            here.other = (uint16_t)(here.other - (2 * here.fp64));
        Cost cost = expansion(here);
        bool has_table = text_equal(name, "sin") || text_equal(name, "cos");
        cost.table_loads = has_table ? SINE_TABLE_LOADS : 0;
        return cost;
    }
    if (strstr(name, "approx") || STARTS_WITH_ANY(name, "floor", "ceil", "trunc", "rint",
                                                  "nearbyint", "roundeven", "lrint", "llrint"))
        return approximation(1, 0);
    if (STARTS_WITH_ANY(name, "rcp."))
        return expansion(*routine_find(inst->type == TYPE_F64 ? "rcp" : "rcpf"));
    if (STARTS_WITH_ANY(name, "saturate"))
        return arithmetic(inst->type, 1);
    if (strchr(name, '.') || !ir_type_is_float(inst->type) ||
        STARTS_WITH_ANY(name, "copysign", "ldexp", "scalb", "fdim", "nextafter"))
        return plain(1);
    /* The library's rarer functions are taken to cost as much as an arc tangent. */
    return expansion(*routine_find(inst->type == TYPE_F64 ? "atan" : "atanf"));
}

static Cost real_cost(const Costing *costing, IrId id)
{
    const IrInst *inst = inst_at(costing, id);
    switch (inst->op) {
    case IR_FADD:
    case IR_FSUB:
        return arithmetic(inst->type, fused_product(costing, inst) == IR_NONE ? 1 : 2);
    case IR_FMUL:
        return costing->uses[id].fused_uses == costing->uses[id].count ? plain(0)
                                                                       : arithmetic(inst->type, 1);
    case IR_FMA:
        return arithmetic(inst->type, 2);
    case IR_FDIV:
        return divide_reals(costing, inst);
    case IR_FNEG:
    case IR_FABS:
        return plain(0);
    case IR_MATH:
        return call_routine(costing, inst);
    default:
        return operand_of(costing, inst, 0)->type == TYPE_F64 ? arithmetic(TYPE_F64, 0) : plain(1);
    }
}

static Cost convert_real(const Costing *costing, const IrInst *inst)
{
    IrType from = operand_of(costing, inst, 0)->type;
    bool wide = ir_type_bits(from) == 64 || ir_type_bits(inst->type) == 64;
    if (wide || inst->op == IR_FP_TO_S || inst->op == IR_FP_TO_U)
        return (Cost){.pipes.special = 1, .depth = 5};
    return plain(1);
}

/* Whether its only user is an add or an address that can absorb it. */
static bool feeds_sum(const Costing *costing, IrId id)
{
    const struct Use *use = &costing->uses[id];
    const IrInst *user = inst_at(costing, use->user);
    if (use->count != 1 || user->block != inst_at(costing, id)->block)
        return false;
    if (user->op == IR_PTR_ADD)
        return inst_at(costing, id)->op == IR_SHL;
    if (user->op != IR_ADD && user->op != IR_SUB)
        return false;
    IrOp first = operand_of(costing, user, 0)->op;
    return user->operands[0] == id || (first != IR_MUL && first != IR_SHL);
}

static Cost divide_integers(const Costing *costing, const IrInst *inst, double words)
{
    const struct Use *left = &costing->uses[inst->operands[0]];
    if ((inst->op == IR_UREM || inst->op == IR_SREM) && left->is_divided &&
        left->divisor == inst->operands[1])
        return plain(words);
    if (operand_of(costing, inst, 1)->op == IR_CONST)
        return plain(words * (double)CONSTANT_DIVISION_INSTRUCTIONS);
    double signs = inst->op == IR_SDIV || inst->op == IR_SREM ? SIGN_INSTRUCTIONS : 0;
    if (is_invariant(costing, inst, 1) && words == 1)
        return plain((double)REPEATED_DIVISION_INSTRUCTIONS + signs);
    return (Cost){.pipes = {.integer = DIVISION_INSTRUCTIONS - 3 + signs, .special = 3},
                  .depth = DIVISION_INSTRUCTIONS};
}

/* A 32-bit index is widened, scaled and added at once. */
static double address_instructions(const Costing *costing, const IrInst *inst)
{
    const IrInst *index = operand_of(costing, inst, 1);
    bool narrow = index->type != TYPE_I64 || index->op == IR_SEXT || index->op == IR_ZEXT;
    return narrow || inst->space == SPACE_SHARED || inst->space == SPACE_LOCAL ? 1 : 2;
}

static Cost integer_cost(const Costing *costing, IrId id)
{
    const IrInst *inst = inst_at(costing, id);
    double words = ir_type_bits(inst->type) == 64 ? 2 : 1;
    /* Strength reduction leaves one step of a pointer for each address. */
    const struct Use *use = &costing->uses[id];
    const IrInst *user = inst_at(costing, use->user);
    if (use->strides && !use->counts &&
        (user->op == IR_PTR_ADD || costing->uses[use->user].strides))
        return plain(0);
    switch (inst->op) {
    case IR_MUL:
    case IR_SHL:
        return plain(feeds_sum(costing, id) ? 0 : words);
    case IR_UDIV:
    case IR_SDIV:
    case IR_UREM:
    case IR_SREM:
        return divide_integers(costing, inst, words);
    case IR_POPCOUNT:
    case IR_CLZ:
    case IR_CTZ:
    case IR_BIT_REVERSE:
        return (Cost){.pipes.special = words, .depth = 5};
    case IR_PTR_ADD:
        if (operand_of(costing, inst, 1)->op == IR_CONST && user->op != IR_PHI)
            return plain(0);
        return plain(address_instructions(costing, inst));
    case IR_ICMP:
        return plain(ir_type_bits(operand_of(costing, inst, 0)->type) == 64 ? 2 : 1);
    default:
        return plain(inst->type == TYPE_I1 ? 0 : words);
    }
}

static Cost memory_cost(const Costing *costing, const IrInst *inst)
{
    /* Parameters and constants at fixed places are operands. */
    if ((inst->space == SPACE_PARAM || inst->space == SPACE_CONSTANT) &&
        ir_is_leaf(operand_of(costing, inst, 0)))
        return (Cost){.pipes.integer = 0.5};
    /* The requests are counted as they are logged. Each of a fragment's needs an address. */
    if (inst->tile && !inst->tile->per_lane_rows)
        return plain((double)inst->tile->rows * inst->tile->row_bytes / 128);
    return plain(0);
}

static Cost multiply_tiles(const IrTile *tile)
{
    double products = (double)tile->m * tile->n * tile->k / (tile->warpgroup ? 4 : 1);
    double instructions =
        tile->warpgroup ? 1 : ceil(products * tile->element_bits / 16 / (double)MMA_PRODUCTS);
    return (Cost){.pipes.tensor = instructions, .flops_tensor = 2 * products, .depth = 8};
}

static Cost leaf_cost(const IrInst *inst)
{
    if (inst->op == IR_SPECIAL)
        return plain(1);
    if (inst->op == IR_PARAM)
        return (Cost){.pipes.integer = inst->type == TYPE_PTR ? 1 : 0.75};
    return (Cost){.pipes.integer = inst->op == IR_ADDRESS ? 2 : 0};
}

Cost cost_of(const Costing *costing, IrId id)
{
    const IrInst *inst = inst_at(costing, id);
    IrOp op = inst->op;
    if (ir_is_leaf(inst))
        return costing->uses[id].count ? leaf_cost(inst) : plain(0);
    if (op <= IR_ICMP)
        return integer_cost(costing, id);
    if (op <= IR_MATH)
        return real_cost(costing, id);
    if (op >= IR_FP_CONVERT && op <= IR_U_TO_FP)
        return convert_real(costing, inst);
    if (op == IR_PACK || op == IR_UNPACK)
        return plain(
            ir_type_bits(op == IR_PACK ? operand_of(costing, inst, 0)->type : inst->type) < 32 ? 0.5
                                                                                               : 0);
    if (op == IR_SELECT)
        return plain(inst->type == TYPE_I1 ? 0 : ceil(ir_type_bits(inst->type) / 32.0));
    if (op <= IR_RESULT)
        return plain(0);
    if (op <= IR_TILE_STORE)
        return memory_cost(costing, inst);
    if (op == IR_MMA)
        return multiply_tiles(inst->tile);
    if (op <= IR_WARP_REDUCE)
        return (Cost){.pipes.shuffle = 1};
    if (op == IR_BARRIER && inst->kind != BARRIER_WARP)
        return (Cost){.pipes.barrier = 1};
    if (op == IR_CALL)
        return (Cost){.pipes = {.control = 1,
                                .integer = inst->index == IR_NONE ? LIBRARY_CALL_INSTRUCTIONS
                                                                  : 1 + inst->operand_count}};
    if (op == IR_SWITCH)
        return (Cost){.pipes = {.control = 2, .integer = 2}, .depth = 2};
    /* Every kernel also loads its stack pointer and a memory descriptor. */
    if (op == IR_RETURN)
        return (Cost){.pipes = {.control = 1, .integer = 2}};
    return (Cost){.pipes.control = op == IR_JUMP ? 0.25 : 1, .depth = op == IR_BRANCH ? 2 : 0};
}
