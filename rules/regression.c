/* Like is compared with like: two measurements, or else two estimates. A measurement on one side
 * only can veto the estimates' verdict or make it certain, and the message then says so. */
#include <math.h>

#include "rules/rule.h"

/* One quantity, of which more is worse. The measurement is unknown if there is none. */
typedef struct {
    Figure estimate, measured;
} Reading;

static Figure best_of(Reading reading)
{
    return figure_known(reading.measured) ? reading.measured : reading.estimate;
}

static bool has_grown(Reading then, Reading now)
{
    if (figure_known(then.measured) && figure_known(now.measured))
        return now.measured.value > then.measured.value;
    if (!figure_known(then.estimate) || !figure_known(now.estimate))
        return false;
    if (figure_known(now.measured) && now.measured.value <= then.estimate.value)
        return false;
    return now.estimate.value > then.estimate.value;
}

static const char *reading_words(Arena *arena, Reading reading, const char *measured_by)
{
    Figure figure = best_of(reading);
    return arena_printf(arena, "%.0f (%s)", fabs(figure.value),
                        figure.basis == BASIS_MEASURED ? measured_by : basis_names[figure.basis]);
}

/* NULL if the quantity is no worse. */
static Verdict *compare(const Subject *subject, Verdicts *out, const char *what, Reading then,
                        Reading now)
{
    if (!has_grown(then, now))
        return NULL;
    Arena *arena = subject->arena;
    Verdict *verdict = verdict_add(
        subject, out, subject->kernel->at, "%s on %s: %s, against %s in the baseline", what,
        subject->kernel->arch, reading_words(arena, now, subject->kernel->resources.measured_by),
        reading_words(arena, then, subject->baseline->measured_by));
    verdict->topic = what;
    verdict->finding.remedy =
        "undo the change, or accept it with `warplint check --update-baseline`";
    verdict_claim_above(verdict, best_of(now), best_of(then).high);
    if (best_of(now).value > best_of(then).value && verdict->confidence == CONFIDENCE_NONE)
        verdict->confidence = CONFIDENCE_LIKELY;
    return verdict;
}

static Reading reading_of(const Snapshot *snapshot, Figure estimate, Figure measured)
{
    return (Reading){estimate, snapshot->measured_by ? measured : (Figure){0}};
}

/* Negated, so that more is worse. */
static Figure resident_blocks(const Subject *subject, const Snapshot *snapshot, Figure registers)
{
    const double counts[] = {registers.value, registers.low, registers.high};
    double blocks[COUNT_OF(counts)];
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        BlockNeeds needs = {snapshot->block_threads,
                            (uint32_t)fmin(counts[i], MAX_THREAD_REGISTERS), snapshot->shared_bytes,
                            1};
        blocks[i] = -(double)occupancy_blocks_per_sm(subject->gpu->arch, needs);
    }
    return figure_range(blocks[0], blocks[1], blocks[2], registers.basis);
}

static Reading blocks_reading(const Subject *subject, const Snapshot *snapshot)
{
    return reading_of(snapshot, resident_blocks(subject, snapshot, snapshot->estimate.registers),
                      resident_blocks(subject, snapshot, snapshot->measured.registers));
}

static void compare_blocks(const Subject *subject, Verdicts *out, const Snapshot *now)
{
    const Snapshot *then = subject->baseline;
    if (now->block_threads != then->block_threads)
        return;
    Verdict *verdict = compare(subject, out, "fewer resident blocks", blocks_reading(subject, then),
                               blocks_reading(subject, now));
    if (!verdict)
        return;
    Arena *arena = subject->arena;
    bool measured = now->measured_by && then->measured_by;
    verdict->finding.message =
        arena_printf(arena, "%s; registers %s -> %s, shared bytes %u -> %u, at %s%u threads",
                     verdict->finding.message,
                     figure_words(arena, (measured ? then->measured : then->estimate).registers),
                     figure_words(arena, (measured ? now->measured : now->estimate).registers),
                     then->shared_bytes, now->shared_bytes, now->block_assumed ? "an assumed " : "",
                     now->block_threads);
    verdict->rests_on_assumption = now->block_assumed;
}

static void check(const Subject *subject, Verdicts *out)
{
    const Snapshot *then = subject->baseline;
    /* A snapshot stands for the whole kernel, so it is compared at the first launch only. */
    if (!then || subject->launch != subject->kernel->launches.items)
        return;
    Snapshot now = snapshot_take(subject->kernel);
    /* Spills lie in the stack frame, so they would be reported twice. */
    if (!compare(subject, out, "more bytes spilled",
                 reading_of(then, then->estimate.spill_bytes, then->measured.spill_bytes),
                 reading_of(&now, now.estimate.spill_bytes, now.measured.spill_bytes)))
        compare(subject, out, "more bytes of local memory",
                reading_of(then, then->estimate.stack_bytes, then->measured.stack_bytes),
                reading_of(&now, now.estimate.stack_bytes, now.measured.stack_bytes));
    compare_blocks(subject, out, &now);

    /* Never shown: it has nvcc asked about a kernel whose estimate has moved. */
    if (then->measured_by && !now.measured_by &&
        now.estimate.registers.value != then->estimate.registers.value) {
        Verdict *verdict = verdict_add(subject, out, subject->kernel->at, "the kernel has changed");
        verdict->confidence = CONFIDENCE_NONE;
        verdict->rests_on_estimate = true;
    }
}

const Rule rule_regression = {
    .name = "regression",
    .severity = SEVERITY_ERROR,
    .summary = "New spills, new local memory or a lost resident block, against the baseline",
    .why = "These three slow a kernel without any message from the compiler, and are usually found "
           "months after the commit that caused them. The baseline holds each kernel's figures, "
           "and the finding gives the basis of both sides. Between estimates it is an error only "
           "if their ranges do not overlap; a baseline written with `--measure` is exact.",
    .fix = "Undo or rework the change. If it is worth its cost, run "
           "`warplint check --update-baseline` and commit the result with it.",
    .before = "__shared__ float tile[96][96];   // was [64][64]: 6 blocks per SM instead of 8\n",
    .after = "__shared__ float tile[64][96];\n",
    .check = check,
};
