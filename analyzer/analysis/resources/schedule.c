/* In which order would ptxas issue a region's steps?
 *
 * It first orders them to need few registers, and then lifts loads and independent chains to hide
 * latency until it meets its register target. Both are list schedulers here, the first working up
 * from the end and the second down from the start. The second has no target, so ptxas's order lies
 * between the two. Each looks at a bounded number of candidates, so the time is linear in the size
 * of the region. */
#include "analysis/resources/schedule.h"

#include <math.h>

enum {
    MOST_CANDIDATES = 96,
    LOOKAHEAD_STEPS = 160,
    HIGH_PRESSURE = 28,
    SPILLING_PRESSURE = 150,
    MANY_READERS = 8,
    SETTLING_STEPS = 256,
    LONG_WAIT_CYCLES = 20
};

#define LINGERING_GROWTH 1.5F
#define PATIENT_STORE_GROWTH 0.9F

/* The live values, while steps are issued from the start. */
typedef struct {
    const Graph *graph;
    uint32_t *readers_left;
    float live;
} LiveCount;

static LiveCount tally_new(Arena *arena, const Graph *graph)
{
    LiveCount tally = {graph, ARENA_ARRAY(arena, uint32_t, graph->values.count), 0};
    for (size_t i = 0; i < graph->values.count; i++) {
        const GraphValue *value = &graph->values.items[i];
        tally.readers_left[i] = value->readers;
        if (value->live_in && value->readers)
            tally.live += value->weight;
    }
    return tally;
}

static float defined_weight(const Graph *graph, const GraphNode *node)
{
    float weight = 0;
    for (uint32_t i = node->first_value; i < node->end_value; i++)
        if (graph->values.items[i].readers)
            weight += graph->values.items[i].weight;
    return weight;
}

static float freed_weight(const LiveCount *tally, const GraphNode *node)
{
    float weight = 0;
    for (size_t i = 0; i < node->inputs.count; i++)
        if (tally->readers_left[node->inputs.items[i]] == 1)
            weight += tally->graph->values.items[node->inputs.items[i]].weight;
    return weight;
}

/* Returns the pressure during the step. */
static float tally_issue(LiveCount *tally, const GraphNode *node)
{
    float kept = tally->live - freed_weight(tally, node);
    float during = fmaxf(tally->live + (float)node->step->loose_words,
                         kept + (float)node->step->scratch_words);
    for (size_t i = 0; i < node->inputs.count; i++)
        tally->readers_left[node->inputs.items[i]]--;
    tally->live = kept + defined_weight(tally->graph, node);
    return fmaxf(during, tally->live);
}

/* Issues a node no earlier than `now`, and returns when the next one may go. */
static uint32_t clock_issue(const Graph *graph, uint32_t index, uint32_t now, uint32_t *ready_at)
{
    const GraphNode *node = &graph->nodes.items[index];
    uint32_t start = now > ready_at[index] ? now : ready_at[index];
    for (size_t i = 0; i < node->successors.count; i++) {
        ScheduleEdge edge = node->successors.items[i];
        if (ready_at[edge.node] < start + edge.latency_cycles)
            ready_at[edge.node] = start + edge.latency_cycles;
    }
    return start + node->step->issue_cycles;
}

static Schedule measure(Arena *arena, const Graph *graph, const uint32_t *order)
{
    LiveCount tally = tally_new(arena, graph);
    float *pressure = ARENA_ARRAY(arena, float, graph->nodes.count);
    uint32_t *ready_at = ARENA_ARRAY(arena, uint32_t, graph->nodes.count);
    Schedule schedule = {order, pressure, tally.live};
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        pressure[i] = tally_issue(&tally, &graph->nodes.items[order[i]]);
        schedule.cycles = clock_issue(graph, order[i], schedule.cycles, ready_at);
        if (pressure[i] > schedule.peak) {
            schedule.peak = pressure[i];
            schedule.peak_position = i;
        }
    }
    return schedule;
}

static Schedule in_source_order(Arena *arena, const Graph *graph)
{
    uint32_t *order = ARENA_ARRAY(arena, uint32_t, graph->nodes.count);
    for (uint32_t i = 0; i < graph->nodes.count; i++)
        order[i] = i;
    return measure(arena, graph, order);
}

/* How to choose among the steps that free no register. */
typedef enum {
    BY_SOURCE,
    BY_GROWTH,
    /* And puts off a step whose input would stay live for a reader that cannot go yet. That lets
     * sums which share their loads advance in step, however far apart the source has them. */
    BY_PATIENCE,
} Preference;

