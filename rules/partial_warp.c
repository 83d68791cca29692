#include <math.h>

#include "rules/rule.h"
#include "rules/support/price.h"

/* The same threads in fewer, full blocks: fewer instructions to issue, and blocks to dispatch. */
static double price_of_idle_lanes(const Subject *subject, double threads, double lanes)
{
    LaunchSetup setup = subject->launch->setup;
    Work work = subject->launch->traffic.work;
    double fill = threads / lanes;
    Pipes *pipes = &work.pipes;
    double *const counts[] = {
        &work.blocks,    &work.warps,    &work.busy_warps, &work.warp_instructions,
        &pipes->fp32,    &pipes->fp64,   &pipes->half,     &pipes->integer,
        &pipes->special, &pipes->memory, &pipes->control};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        *counts[i] *= fill;
    double blocks = ceil(setup_grid_blocks(&setup) * fill);
    setup.block[0] = (uint32_t)lanes;
    setup.grid[0] = (uint32_t)fmin(blocks, UINT32_MAX);
    setup.block[1] = setup.block[2] = setup.grid[1] = setup.grid[2] = 1;
    return fmax(price_of_facts(subject, NULL, &setup, &work),
                price_of_line(subject, LOSS_DIVERGENCE, (Loc){0}));
}

static void check(const Subject *subject, Verdicts *out)
{
    const LaunchSetup *setup = &subject->launch->setup;
    double threads = setup_block_threads(setup);
    double lanes = ceil(threads / (double)WARP_SIZE) * (double)WARP_SIZE;
    /* A single block is sized for its data, and has nothing to share its lanes with. */
    bool single_block = setup->grid_basis == BASIS_EXACT && setup_grid_blocks(setup) <= 1;
    if (setup->block_basis != BASIS_EXACT || setup->block_is_bound || threads == lanes ||
        threads > (double)MAX_BLOCK_THREADS || single_block)
        return;

    Verdict *verdict = verdict_add(
        subject, out, setup->site,
        "a block of %.0f thread%s is no multiple of 32, and leaves %.0f of its %.0f lanes idle",
        threads, text_plural((size_t)threads), lanes - threads, lanes);
    verdict->finding.remedy =
        arena_printf(subject->arena, "use a multiple of 32, such as %.0f", lanes);
    verdict->change = (Change){CHANGE_BLOCK_SIZE, (uint32_t)lanes, 0};
    verdict_price(subject, verdict, price_of_idle_lanes(subject, threads, lanes));
    /* A block with rows or with shared arrays has the shape of its tile, perhaps with a halo. In a
     * grid with rows, it is likely a row of the data. */
    bool has_tile = setup->block[0] != threads || setup->grid[1] > 1 ||
                    subject->kernel->resources.shared.count > 0;
    verdict->is_minor = has_tile && !worth_rework(verdict->finding.cost_share / 2);
    /* Blocks of one thread are the mark of a chore with few items, whatever size was guessed. */
    verdict->is_minor |= threads == 1 && setup->grid_basis == BASIS_ASSUMED;
}

const Rule rule_partial_warp = {
    .name = "partial-warp",
    .severity = SEVERITY_WARNING,
    .summary = "A block whose size is no multiple of 32",
    .why = "A block is run as whole warps. The spare lanes of its last warp take registers and "
           "issue slots and do nothing: 28 of 128 for a block of 100. The finding is given when "
           "that costs time, and never for a grid of one block.",
    .fix = "Use a multiple of 32, and guard the threads past the data.",
    .before = "scale<<<(n + 99) / 100, 100>>>(x, n);\n",
    .after = "scale<<<(n + 127) / 128, 128>>>(x, n);\n",
    .check = check,
};
