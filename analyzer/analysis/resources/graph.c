/* Which steps of a region must come before which?
 *
 * A step follows those that define its inputs. ptxas knows little of aliasing: it reorders a write
 * and another access of the same space only if they are different offsets from one address.
 * Nothing rises above a step that expands into branches, but what has no order of its own may sink
 * below it, since nvcc's order of such steps is not LLVM's. */
#include "analysis/resources/graph.h"

#include <assert.h>

#include "base/map.h"

enum { SPACE_COUNT = SPACE_PARAM + 1, MOST_WRITES_PASSED = 32 };

typedef struct {
    IrIds writes;
    IrIds reads; /* since the last write */
} Accesses;

typedef struct {
    Arena *arena;
    const MachineFunction *machine;
    const float *weights;
    IntMap value_of_id;
    IrIds definer; /* by value; IR_NONE if it is live in */
    Accesses accesses[SPACE_COUNT];
    uint32_t last_absolute; /* a node, or IR_NONE */
    Graph graph;
} GraphBuilder;

static void add_value(GraphBuilder *builder, IrId id, uint32_t definer)
{
    const Operand *operand = &builder->machine->operands[id];
    *intmap_slot(builder->arena, &builder->value_of_id, id) = builder->graph.values.count;
    VEC_PUSH(builder->arena, &builder->definer, definer);
    VEC_PUSH(builder->arena, &builder->graph.values,
             (GraphValue){id, operand->home, operand->words,
                          (float)operand->words * builder->weights[operand->home],
                          .live_in = definer == IR_NONE});
}

/* Liveness has made every value that a region reads either live in or defined before. */
static uint32_t value_index(const GraphBuilder *builder, IrId id)
{
    const uint64_t *index = intmap_find(&builder->value_of_id, id);
    assert(index && builder->definer.items && builder->graph.values.items);
    return (uint32_t)*index;
}

static void add_edge(GraphBuilder *builder, uint32_t from, uint32_t to, uint32_t latency_cycles)
{
    GraphNode *nodes = builder->graph.nodes.items;
    VEC_PUSH(builder->arena, &nodes[from].successors, (ScheduleEdge){to, latency_cycles});
    VEC_PUSH(builder->arena, &nodes[to].predecessors, (ScheduleEdge){from, latency_cycles});
}

typedef struct {
    IrId base;
    int64_t offset, bytes;
} MemoryRange;

static MemoryRange span_of(const GraphBuilder *builder, uint32_t node)
{
    const IrInst *insts = builder->machine->function->insts.items;
    const IrInst *inst = &insts[builder->graph.nodes.items[node].step->inst];
    if (inst->op != IR_LOAD && inst->op != IR_STORE)
        return (MemoryRange){IR_NONE};
    MemoryRange span = {inst->operands[0], (int32_t)inst->imm, inst->bytes};
    while (insts[span.base].op == IR_PTR_ADD &&
           insts[insts[span.base].operands[1]].op == IR_CONST) {
        const IrInst *sum = &insts[span.base];
        span.offset += (int32_t)((uint32_t)insts[sum->operands[1]].imm * (uint32_t)sum->imm);
        span.base = sum->operands[0];
    }
    return span;
}

static bool are_disjoint(MemoryRange a, MemoryRange b)
{
    return a.base != IR_NONE && a.base == b.base &&
           (a.offset + a.bytes <= b.offset || b.offset + b.bytes <= a.offset);
}

static void order_read(GraphBuilder *builder, uint32_t node, Accesses *accesses)
{
    MemoryRange span = span_of(builder, node);
    size_t count = accesses->writes.count;
    while (count > 0 && accesses->writes.count - count < MOST_WRITES_PASSED &&
           are_disjoint(span, span_of(builder, accesses->writes.items[count - 1])))
        count--;
    if (count > 0)
        add_edge(builder, accesses->writes.items[count - 1], node, 1);
    VEC_PUSH(builder->arena, &accesses->reads, node);
}

static void order_write(GraphBuilder *builder, uint32_t node, Accesses *accesses)
{
    if (accesses->writes.count)
        add_edge(builder, *VEC_LAST(&accesses->writes), node, 1);
    for (size_t i = 0; i < accesses->reads.count; i++)
        add_edge(builder, accesses->reads.items[i], node, 1);
    accesses->reads.count = 0;
    VEC_PUSH(builder->arena, &accesses->writes, node);
}

static void order_node(GraphBuilder *builder, uint32_t node)
{
    const MachineInst *step = builder->graph.nodes.items[node].step;
    IrSpace space = builder->machine->function->insts.items[step->inst].space;
    if (builder->last_absolute != IR_NONE)
        add_edge(builder, builder->last_absolute, node, 1);
    if (step->order == ORDER_ABSOLUTE) {
        for (uint32_t earlier = builder->last_absolute + 1; earlier < node; earlier++)
            if (builder->graph.nodes.items[earlier].step->order != ORDER_NONE)
                add_edge(builder, earlier, node, 1);
        builder->last_absolute = node;
        return;
    }
    for (unsigned each = SPACE_GLOBAL; each < SPACE_COUNT && step->order != ORDER_NONE; each++) {
        if (step->order != ORDER_MEMORY && space != SPACE_GENERIC && space != each)
            continue;
        if (step->order == ORDER_READ)
            order_read(builder, node, &builder->accesses[each]);
        else
            order_write(builder, node, &builder->accesses[each]);
    }
}

static void add_node(GraphBuilder *builder, const MachineInst *step)
{
    Graph *graph = &builder->graph;
    uint32_t index = (uint32_t)graph->nodes.count;
    VEC_PUSH(builder->arena, &graph->nodes,
             (GraphNode){.step = step, .first_value = (uint32_t)graph->values.count});
    GraphNode *node = VEC_LAST(&graph->nodes);
    for (size_t i = 0; i < step->inputs.count; i++) {
        uint32_t value = value_index(builder, step->inputs.items[i]);
        uint32_t definer = builder->definer.items[value];
        VEC_PUSH(builder->arena, &node->inputs, value);
        graph->values.items[value].readers++;
        if (definer != IR_NONE)
            add_edge(builder, definer, index, graph->nodes.items[definer].step->latency_cycles);
    }
    for (IrId id = step->first_result; id < step->end_result; id++)
        if (builder->machine->operands[id].words)
            add_value(builder, id, index);
    node->end_value = (uint32_t)graph->values.count;
    order_node(builder, index);
}

Graph graph_build(Arena *arena, const MachineFunction *machine, const SchedulingRegion *region,
                  const float *weights)
{
    GraphBuilder builder = {
        .arena = arena, .machine = machine, .weights = weights, .last_absolute = IR_NONE};
    for (size_t i = 0; i < region->live_in.count; i++)
        add_value(&builder, region->live_in.items[i], IR_NONE);
    for (uint32_t i = region->first_step; i < region->end_step; i++)
        add_node(&builder, &machine->steps.items[i]);
    for (size_t i = 0; i < region->live_out.count; i++) {
        uint32_t index = value_index(&builder, region->live_out.items[i]);
        builder.graph.values.items[index].live_out = true;
        builder.graph.values.items[index].readers++;
    }
    return builder.graph;
}
