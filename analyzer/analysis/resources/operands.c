/* Which kind of register does each selected instruction's result take, and how many words?
 *
 * A folded instruction takes none, so its operands stay live in its place. */
#include "analysis/resources/operands.h"

#include <xxhash.h>

#include "base/map.h"

enum {
    MOST_RECOMPUTED_INSTRUCTIONS = 6,
    NOT_RECOMPUTABLE = UINT8_MAX,
    FEWEST_DERIVED = 4,
    MOST_DERIVED_KEPT = 24,
    MOST_OPERANDS_COMPARED = 3,
    FEWEST_RELOADED = 32,
    MOST_HOISTED_WORDS = 32,
    WARP_ROW_BYTES = 128, /* one register in all lanes */
};

typedef struct {
    const IrFunction *function;
    const Uniformity *uniformity;
    uint8_t *recompute_cost;
    Operand *operands;
} Classifier;

bool operands_is_integer_arithmetic(const IrInst *inst)
{
    if (inst->op >= IR_UDIV && inst->op <= IR_SREM)
        return false;
    return (inst->op >= IR_ADD && inst->op <= IR_ICMP) ||
           (inst->op >= IR_TRUNC && inst->op <= IR_SEXT) || inst->op == IR_CAST ||
           inst->op == IR_SELECT || inst->op == IR_SPECIAL;
}

static uint8_t recompute_cost(const Classifier *classifier, const IrInst *inst)
{
    if (!operands_is_integer_arithmetic(inst))
        return NOT_RECOMPUTABLE;
    unsigned cost = 1;
    for (uint32_t i = 0; i < inst->operand_count; i++)
        cost += classifier->recompute_cost[inst->operands[i]];
    for (uint32_t i = 0; i < inst->operand_count; i++)
        if (classifier->recompute_cost[inst->operands[i]] == NOT_RECOMPUTABLE)
            return NOT_RECOMPUTABLE;
    return (uint8_t)(cost <= MOST_RECOMPUTED_INSTRUCTIONS ? cost
                                                          : MOST_RECOMPUTED_INSTRUCTIONS + 1);
}

/* The uniform datapath has integer arithmetic only. It runs only while the warp is together, but
 * nvcc lifts such values out of divergent code or computes them again where they are used. */
static bool fits_uniform_register(const Classifier *classifier, IrId id)
{
    const IrInst *inst = &classifier->function->insts.items[id];
    if (classifier->uniformity->varies[id] || ir_type_is_float(inst->type))
        return false;
    if (inst->op == IR_PHI)
        return true;
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        IrId operand = inst->operands[i];
        while (classifier->operands[operand].home == HOME_FOLDED)
            operand = classifier->operands[operand].parts.items[0];
        Home home = classifier->operands[operand].home;
        if (home != HOME_FREE && home != HOME_UNIFORM && home != HOME_PREDICATE)
            return false;
    }
    return operands_is_integer_arithmetic(inst) || selection_reads_constant_bank(inst);
}

static Home home_of(const Classifier *classifier, IrId id)
{
    const IrInst *inst = &classifier->function->insts.items[id];
    if (inst->type == TYPE_I1)
        return HOME_PREDICATE;
    if (fits_uniform_register(classifier, id))
        return HOME_UNIFORM;
    if (classifier->recompute_cost[id] <= MOST_RECOMPUTED_INSTRUCTIONS)
        return HOME_RECOMPUTABLE;
    if (classifier->recompute_cost[id] != NOT_RECOMPUTABLE)
        return HOME_INVARIANT;
    if (ir_type_bits(inst->type) == 16 && inst->op != IR_LOAD)
        return HOME_HALF;
    return inst->op == IR_PTR_ADD ? HOME_ADDRESS : HOME_GENERAL;
}

/* LLVM splits a word that is also accessed as two halves, and carries each round a loop. */
static bool is_upper_half(const IrFunction *function, const IrInst *phi)
{
    if (phi->op != IR_PHI || phi->type != TYPE_I32)
        return false;
    const IrInst *last = &function->insts.items[phi->operands[phi->operand_count - 1]];
    return last->op == IR_LSHR && function->insts.items[last->operands[1]].op == IR_CONST &&
           function->insts.items[last->operands[1]].imm == 16;
}

/* A wmma fragment of halves has eight words in PTX, whatever its shape. The rest are copies. */
static bool is_fragment_copy(const IrFunction *function, const IrInst *inst)
{
    if (inst->op != IR_RESULT || inst->type != TYPE_F16X2)
        return false;
    const IrInst *load = &function->insts.items[inst->operands[0]];
    return load->op == IR_TILE_LOAD &&
           inst->index * WARP_ROW_BYTES >= (uint32_t)load->tile->rows * load->tile->row_bytes;
}