/* An address that many accesses share must not hold all of them back. */
static float patient_weight(const GraphValue *value, uint32_t unready)
{
    if (value->home != HOME_GENERAL && value->readers >= MANY_READERS)
        return 0;
    return value->weight * (unready > 0 ? LINGERING_GROWTH : 1);
}

/* How much more is live before the node than after it. `unready` counts each value's readers that
 * cannot go yet. */
static float growth_upwards(const Graph *graph, const GraphNode *node, const bool *live,
                            const uint32_t *unready, Preference preference)
{
    float growth = -defined_weight(graph, node);
    for (size_t i = 0; i < node->inputs.count; i++) {
        uint32_t index = node->inputs.items[i];
        const GraphValue *value = &graph->values.items[index];
        if (!live[index])
            growth +=
                preference == BY_PATIENCE ? patient_weight(value, unready[index]) : value->weight;
    }
    /* Until the stores are placed, their sums cannot advance and no load can go. */
    if (preference == BY_PATIENCE && node->first_value == node->end_value)
        return fminf(growth, PATIENT_STORE_GROWTH);
    return preference != BY_SOURCE ? growth : growth < 0 ? -1 : 0;
}

static void make_ready(Arena *arena, const Graph *graph, uint32_t index, IrIds *ready,
                       uint32_t *unready)
{
    const IrIds *inputs = &graph->nodes.items[index].inputs;
    for (size_t i = 0; i < inputs->count; i++)
        unready[inputs->items[i]]--;
    VEC_PUSH(arena, ready, index);
}

/* From the end upwards. A step that frees registers goes at once. */
static Schedule order_upwards(Arena *arena, const Graph *graph, Preference preference)
{
    size_t count = graph->nodes.count;
    uint32_t *order = ARENA_ARRAY(arena, uint32_t, count);
    uint32_t *waiting = ARENA_ARRAY(arena, uint32_t, count);
    bool *live = ARENA_ARRAY(arena, bool, graph->values.count);
    IrIds ready = {0};
    uint32_t *unready = ARENA_ARRAY(arena, uint32_t, graph->values.count);
    for (size_t i = 0; i < graph->values.count; i++) {
        live[i] = graph->values.items[i].live_out;
        unready[i] = graph->values.items[i].readers;
    }
    for (uint32_t i = 0; i < count; i++) {
        waiting[i] = (uint32_t)graph->nodes.items[i].successors.count;
        if (waiting[i] == 0)
            make_ready(arena, graph, i, &ready, unready);
    }
    while (ready.count) {
        size_t best = ready.count - 1;
        float least = INFINITY;
        size_t oldest = ready.count > MOST_CANDIDATES ? ready.count - MOST_CANDIDATES : 0;
        for (size_t i = ready.count; i-- > oldest;) {
            float growth = growth_upwards(graph, &graph->nodes.items[ready.items[i]], live, unready,
                                          preference);
            if (growth < least || (growth == least && ready.items[i] > ready.items[best])) {
                least = growth;
                best = i;
            }
        }
        const GraphNode *node = &graph->nodes.items[ready.items[best]];
        order[--count] = ready.items[best];
        for (ready.count--; best < ready.count; best++)
            ready.items[best] = ready.items[best + 1];
        for (size_t i = 0; i < node->inputs.count; i++)
            live[node->inputs.items[i]] = true;
        for (size_t i = 0; i < node->predecessors.count; i++)
            if (--waiting[node->predecessors.items[i].node] == 0)
                make_ready(arena, graph, node->predecessors.items[i].node, &ready, unready);
    }
    return measure(arena, graph, order);
}

/* Of the next few that are not yet seen, the one with the longest chain of steps behind it; else
 * IR_NONE. `first` skips those that are known to be seen. */
static uint32_t deepest_predecessor(const Edges *predecessors, uint32_t *first,
                                    const uint32_t *depths, const bool *seen)
{
    while (*first < predecessors->count && seen[predecessors->items[*first].node])
        ++*first;
    uint32_t best = IR_NONE;
    for (size_t i = *first; i < predecessors->count && i < *first + MOST_CANDIDATES; i++) {
        uint32_t each = predecessors->items[i].node;
        if (!seen[each] && (best == IR_NONE || depths[each] > depths[best]))
            best = each;
    }
    return best;
}

static bool is_outcome(const Graph *graph, const GraphNode *node)
{
    for (uint32_t i = node->first_value; i < node->end_value; i++)
        if (graph->values.items[i].live_out)
            return true;
    return node->successors.count == 0 || node->first_value == node->end_value;
}

