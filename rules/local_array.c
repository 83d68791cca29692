#include <math.h>

#include "base/units.h"
#include "rules/rule.h"
#include "rules/support/price.h"

/* A variable this large is worth a note for its memory alone, and a reservation this large a
 * warning. */
static const double large_variable_bytes = 512, costly_share_of_memory = 0.1;
static const double default_stack_bytes = 1024;
/* A larger array is hard to fit in registers, or in shared memory for every thread. */
static const double easily_held_bytes = 128;
/* Beyond this, shared memory cannot hold one for each thread of even a modest block. */
static const double most_bytes_on_chip = 1024;

static const struct {
    const char *cause, *remedy;
} wording[] = {
    [LOCAL_RUN_TIME_INDEX] = {"this index is not known at compile time",
                              "make every index constant (unroll the loops over the array), or "
                              "move the array to shared memory"},
    [LOCAL_CONSTANT_TABLE] = {"each thread copies the table there for this index",
                              "declare it static const, so that all threads read one copy"},
    [LOCAL_ADDRESS_ESCAPES] = {"its address escapes here",
                               "inline the function that takes it, or pass the values instead"},
    [LOCAL_PARAMETER_COPY] =
        {"each thread copies the parameter for this access",
         "declare the parameter const __grid_constant__, and do not write to it"},
};

/* The variable's part of the local traffic: by name where the accesses have one, else by size. */
static double part_of_traffic(const Subject *subject, const LocalVariable *variable)
{
    const Traffic *traffic = &subject->launch->traffic;
    double sectors = traffic->work.local_load.sectors + traffic->work.local_store.sectors;
    double own = 0;
    for (size_t i = 0; i < traffic->accesses.count; i++) {
        const Access *access = &traffic->accesses.items[i];
        if (access->memory == MEMORY_LOCAL && text_equal(access->variable, variable->name))
            own += access->transactions.value;
    }
    if (variable->cause == LOCAL_CONSTANT_TABLE)
        own += traffic->work.warps * variable->bytes * WARP_SIZE / SECTOR_BYTES;
    if (own > 0 && sectors > 0)
        return fmin(own / sectors, 1);
    return fmin(variable->bytes / subject->kernel->resources.usage.stack_bytes.value, 1);
}

/* Loaded data chooses the element, or decides how often a counter moves, so unrolling is no cure.
 */
static bool is_indexed_by_data(const Subject *subject, const LocalVariable *variable)
{
    const Traffic *traffic = &subject->launch->traffic;
    for (size_t i = 0; i < traffic->accesses.count; i++) {
        const Access *access = &traffic->accesses.items[i];
        if (access->memory == MEMORY_LOCAL && text_equal(access->variable, variable->name) &&
            access->pattern == PATTERN_DATA_DEPENDENT)
            return true;
    }
    return false;
}

/* The driver sets a frame aside for every thread that the GPU can hold, whatever the launch. */
static void add_reservation(const Subject *subject, Verdict *verdict)
{
    Arena *arena = subject->arena;
    const Gpu *gpu = subject->gpu;
    double frame = subject->kernel->resources.usage.stack_bytes.value;
    double reserved = frame * gpu->sm_count * gpu->arch->warps_per_sm * (double)WARP_SIZE;
    verdict->finding.message = arena_printf(
        arena, "%s; a frame of %s for each resident thread reserves %s of device memory on %s",
        verdict->finding.message, units_exact_bytes(arena, frame), units_bytes(arena, reserved),
        gpu->name);
    if (frame <= default_stack_bytes)
        verdict->finding.message =
            arena_printf(arena, "%s, which the default stack limit already sets aside",
                         verdict->finding.message);
    if (verdict->finding.cost_share < 0.01)
        verdict->finding.cost = "device memory, rather than time";
    verdict->stands_unpriced = true;
    verdict->priced = reserved < costly_share_of_memory * gpu->memory_gb * 1e9;
    verdict->is_minor &= verdict->priced;
    if (!verdict->priced)
        verdict->finding.remedy =
            "make it smaller: size it for the case at hand with a template "
            "parameter, or allocate it in global memory for the threads that are launched";
}

