/* How many registers does a function need, and how many does it want?
 *
 * Each region is scheduled twice, and the function takes the highest peak of each kind. */
#include "analysis/resources/demand.h"

const float demand_weights[HOME_COUNT] = {
    [HOME_GENERAL] = 1, [HOME_ADDRESS] = 1,   [HOME_RECOMPUTABLE] = 0.7F, [HOME_DERIVED] = 0.4F,
    [HOME_HALF] = 0.5F, [HOME_INVARIANT] = 1, [HOME_UNIFORM] = 0.15F};

Demand demand_compute(Arena *arena, MachineFunction machine)
{
    RegionDemand *regions = ARENA_ARRAY(arena, RegionDemand, machine.regions.count);
    Demand demand = {machine, regions};
    for (uint32_t i = 0; i < machine.regions.count; i++) {
        RegionDemand *region = &regions[i];
        region->graph = graph_build(arena, &machine, &machine.regions.items[i], demand_weights);
        region->min_pressure = schedule_for_registers(arena, &region->graph);
        region->min_latency = schedule_for_latency(arena, &region->graph, &region->min_pressure);
        if (region->min_pressure.peak > demand_needed(&demand))
            demand.pressure_region = i;
        if (region->min_latency.peak > demand_wanted(&demand))
            demand.latency_region = i;
    }
    return demand;
}

float demand_needed(const Demand *demand)
{
    return demand->regions[demand->pressure_region].min_pressure.peak;
}

float demand_wanted(const Demand *demand)
{
    return demand->regions[demand->latency_region].min_latency.peak;
}

static void dump_values(FILE *out, const char *title, const IrIds *values)
{
    fprintf(out, "  %s:", title);
    for (size_t i = 0; i < values->count; i++)
        fprintf(out, " %%%u", values->items[i]);
    fputc('\n', out);
}

static void dump_schedule(FILE *out, const char *title, const Graph *graph,
                          const Schedule *schedule)
{
    fprintf(out, "  %s: peak %.1f, %u cycles:", title, schedule->peak, schedule->cycles);
    for (size_t i = 0; i < graph->nodes.count; i++)
        fprintf(out, " %%%u", graph->nodes.items[schedule->order[i]].step->inst);
    fputc('\n', out);
}

void demand_dump(FILE *out, const Demand *demand)
{
    for (size_t i = 0; i < demand->machine.regions.count; i++) {
        const SchedulingRegion *region = &demand->machine.regions.items[i];
        const RegionDemand *found = &demand->regions[i];
        fprintf(out, "region of blocks %u to %u, loop depth %u\n", region->first_block,
                region->end_block - 1, region->loop_depth);
        dump_values(out, "live in", &region->live_in);
        dump_values(out, "live out", &region->live_out);
        dump_schedule(out, "minimum pressure", &found->graph, &found->min_pressure);
        dump_schedule(out, "minimum latency", &found->graph, &found->min_latency);
    }
}
