/* The registers that a function needs at least, and those that it could put to use. */
#ifndef WARPLINT_ANALYSIS_RESOURCES_DEMAND_H
#define WARPLINT_ANALYSIS_RESOURCES_DEMAND_H

#include "analysis/resources/schedule.h"

typedef struct {
    Graph graph;
    Schedule min_pressure; /* ordered to need few registers */
    Schedule min_latency;  /* ordered to hide all the latency that it can */
} RegionDemand;

typedef struct {
    MachineFunction machine;
    const RegionDemand *regions;
    uint32_t pressure_region, latency_region; /* where each order has its peak */
} Demand;

/* The general registers that a word in each home takes, on average. */
extern const float demand_weights[HOME_COUNT];

Demand demand_compute(Arena *arena, MachineFunction machine);
void demand_dump(FILE *out, const Demand *demand);

float demand_needed(const Demand *demand);
float demand_wanted(const Demand *demand);

#endif
