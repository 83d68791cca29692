#include "analysis/resources/features.h"

#include <math.h>

#include "analysis/resources/colouring.h"
#include "base/map.h"

enum {
    VECTOR_BYTES = 16,
    HEAVY_PRESSURE = 60,
    MOST_COLOURING_LOSS = 20,
    LOG_USUAL_LOADS = 3,
    /* To hide latency, ptxas seldom takes more than this beyond twice what a region needs. */
    LIFTED_FREELY = 12,
};

static bool is_at_hand(const MachineFunction *machine, const IntMap *live, IrId value)
{
    const Operand *operand = &machine->operands[value];
    for (size_t i = 0; i < operand->parts.count; i++)
        if (!is_at_hand(machine, live, operand->parts.items[i]))
            return false;
    return operand->home >= HOME_COUNT || intmap_find(live, value);
}

static bool is_redundant(const MachineFunction *machine, const IntMap *live,
                         const GraphValue *value)
{
    const IrInst *inst = &machine->function->insts.items[value->id];
    bool redundant = operands_is_integer_arithmetic(inst) &&
                     (value->home == HOME_GENERAL || value->home == HOME_ADDRESS ||
                      value->home == HOME_INVARIANT);
    for (uint32_t i = 0; redundant && i < inst->operand_count; i++)
        redundant = is_at_hand(machine, live, inst->operands[i]);
    return redundant;
}

/* Adds the value to `held`, and returns the registers that this takes. */
static double hold(Arena *arena, const MachineFunction *machine, IntMap *held, IrId id)
{
    const Operand *operand = &machine->operands[id];
    if ((*intmap_slot(arena, held, id))++ > 0)
        return 0;
    double registers = operand->words ? operand->words * demand_weights[operand->home] : 0;
    for (size_t i = 0; i < operand->parts.count; i++)
        registers += hold(arena, machine, held, operand->parts.items[i]);
    return registers;
}

static bool is_lifted(const MachineFunction *machine, IrId loop, const IrInst *inst)
{
    return loop != IR_NONE && !ir_is_leaf(inst) &&
           !flow_loop_contains(machine->flow, loop, inst->block);
}

static bool is_cheap(const IrInst *inst)
{
    return operands_is_integer_arithmetic(inst) ||
           (inst->op >= IR_FADD && inst->op <= IR_FMAX && inst->op != IR_FDIV) ||
           (inst->op >= IR_FP_CONVERT && inst->op <= IR_U_TO_FP);
}

/* LLVM lifts all that it can out of a loop. Under pressure, nvcc holds the operands instead. */
static double count_hoisted(Arena *arena, const Demand *demand, uint32_t index, IrIds values)
{
    const MachineFunction *machine = &demand->machine;
    IrId loop = machine->flow->loop[machine->regions.items[index].first_block];
    IntMap held = {0};
    IrIds hoisted = {0};
    double saved = 0;
    for (size_t i = 0; i < values.count; i++) {
        const GraphValue *value = &demand->regions[index].graph.values.items[values.items[i]];
        const IrInst *inst = &machine->function->insts.items[value->id];
        if (value->home != HOME_PREDICATE && is_cheap(inst) && is_lifted(machine, loop, inst)) {
            VEC_PUSH(arena, &hoisted, value->id);
            saved += value->weight;
        } else {
            hold(arena, machine, &held, value->id);
        }
    }
    for (size_t i = 0; i < hoisted.count; i++) {
        const IrInst *inst = &machine->function->insts.items[hoisted.items[i]];
        for (uint32_t k = 0; k < inst->operand_count; k++)
            saved -= hold(arena, machine, &held, inst->operands[k]);
    }
    return fmax(saved, 0);
}