/* One outcome at a time with all that it depends on, the deepest operand first, as Sethi and Ullman
 * order an expression. */
static const uint32_t *order_by_outcome(Arena *arena, const Graph *graph)
{
    size_t count = graph->nodes.count, placed = 0;
    uint32_t *depths = ARENA_ARRAY(arena, uint32_t, count);
    uint32_t *firsts = ARENA_ARRAY(arena, uint32_t, count);
    bool *seen = ARENA_ARRAY(arena, bool, count);
    uint32_t *order = ARENA_ARRAY(arena, uint32_t, count);
    IrIds path = {0};
    for (uint32_t i = 0; i < count; i++) {
        const GraphNode *node = &graph->nodes.items[i];
        for (size_t k = 0; k < node->predecessors.count; k++)
            if (depths[i] <= depths[node->predecessors.items[k].node])
                depths[i] = depths[node->predecessors.items[k].node] + 1;
        if (!is_outcome(graph, node))
            continue;
        seen[i] = true;
        VEC_PUSH(arena, &path, i);
        while (path.count) {
            uint32_t last = *VEC_LAST(&path);
            uint32_t next = deepest_predecessor(&graph->nodes.items[last].predecessors,
                                                &firsts[last], depths, seen);
            if (next == IR_NONE) {
                order[placed++] = path.items[--path.count];
            } else {
                seen[next] = true;
                VEC_PUSH(arena, &path, next);
            }
        }
    }
    return order;
}

/* Follows `base`, but a step that adds no pressure goes as soon as it can. */
static Schedule settle(Arena *arena, const Graph *graph, const uint32_t *base)
{
    size_t count = graph->nodes.count, head = 0;
    uint32_t *order = ARENA_ARRAY(arena, uint32_t, count);
    uint32_t *waiting = ARENA_ARRAY(arena, uint32_t, count); /* an issued node waits for IR_NONE */
    LiveCount tally = tally_new(arena, graph);
    for (size_t i = 0; i < count; i++)
        waiting[i] = (uint32_t)graph->nodes.items[i].predecessors.count;
    for (size_t i = 0; i < count; i++) {
        while (waiting[base[head]] == IR_NONE)
            head++;
        order[i] = base[head];
        for (size_t k = head; k < count && k < head + SETTLING_STEPS; k++) {
            const GraphNode *node = &graph->nodes.items[base[k]];
            if (waiting[base[k]] == 0 && node->inputs.count &&
                defined_weight(graph, node) <= freed_weight(&tally, node)) {
                order[i] = base[k];
                break;
            }
        }
        const GraphNode *node = &graph->nodes.items[order[i]];
        tally_issue(&tally, node);
        waiting[order[i]] = IR_NONE;
        for (size_t k = 0; k < node->successors.count; k++)
            waiting[node->successors.items[k].node]--;
    }
    return measure(arena, graph, order);
}

/* The accesses stay in the source's order, and each other step follows the last one that it needs.
 * So fragments that the source loads all at once are each used up before the next. */
static Schedule order_by_access(Arena *arena, const Graph *graph)
{
    size_t count = graph->nodes.count, placed = 0;
    uint32_t *leaders = ARENA_ARRAY(arena, uint32_t, count);
    bool *fed = ARENA_ARRAY(arena, bool, count);
    IrIds *followers = ARENA_ARRAY(arena, IrIds, count);
    for (uint32_t i = 0; i < count; i++) {
        const GraphNode *node = &graph->nodes.items[i];
        for (size_t k = 0; k < node->predecessors.count; k++) {
            uint32_t earlier = node->predecessors.items[k].node;
            leaders[i] = leaders[earlier] > leaders[i] ? leaders[earlier] : leaders[i];
            fed[i] |= fed[earlier];
        }
        if (node->step->order != ORDER_NONE || !fed[i])
            leaders[i] = i;
        fed[i] |= node->step->order != ORDER_NONE;
        VEC_PUSH(arena, &followers[leaders[i]], i);
    }
    uint32_t *order = ARENA_ARRAY(arena, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < followers[i].count; k++)
            order[placed++] = followers[i].items[k];
    return measure(arena, graph, order);
}

static Schedule lower_of(Schedule first, Schedule second)
{
    return second.peak < first.peak ? second : first;
}