static bool is_largest(const Resources *resources, const LocalVariable *variable)
{
    for (const LocalVariable *other = resources->locals.items;
         other < resources->locals.items + resources->locals.count; other++)
        if (other->bytes > variable->bytes || (other->bytes == variable->bytes && other < variable))
            return false;
    return true;
}

static void check(const Subject *subject, Verdicts *out)
{
    Arena *arena = subject->arena;
    const Resources *resources = &subject->kernel->resources;
    Figure frame = resources->usage.stack_bytes;
    for (size_t i = 0; i < resources->locals.count; i++) {
        const LocalVariable *variable = &resources->locals.items[i];
        /* A frame smaller than the variable shows that ptxas kept it in registers after all. */
        if (variable->cause == LOCAL_LIBRARY || !figure_known(frame) || frame.value <= 0 ||
            frame.value < variable->bytes)
            continue;
        Verdict *verdict =
            verdict_add(subject, out, variable->cause_at, "%s (%s) is in local memory, because %s",
                        name_words(arena, variable->name, "an array"),
                        units_exact_bytes(arena, variable->bytes), wording[variable->cause].cause);
        verdict->topic = variable->name;
        verdict->is_habit = true;
        verdict->finding.remedy = wording[variable->cause].remedy;
        verdict_claim_above(verdict, frame, variable->certain ? 0 : variable->bytes - 1.0);
        verdict_price(subject, verdict,
                      price_of_cause(subject, LOSS_LOCAL_MEMORY) *
                          part_of_traffic(subject, variable));
        double effort = variable->bytes > easily_held_bytes ? 2 : 1;
        if (variable->cause == LOCAL_RUN_TIME_INDEX && is_indexed_by_data(subject, variable)) {
            verdict->finding.remedy = "the index depends on data, so no unrolling makes it "
                                      "constant: give each thread a column of a shared array";
            effort *= 3;
        }
        verdict->is_minor = variable->cause == LOCAL_RUN_TIME_INDEX &&
                            !worth_rework(verdict->finding.cost_share / effort);
        if (variable->bytes < large_variable_bytes)
            continue;
        bool is_copy =
            variable->cause == LOCAL_PARAMETER_COPY || variable->cause == LOCAL_CONSTANT_TABLE;
        if (!is_copy)
            verdict->finding.remedy = "it is too large for registers: size it for the case at hand "
                                      "with a template parameter, or keep it in global memory, "
                                      "once for all threads if they share its values";
        if (!is_copy && variable->bytes > most_bytes_on_chip) {
            verdict->finding.remedy =
                "no faster memory can hold it, so leave it unless it can be "
                "smaller: size it for the case at hand with a template "
                "parameter, or keep one for all threads if they share its values";
            verdict->is_minor = true;
        }
        if (is_largest(resources, variable))
            add_reservation(subject, verdict);
    }
}

const Rule rule_local_array = {
    .name = "local-array",
    .severity = SEVERITY_WARNING,
    .summary = "An array that lives in local memory instead of registers",
    .why = "Registers cannot be indexed at run time. An array with such an index, or whose address "
           "reaches a function that is not inlined, moves to local memory, which costs as much as "
           "global memory. An array inside a by-value parameter can make every thread copy the "
           "whole parameter there first. The driver also reserves the frame for every thread that "
           "the GPU can hold, so a large array is reported even where it costs no time.",
    .fix = "Make the indices constant by unrolling, move the array to shared memory, declare a "
           "table of constants `static const`, or declare the parameter `const __grid_constant__`.",
    .before = "float window[8];\n"
              "for (int k = 0; k < taps; k++)\n"
              "    window[k] = x[i + k];\n",
    .after = "float window[8];\n"
             "#pragma unroll\n"
             "for (int k = 0; k < 8; k++)\n"
             "    if (k < taps)\n"
             "        window[k] = x[i + k];\n",
    .check = check,
};
