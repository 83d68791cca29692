#include "report/vitals.h"

#include <math.h>

#include "base/units.h"
#include "report/words.h"

const char *const vital_names[VITAL_COUNT] = {
    "registers",     "spill_store_bytes", "stack_bytes", "shared_bytes",
    "blocks_per_sm", "duration_ns",       "score",
};

const char vital_titles[] = "registers|spills|stack|shared|blocks/SM|time|score";

static const double SAME_TIME_SHARE = 0.01;

Vitals vitals_of(const Kernel *kernel, const Launch *launch)
{
    const Usage *usage = &kernel->resources.usage;
    Vitals vitals = {
        .figures = {[VITAL_REGISTERS] = usage->registers,
                    [VITAL_SPILLS] = usage->spill_store_bytes,
                    [VITAL_STACK] = usage->stack_bytes},
        .static_shared_bytes = usage->static_shared_bytes,
    };
    if (!launch)
        return vitals;
    Figure dynamic = launch->setup.dynamic_shared_bytes;
    vitals.dynamic_shared_bytes = dynamic;
    vitals.figures[VITAL_SHARED] = words_sum(usage->static_shared_bytes, dynamic);
    vitals.figures[VITAL_BLOCKS] = launch->rating.blocks_per_sm;
    vitals.figures[VITAL_TIME] = launch->rating.duration_ns;
    vitals.figures[VITAL_SCORE] = launch->rating.score;
    return vitals;
}

const Launch *vitals_main_launch(const Kernel *kernel)
{
    const Launch *longest = NULL;
    for (size_t i = 0; i < kernel->launches.count; i++) {
        const Launch *launch = &kernel->launches.items[i];
        if (!longest || launch->rating.duration_ns.value > longest->rating.duration_ns.value)
            longest = launch;
    }
    return longest;
}

static bool figure_differs(Figure a, Figure b, double tolerance)
{
    if (!figure_known(a) || !figure_known(b))
        return figure_known(a) != figure_known(b);
    return fabs(a.value - b.value) > tolerance;
}

bool vital_differs(const Vitals *a, const Vitals *b, Vital vital)
{
    if (vital == VITAL_SHARED)
        return figure_differs(a->static_shared_bytes, b->static_shared_bytes, 0) ||
               figure_differs(a->dynamic_shared_bytes, b->dynamic_shared_bytes, 0);
    Figure old = a->figures[vital];
    double tolerance = vital == VITAL_TIME ? SAME_TIME_SHARE * old.value : 0;
    return figure_differs(old, b->figures[vital], vital == VITAL_SCORE ? 1 : tolerance);
}

static const char *bytes_text(Arena *arena, Figure bytes)
{
    if (figure_known(bytes) && bytes.value == 0)
        return "0";
    return words_figure(arena, bytes, units_exact_bytes);
}

static const char *shared_text(Arena *arena, const Vitals *vitals)
{
    Figure dynamic = vitals->dynamic_shared_bytes;
    const char *fixed = bytes_text(arena, vitals->static_shared_bytes);
    if (figure_known(dynamic) && dynamic.value == 0)
        return fixed;
    return arena_printf(arena, "%s + %s dynamic", fixed, bytes_text(arena, dynamic));
}

const char *vital_text(Arena *arena, const Vitals *vitals, Vital vital)
{
    Figure figure = vitals->figures[vital];
    switch (vital) {
    case VITAL_SHARED:
        return shared_text(arena, vitals);
    case VITAL_SPILLS:
    case VITAL_STACK:
        return bytes_text(arena, figure);
    default:
        return words_figure(arena, figure, vital == VITAL_TIME ? units_duration : units_integer);
    }
}