/* The value that `id` differs from by uniform amounts, given the same for its operands. */
static IrId root_of(const Classifier *classifier, const IrId *roots, IrId id)
{
    const IrInst *inst = &classifier->function->insts.items[id];
    bool offsets = inst->op == IR_ADD || inst->op == IR_OR || inst->op == IR_XOR ||
                   inst->op == IR_PTR_ADD || inst->op == IR_SEXT || inst->op == IR_ZEXT ||
                   inst->op == IR_CAST;
    IrId root = id;
    for (uint32_t i = 0; offsets && i < inst->operand_count; i++) {
        if (!classifier->uniformity->varies[inst->operands[i]])
            continue;
        if (root != id)
            return id;
        root = roots[inst->operands[i]];
    }
    return root;
}

/* LLVM lifts the same test or remainder out of each of several loops, and leaves the copies. */
static void merge_repeats(Arena *arena, const IrFunction *function, Operand *operands)
{
    IrId *first = ARENA_ARRAY(arena, IrId, function->insts.count);
    IntMap computed = {0};
    for (IrId id = 0; id < function->insts.count; id++) {
        const IrInst *inst = &function->insts.items[id];
        first[id] = id;
        if (inst->op < IR_ADD || inst->op > IR_SELECT || inst->op == IR_MATH ||
            inst->operand_count > MOST_OPERANDS_COMPARED)
            continue;
        int64_t key[][6] = {{inst->op, inst->type, inst->kind, inst->imm, inst->index, inst->block},
                            {0}};
        for (uint32_t i = 0; i < inst->operand_count; i++)
            key[1][i] = first[inst->operands[i]];
        uint64_t *earlier = intmap_slot(arena, &computed, XXH3_64bits(key, sizeof key));
        if (*earlier == 0) {
            *earlier = id + 1;
            continue;
        }
        first[id] = (IrId)(*earlier - 1);
        if (operands[id].words && operands[first[id]].words)
            operands[id] = (Operand){HOME_FOLDED, 0, {&first[id], 1}};
    }
}

/* nvcc holds a couple of dozen of one value's 32-bit offsets from block to block. If there are
 * more, it computes them all again where they are used. */
static void limit_derived(Arena *arena, const IrFunction *function, const IrId *roots,
                          Operand *operands)
{
    const IrInst *insts = function->insts.items;
    bool *held = ARENA_ARRAY(arena, bool, function->insts.count);
    uint32_t *words = ARENA_ARRAY(arena, uint32_t, function->insts.count);
    for (IrId id = function->blocks.items[0].first; id < function->insts.count; id++) {
        for (uint32_t i = 0; i < insts[id].operand_count && insts[id].op != IR_PHI; i++) {
            IrId from = insts[id].operands[i];
            while (operands[from].parts.count == 1)
                from = operands[from].parts.items[0];
            if (operands[from].home != HOME_DERIVED || operands[from].words != 1 || held[from] ||
                insts[from].block == insts[id].block)
                continue;
            held[from] = true;
            words[roots[from]]++;
        }
    }
    for (IrId id = 0; id < function->insts.count; id++)
        if (held[id] && words[roots[id]] > MOST_DERIVED_KEPT)
            operands[id] = (Operand){HOME_FOLDED, 0, {(IrId *)&roots[id], 1}};
}

static void find_derived(Arena *arena, Classifier *classifier)
{
    size_t count = classifier->function->insts.count;
    IrId *roots = ARENA_ARRAY(arena, IrId, count);
    uint32_t *derived = ARENA_ARRAY(arena, uint32_t, count);
    for (IrId id = 0; id < count; id++) {
        roots[id] = root_of(classifier, roots, id);
        derived[roots[id]] += roots[id] != id && classifier->operands[id].words;
    }
    for (IrId id = 0; id < count; id++)
        if (roots[id] != id && classifier->operands[id].words &&
            derived[roots[id]] >= FEWEST_DERIVED &&
            classifier->function->insts.items[id].type != TYPE_I1 &&
            classifier->operands[id].home != HOME_ADDRESS &&
            classifier->operands[id].home != HOME_HALF)
            classifier->operands[id].home = HOME_DERIVED;
    limit_derived(arena, classifier->function, roots, classifier->operands);
}