static void add_peak_words(Arena *arena, const Demand *demand, uint32_t index, double *of)
{
    const MachineFunction *machine = &demand->machine;
    const RegionDemand *region = &demand->regions[index];
    IrIds values = schedule_live_at_peak(arena, &region->graph, &region->min_pressure);
    IntMap live = {0};
    for (size_t i = 0; i < values.count; i++)
        intmap_slot(arena, &live, region->graph.values.items[values.items[i]].id);
    IrId loop = machine->flow->loop[machine->regions.items[index].first_block];
    double words[HOME_COUNT] = {0}, lifted = 0;
    for (size_t i = 0; i < values.count; i++) {
        const GraphValue *value = &region->graph.values.items[values.items[i]];
        const IrInst *inst = &machine->function->insts.items[value->id];
        bool is_phi = inst->op == IR_PHI;
        if (inst->op >= IR_FADD && inst->op <= IR_MATH && is_lifted(machine, loop, inst))
            lifted += value->weight;
        if (value->live_in && value->live_out && value->readers == 1)
            of[FEATURE_PASSING] += value->weight;
        words[value->home] += value->words;
        of[FEATURE_PHIS] += is_phi && value->home == HOME_GENERAL ? value->words : 0;
        of[FEATURE_DERIVED_PAIRS] += value->words == 2 && value->home == HOME_DERIVED ? 2 : 0;
        of[FEATURE_PAIRS] += value->words == 2 && value->home != HOME_UNIFORM;
        of[FEATURE_REDUNDANT] += is_redundant(machine, &live, value) ? value->words : 0;
    }
    of[FEATURE_HOISTED] = count_hoisted(arena, demand, index, values);
    of[FEATURE_LOG_HOISTED] = log1p(of[FEATURE_HOISTED]);
    of[FEATURE_RECOMPUTABLE] = words[HOME_RECOMPUTABLE];
    of[FEATURE_DERIVED] = words[HOME_DERIVED];
    of[FEATURE_LOG_LIFTED] = log1p(lifted);
    of[FEATURE_LOG_INVARIANT] = log1p(words[HOME_INVARIANT]);
    of[FEATURE_LOG_PREDICATES] = log1p(words[HOME_PREDICATE]);
    of[FEATURE_LOG_PAIRS] = log1p(of[FEATURE_PAIRS]);
    if (machine->regions.items[index].diverged)
        of[FEATURE_DIVERGED_UNIFORM] = words[HOME_UNIFORM];
}

static double count_loaded(Arena *arena, const IrInst *insts, const RegionDemand *region)
{
    IrIds live = schedule_live_at_peak(arena, &region->graph, &region->min_latency);
    double words = 0;
    for (size_t i = 0; i < live.count; i++) {
        const GraphValue *value = &region->graph.values.items[live.items[i]];
        IrOp op = insts[value->id].op;
        words += !value->live_in && (op == IR_LOAD || op == IR_RESULT) ? value->words : 0;
    }
    return words;
}

static bool is_stream(const MachineFunction *machine, IrId id, IrId loop)
{
    const IrInst *insts = machine->function->insts.items, *inst = &insts[id];
    if (inst->op != IR_PTR_ADD || machine->operands[id].words != 2 ||
        machine->operands[id].home == HOME_UNIFORM)
        return false;
    const IrInst *base = &insts[inst->operands[0]];
    return (ir_is_leaf(base) || !flow_loop_contains(machine->flow, loop, base->block)) &&
           (machine->selected[inst->operands[1]].strength_reduced ||
            insts[inst->operands[1]].op == IR_PHI);
}

static double count_streams(const MachineFunction *machine, IrId block)
{
    const IrInst *insts = machine->function->insts.items;
    double streams = 0;
    for (size_t i = 0; i < machine->steps.count; i++) {
        IrId id = machine->steps.items[i].inst;
        IrId loop = ir_is_leaf(&insts[id]) ? IR_NONE : machine->flow->loop[insts[id].block];
        streams += loop != IR_NONE && flow_loop_contains(machine->flow, loop, block) &&
                   is_stream(machine, id, loop);
    }
    return streams;
}

static void add_steps(const IrInst *insts, const RegionDemand *region, bool in_loop, double *of)
{
    const Schedule *schedule = &region->min_pressure;
    double loads = 0, stores = 0, vector_loads = 0, fetches = 0, products = 0, mean_pressure = 0;
    for (size_t i = 0; i < region->graph.nodes.count; i++) {
        const MachineInst *step = region->graph.nodes.items[schedule->order[i]].step;
        const IrInst *inst = &insts[step->inst];
        bool is_load = inst->op == IR_LOAD || inst->op == IR_TILE_LOAD;
        vector_loads += is_load && inst->bytes >= VECTOR_BYTES;
        loads += is_load && inst->space <= SPACE_GLOBAL;
        stores += inst->op == IR_STORE && inst->space <= SPACE_GLOBAL;
        products += inst->op == IR_MMA;
        fetches += inst->op == IR_TEXTURE;
        mean_pressure += schedule->pressure[i] / (double)region->graph.nodes.count;
        if (inst->op == IR_CALL && i == schedule->peak_position)
            of[FEATURE_CALLEE] = step->scratch_words;
    }
    of[FEATURE_LOG_MEAN_PRESSURE] = log1p(mean_pressure);
    of[FEATURE_LOG_LOOP_LOADS] = in_loop ? log1p(loads) : 0;
    of[FEATURE_LOG_MANY_LOADS] = fmax(log1p(loads) - LOG_USUAL_LOADS, 0);
    of[FEATURE_LOG_PRODUCTS] = log1p(products);
    of[FEATURE_LOG_GLOBAL_STORES] = log1p(stores);
    of[FEATURE_LOG_VECTOR_LOADS] = log1p(vector_loads);
    of[FEATURE_TEXTURE_GAIN] = schedule->peak * log1p(fetches);
}

