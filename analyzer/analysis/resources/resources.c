#include "analysis/resources/resources.h"

#include "analysis/resources/cap.h"
#include "analysis/resources/shared_layout.h"

Resources resources_compute(Arena *arena, const IrModule *module, const IrFunction *kernel,
                            const Job *job, Placement *placement)
{
    Cap cap = cap_compute(arch_find(job->arch), kernel, &job->flags);
    Resources resources = {.bound_threads = kernel->max_threads,
                           .bound_blocks = kernel->min_blocks,
                           .cap_source = cap.source,
                           .cap_registers = cap.registers};
    Reach reach = reach_compute(arena, module, kernel);
    shared_layout_compute(arena, module, &reach, &resources);
    resources.usage = resources.estimate;
    *placement = (Placement){ARENA_ARRAY(arena, float, kernel->blocks.count),
                             ARENA_ARRAY(arena, float, kernel->blocks.count),
                             ARENA_ARRAY(arena, bool, module->variables.count)};
    return resources;
}