/* LLVM sinks a sum into the branch that stores it, and leaves its loads behind. nvcc does not hold
 * dozens of words for that while shared memory still has them. */
static void find_reloaded(Arena *arena, const IrFunction *function, const IrFlow *flow,
                          Operand *operands)
{
    const IrInst *insts = function->insts.items;
    IrIds reloaded = {0};
    bool *found = ARENA_ARRAY(arena, bool, function->insts.count);
    for (IrId id = function->blocks.items[0].first, last_write = 0; id < function->insts.count;
         id++) {
        const IrInst *inst = &insts[id];
        if (inst->op == IR_BARRIER ||
            (ir_is_access(inst) && inst->op != IR_LOAD && inst->space != SPACE_GLOBAL))
            last_write = id;
        for (uint32_t i = 0; i < inst->operand_count && inst->op != IR_PHI; i++) {
            IrId from = inst->operands[i];
            const IrInst *load =
                &insts[insts[from].op == IR_RESULT ? insts[from].operands[0] : from];
            if (load->op != IR_LOAD || load->space != SPACE_SHARED || found[from] ||
                from < last_write || load->block == inst->block ||
                flow->loop[load->block] != flow->loop[inst->block])
                continue;
            found[from] = true;
            VEC_PUSH(arena, &reloaded, from);
        }
    }
    for (size_t i = 0; i < reloaded.count && reloaded.count >= FEWEST_RELOADED; i++)
        operands[reloaded.items[i]].words = 0;
}

/* LLVM lifts every index of an epilogue out of a loop over tiles. nvcc keeps some dozens. */
static void limit_hoisting(Arena *arena, const IrFunction *function, const IrFlow *flow,
                           Operand *operands)
{
    const IrInst *insts = function->insts.items;
    bool *hoisted = ARENA_ARRAY(arena, bool, function->insts.count);
    unsigned words = 0;
    for (IrId id = function->blocks.items[0].first; id < function->insts.count; id++) {
        IrId loop = flow->loop[insts[id].block];
        for (uint32_t i = 0; i < insts[id].operand_count && loop != IR_NONE; i++) {
            IrId from = insts[id].operands[i];
            while (operands[from].parts.count == 1)
                from = operands[from].parts.items[0];
            if (operands[from].home != HOME_INVARIANT || hoisted[from] ||
                flow_loop_contains(flow, loop, insts[from].block))
                continue;
            hoisted[from] = true;
            words += operands[from].words;
            if (words > MOST_HOISTED_WORDS)
                operands[from].words = 0;
        }
    }
}

const Operand *operands_compute(Arena *arena, const Selection *selection,
                                const Uniformity *uniformity)
{
    const IrFunction *function = selection->function;
    size_t count = function->insts.count;
    Classifier classifier = {function, uniformity, ARENA_ARRAY(arena, uint8_t, count),
                             ARENA_ARRAY(arena, Operand, count)};
    for (IrId id = 0; id < count; id++) {
        const IrInst *inst = &function->insts.items[id];
        const Selected *selected = &selection->of[id];
        Operand *operand = &classifier.operands[id];
        if (selected->form == FORM_OPERAND) {
            operand->home = HOME_FREE;
            continue;
        }
        classifier.recompute_cost[id] = recompute_cost(&classifier, inst);
        operand->home = selected->form == FORM_FOLDED ? HOME_FOLDED : home_of(&classifier, id);
        if (operand->home == HOME_FOLDED)
            operand->parts = selected->merged
                                 ? (IrIds){(IrId *)&selected->neighbour, 1}
                                 : (IrIds){(IrId *)inst->operands, inst->operand_count};
        if (operand->home != HOME_FOLDED && !is_upper_half(function, inst) &&
            !is_fragment_copy(function, inst) && inst->result_count == 1 && selected->use_count)
            operand->words = selected->wide ? 2 : 1;
    }
    merge_repeats(arena, function, classifier.operands);
    find_derived(arena, &classifier);
    find_reloaded(arena, function, selection->flow, classifier.operands);
    limit_hoisting(arena, function, selection->flow, classifier.operands);
    return classifier.operands;
}

void operands_dump(FILE *out, const IrFunction *function, const Operand *operands)
{
    static const char *const homes[HOME_COUNT] = {"general", "address",  "recomputable",
                                                  "derived", "half",     "invariant",
                                                  "uniform", "predicate"};
    for (IrId id = 0; id < function->insts.count; id++)
        if (operands[id].words)
            fprintf(out, "%%%u: %u %s\n", id, operands[id].words, homes[operands[id].home]);
}
