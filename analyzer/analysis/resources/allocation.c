/* How many registers does ptxas take?
 *
 * It aims at the highest occupancy at which the kernel fits, and spends what that step
 * leaves on hiding latency, as far as it has a use for them. A budget from the programmer replaces
 * the step. It spills only if the cap is below the least that the kernel can do with. These three
 * amounts are fitted sums of the kernel's features; tools/registers/fit.py mirrors that part.
 * No sum may go below what a loop carries or a wgmma adds up, which nothing can recompute. */
#include "analysis/resources/allocation.h"

#include <math.h>

#include "analysis/resources/fit.h"

enum {
    EMPTY_KERNEL_REGISTERS = 4,
    RESERVED_REGISTERS = 2,
    NEAR_STEP_REGISTERS = 2,
    /* Beside what a loop carries: the reserved registers, an address and a temporary. */
    USUAL_BESIDE_CARRIED = 7,
    /* The accumulators of wgmma start at R24, and the reserved registers follow them. */
    BESIDE_WGMMA = 24 + RESERVED_REGISTERS,
    /* Once ptxas spills: on aligned groups for what it loads back, and on its way of choosing. */
    WASTED_REGISTERS = 4,
};

/* How far the least count, and the spill code for each register lacking, can be off. */
#define LEAST_LOW 0.6
#define LEAST_HIGH 1.3
#define SPILL_CODE_FACTOR 4.0

static double sum(const FitTerm *terms, const Features *features, const Arch *arch)
{
    uint32_t carried = features->carried_words;
    double largest = carried > 0 ? carried + USUAL_BESIDE_CARRIED : EMPTY_KERNEL_REGISTERS;
    if (features->wgmma_words > 0)
        largest = fmax(largest, features->wgmma_words + BESIDE_WGMMA);
    for (size_t peak = 0; peak < PEAK_COUNT; peak++) {
        double total = 0;
        for (const FitTerm *term = terms; term->weight != 0; term++)
            if (arch->number >= term->first_arch)
                total += term->weight * features->of[peak][term->feature];
        largest = fmax(largest, total);
    }
    return largest;
}

static double step_above(const Cap *cap, double registers)
{
    uint32_t i = 0;
    while (i + 1 < cap->step_count && cap->steps[i] < registers)
        i++;
    return cap->steps[i];
}

static double bound(Bound by, double value)
{
    return (value * by.factor) + by.offset;
}

/* ptxas gives up a step more readily for a kernel that could hide much latency. */
static Figure count_registers(const Fit *fit, const Demand *demand, const Features *features,
                              const Arch *arch, const Cap *cap)
{
    double wanted = sum(fit->wanted, features, arch);
    if (cap->budgeted)
        wanted *= fit->budget_factor *
                  exp(fit->budget_growth * features->of[LATENCY_PEAK][FEATURE_LOG_MANY_LOADS]);
    double step_demand = sum(fit->step_demand, features, arch);
    step_demand *= pow(wanted / step_demand, fit->step_pull);
    double likely = fmin(wanted, step_above(cap, step_demand));
    double low =
        fmin(bound(fit->wanted_low, wanted), bound(fit->target_low, step_above(cap, step_demand)));
    low = fmax(low, fmin(features->carried_words + EMPTY_KERNEL_REGISTERS, cap->registers));
    /* Where the step leaves room, it may hide all the latency that there is. */
    double high =
        fmin(fmax(bound(fit->wanted_high, wanted), demand_wanted(demand) + RESERVED_REGISTERS),
             step_above(cap, bound(fit->step_demand_high, step_demand)));
    /* Counts gather at the steps, so a range does not end just short of one. */
    if (step_above(cap, high) - high <= NEAR_STEP_REGISTERS)
        high = step_above(cap, high);
    return figure_range(round(likely), round(fmin(low, likely)), round(fmax(high, likely)),
                        BASIS_ESTIMATED);
}

/* `words` is the likely amount. Each register that may be lacking spills one word at least. */
static Figure spill_bytes(Figure least, Cap cap, double words)
{
    double fewest = fmax(least.low - cap.raised_registers, 0) / SPILL_CODE_FACTOR;
    double most = fmax(least.high - cap.raised_registers, words) * SPILL_CODE_FACTOR;
    return figure_range(ceil(words) * WORD_BYTES, ceil(fmin(fewest, words)) * WORD_BYTES,
                        ceil(most) * WORD_BYTES, BASIS_ESTIMATED);
}

/* The stores and loads that no region accounts for go into the entry block. */
static void place_spills(Arena *arena, const Fit *fit, const Demand *demand, double excess,
                         Allocation *allocation)
{
    SpillCode code = spills_place(arena, demand, excess);
    code.stores[0] += (float)fmax(excess - code.all_stores, 0);
    code.all_stores = fmax(code.all_stores, excess);
    code.loads[0] += (float)fmax(code.all_stores - code.all_loads, 0);
    code.all_loads = fmax(code.all_loads, code.all_stores);
    allocation->placed_words = code.all_stores;
    if (excess > 0) {
        double scale = fit->spill_words * pow(excess, fit->spill_growth) *
                       pow(code.all_stores / excess, fit->spill_repeats) *
                       pow((double)demand->machine.regions.count + 1, fit->spill_regions) /
                       code.all_stores;
        for (size_t block = 0; block < demand->machine.function->blocks.count; block++) {
            code.stores[block] *= (float)scale;
            code.loads[block] *= (float)scale;
        }
        code.all_stores *= scale;
        code.all_loads *= scale;
    }
    allocation->spills = code;
}

Allocation allocation_estimate(Arena *arena, const Demand *demand, const Features *features,
                               const Arch *arch, Cap cap)
{
    const Fit *fit = features->from_ptx ? &register_fit_ptx : &register_fit;
    Figure registers = count_registers(fit, demand, features, arch, &cap);
    double fewest = round(sum(fit->least, features, arch));
    if (cap.redistributed)
        registers = figure_of(cap.registers, BASIS_ESTIMATED);
    else if (fewest > cap.registers)
        registers.value = registers.high = cap.registers;
    else
        fewest = fmin(fewest, registers.value);
    Figure least = figure_range(fewest, round(fewest * LEAST_LOW), round(fewest * LEAST_HIGH),
                                BASIS_ESTIMATED);
    least.low = fmax(least.low, fmin(features->carried_words, fewest));
    registers.low =
        fmax(registers.low, fmin(fmax(least.low, EMPTY_KERNEL_REGISTERS), registers.value));
    Allocation allocation = {.registers = registers,
                             .least_registers = least,
                             .lacking_registers = fmax(fewest - cap.raised_registers, 0)};
    double lacking = allocation.lacking_registers;
    double excess = lacking > 0 ? lacking + WASTED_REGISTERS : 0;
    place_spills(arena, fit, demand, excess, &allocation);
    double stores = allocation.spills.all_stores;
    allocation.frame_bytes = spill_bytes(least, cap, fmin(excess * fit->frame_words, stores));
    allocation.store_bytes = spill_bytes(least, cap, stores);
    allocation.load_bytes = spill_bytes(least, cap, allocation.spills.all_loads);
    return allocation;
}