static void describe_region(Arena *arena, const Demand *demand, uint32_t index, double *of)
{
    const RegionDemand *region = &demand->regions[index];
    const IrInst *insts = demand->machine.function->insts.items;
    const SchedulingRegion *place = &demand->machine.regions.items[index];
    double least = region->min_pressure.peak, greatest = fmax(region->min_latency.peak, least);
    of[FEATURE_ONE] = 1;
    of[FEATURE_MIN_PRESSURE] = least;
    of[FEATURE_HEAVY_PRESSURE] = fmax(least - HEAVY_PRESSURE, 0);
    of[FEATURE_SOURCE_LOSS] = fmin(region->min_pressure.source_peak - least, least + LIFTED_FREELY);
    of[FEATURE_LOG_REGIONS] = log1p((double)demand->machine.regions.count);
    of[FEATURE_LATENCY_PRESSURE] = fmin(greatest, (2 * least) + LIFTED_FREELY);
    of[FEATURE_LOG_SLACK] = log1p(greatest - least);
    of[FEATURE_HEAVY_SLACK] = of[FEATURE_HEAVY_PRESSURE] * of[FEATURE_LOG_SLACK];
    of[FEATURE_LOG_LOADED] = log1p(count_loaded(arena, insts, region));
    of[FEATURE_STREAMS] = count_streams(&demand->machine, place->first_block);
    of[FEATURE_LOG_STREAMS] = log1p(of[FEATURE_STREAMS]);
    add_peak_words(arena, demand, index, of);
    add_steps(insts, region, place->loop_depth > 0, of);
}

static uint32_t count_carried(const Demand *demand)
{
    uint32_t most = 0;
    for (size_t i = 0; i < demand->machine.regions.count; i++) {
        const Graph *graph = &demand->regions[i].graph;
        uint32_t words = 0;
        for (size_t k = 0; k < graph->values.count && graph->values.items[k].live_in; k++) {
            const GraphValue *value = &graph->values.items[k];
            const IrInst *inst = &demand->machine.function->insts.items[value->id];
            if (inst->op == IR_PHI && value->home == HOME_GENERAL && ir_type_bits(inst->type) >= 32)
                words += value->words;
        }
        most = words > most ? words : most;
    }
    return most;
}

static uint32_t count_wgmma_words(const IrFunction *function)
{
    uint32_t most = 0;
    for (size_t id = 0; id < function->insts.count; id++) {
        const IrInst *inst = &function->insts.items[id];
        if (inst->op == IR_MMA && inst->tile->warpgroup && inst->result_count > most)
            most = inst->result_count;
    }
    return most;
}

Features features_compute(Arena *arena, const Demand *demand)
{
    Features features = {.carried_words = count_carried(demand),
                         .wgmma_words = count_wgmma_words(demand->machine.function)};
    describe_region(arena, demand, demand->pressure_region, features.of[PRESSURE_PEAK]);
    describe_region(arena, demand, demand->latency_region, features.of[LATENCY_PEAK]);
    double loss = (double)colouring_count(arena, demand) - demand_needed(demand);
    for (size_t peak = 0; peak < PEAK_COUNT; peak++)
        features.of[peak][FEATURE_COLOURING_LOSS] = fmin(loss, MOST_COLOURING_LOSS);
    return features;
}

void features_dump(FILE *out, const Features *features)
{
#define X(name)                                                                                    \
    fprintf(out, "%s %.4g %.4g\n", #name, features->of[PRESSURE_PEAK][FEATURE_##name],             \
            features->of[LATENCY_PEAK][FEATURE_##name]);
    FEATURES(X)
#undef X
    fprintf(out, "carried %u\n", features->carried_words);
}