Schedule schedule_for_registers(Arena *arena, const Graph *graph)
{
    Schedule source = in_source_order(arena, graph);
    Schedule best = lower_of(source, order_upwards(arena, graph, BY_SOURCE));
    best = lower_of(best, order_upwards(arena, graph, BY_GROWTH));
    if (best.peak > HIGH_PRESSURE) {
        best = lower_of(best, order_upwards(arena, graph, BY_PATIENCE));
        best = lower_of(best, settle(arena, graph, order_by_outcome(arena, graph)));
    }
    if (best.peak > SPILLING_PRESSURE)
        best = lower_of(best, order_by_access(arena, graph));
    best.source_peak = source.peak;
    return best;
}

/* A few neighbours hide the latency of arithmetic, so nothing is lifted far for its sake. */
static uint32_t long_wait(uint32_t latency_cycles)
{
    return latency_cycles >= LONG_WAIT_CYCLES ? latency_cycles : 0;
}

/* By node: the most cycles of long waits on a path from it to the end. */
static const uint32_t *path_lengths(Arena *arena, const Graph *graph)
{
    uint32_t *lengths = ARENA_ARRAY(arena, uint32_t, graph->nodes.count);
    for (size_t i = graph->nodes.count; i-- > 0;) {
        const GraphNode *node = &graph->nodes.items[i];
        lengths[i] =
            node->end_value > node->first_value ? long_wait(node->step->latency_cycles) : 0;
        for (size_t k = 0; k < node->successors.count; k++) {
            ScheduleEdge edge = node->successors.items[k];
            uint32_t length = long_wait(edge.latency_cycles) + lengths[edge.node];
            lengths[i] = length > lengths[i] ? length : lengths[i];
        }
    }
    return lengths;
}

typedef struct {
    const Graph *graph;
    const Schedule *base;
    const uint32_t *lengths;
    uint32_t *waiting, *ready_at; /* by node; an issued node waits for IR_NONE */
    uint32_t head;                /* the first position of the base order not yet issued */
    uint32_t now;
} Lifter;

/* Of the steps that can go soonest, the one with the longest path. */
static uint32_t choose_next(const Lifter *lifter)
{
    uint32_t best = IR_NONE, best_start = 0;
    for (uint32_t i = lifter->head;
         i < lifter->graph->nodes.count && i < lifter->head + LOOKAHEAD_STEPS; i++) {
        uint32_t index = lifter->base->order[i];
        if (lifter->waiting[index] != 0)
            continue;
        uint32_t start =
            lifter->ready_at[index] > lifter->now ? lifter->ready_at[index] : lifter->now;
        if (best == IR_NONE || start < best_start ||
            (start == best_start && lifter->lengths[index] > lifter->lengths[best])) {
            best = index;
            best_start = start;
        }
    }
    return best;
}

Schedule schedule_for_latency(Arena *arena, const Graph *graph, const Schedule *base)
{
    size_t count = graph->nodes.count;
    Lifter lifter = {.graph = graph,
                     .base = base,
                     .lengths = path_lengths(arena, graph),
                     .waiting = ARENA_ARRAY(arena, uint32_t, count),
                     .ready_at = ARENA_ARRAY(arena, uint32_t, count)};
    uint32_t *order = ARENA_ARRAY(arena, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        lifter.waiting[i] = (uint32_t)graph->nodes.items[i].predecessors.count;
    for (size_t i = 0; i < count; i++) {
        while (lifter.waiting[base->order[lifter.head]] == IR_NONE)
            lifter.head++;
        order[i] = choose_next(&lifter);
        const GraphNode *node = &graph->nodes.items[order[i]];
        lifter.waiting[order[i]] = IR_NONE;
        for (size_t k = 0; k < node->successors.count; k++)
            lifter.waiting[node->successors.items[k].node]--;
        lifter.now = clock_issue(graph, order[i], lifter.now, lifter.ready_at);
    }
    return measure(arena, graph, order);
}

IrIds schedule_live_at_peak(Arena *arena, const Graph *graph, const Schedule *schedule)
{
    LiveCount tally = tally_new(arena, graph);
    bool *defined = ARENA_ARRAY(arena, bool, graph->values.count);
    for (uint32_t i = 0; i <= schedule->peak_position && i < graph->nodes.count; i++) {
        if (tally.live >= schedule->peak)
            break;
        const GraphNode *node = &graph->nodes.items[schedule->order[i]];
        tally_issue(&tally, node);
        for (uint32_t value = node->first_value; value < node->end_value; value++)
            defined[value] = true;
    }
    IrIds live = {0};
    for (uint32_t i = 0; i < graph->values.count; i++)
        if ((defined[i] || graph->values.items[i].live_in) && tally.readers_left[i])
            VEC_PUSH(arena, &live, i);
    return live;
}
