/* Orders of a region's steps, and the registers and time that each takes. */
#ifndef WARPLINT_ANALYSIS_RESOURCES_SCHEDULE_H
#define WARPLINT_ANALYSIS_RESOURCES_SCHEDULE_H

#include "analysis/resources/graph.h"

typedef struct {
    const uint32_t *order; /* the nodes, first to last */
    const float *pressure; /* by position in the order: the weight live during that step */
    float peak;
    uint32_t peak_position;
    uint32_t cycles;   /* for one warp alone */
    float source_peak; /* from schedule_for_registers: that of the source's order */
} Schedule;

/* The order with the lowest peak that a few heuristics find. */
Schedule schedule_for_registers(Arena *arena, const Graph *graph);

/* Moves steps of `base` up to hide latency, however many registers that takes. */
Schedule schedule_for_latency(Arena *arena, const Graph *graph, const Schedule *base);

/* The indices of the values that are live at the peak. */
IrIds schedule_live_at_peak(Arena *arena, const Graph *graph, const Schedule *schedule);

#endif
