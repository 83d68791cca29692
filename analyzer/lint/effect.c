#include "lint/effect.h"

#include <math.h>

#include "base/units.h"
#include "rules/rule.h"

/* What may remain of a fault's cost for it to count as cured, and the model's own jitter. */
static const double cured_share = 0.25, jitter_ratio = 1.02;
static const double least_speedup = 1.1;

/* The changed kernel is only estimated. Where the change leaves the estimate alone, the measurement
 * still holds, and keeps before and after comparable. */
static const Kernel *with_measurement(const Subject *subject, const Kernel *changed)
{
    const Resources *old = &subject->kernel->resources;
    if (!old->measured_by || changed->resources.measured_by ||
        changed->resources.cap_registers != old->cap_registers)
        return changed;
    Kernel *kernel = arena_copy(subject->arena, changed, 1, sizeof *changed);
    Figure shared = kernel->resources.usage.static_shared_bytes;
    kernel->resources.usage = old->usage;
    kernel->resources.usage.static_shared_bytes = shared;
    *kernel = kernel_rated(subject->arena, kernel, subject->gpu);
    return kernel;
}

static size_t count_errors(Subject subject, const Kernel *kernel)
{
    Verdicts verdicts = {0};
    size_t rule_count;
    const Rule *const *rules = rules_all(&rule_count);
    subject.kernel = kernel;
    subject.baseline = NULL;
    for (size_t i = 0; i < rule_count; i++)
        if (rules[i]->severity == SEVERITY_ERROR)
            rule_judge(rules[i], subject, &verdicts);
    size_t count = 0;
    for (size_t i = 0; i < verdicts.count; i++)
        count += verdicts.items[i].confidence == CONFIDENCE_CERTAIN;
    return count;
}

static bool is_cured(Subject subject, const Verdict *verdict, const Kernel *changed,
                     const Launch *launch)
{
    Verdicts again = {0};
    subject.kernel = changed;
    rule_judge(rules_find(verdict->finding.rule), subject, &again);
    for (size_t i = 0; i < again.count; i++) {
        const Verdict *left = &again.items[i];
        bool slight =
            left->priced && left->finding.cost_share < cured_share * verdict->finding.cost_share;
        if (left->launch == launch && text_equal(left->topic, verdict->topic) &&
            left->confidence != CONFIDENCE_NONE && !slight)
            return false;
    }
    return true;
}

static bool is_close(double a, double b)
{
    return a <= jitter_ratio * b && b <= jitter_ratio * a;
}

/* Otherwise the two times would say nothing about the edit. */
static bool is_same_problem(const Launch *before, const Launch *after, ChangeKind change)
{
    const LaunchSetup *old = &before->setup;
    const LaunchSetup *new = &after->setup;
    if (change == CHANGE_BLOCK_SIZE)
        return true;
    if (old->arguments.count != new->arguments.count ||
        setup_grid_blocks(old) != setup_grid_blocks(new))
        return false;
    for (size_t i = 0; i < old->arguments.count; i++)
        if (old->arguments.items[i].integer != new->arguments.items[i].integer)
            return false;
    const Work *then = &before->traffic.work;
    const Work *now = &after->traffic.work;
    return change != CHANGE_SWAP_AXES ||
           (is_close(then->global_load.lanes, now->global_load.lanes) &&
            is_close(then->global_store.lanes, now->global_store.lanes));
}

static double launched_threads(const Launch *launch)
{
    return setup_block_threads(&launch->setup) * setup_grid_blocks(&launch->setup);
}

/* Time is compared for each thread, since a changed block may not change the grid. */
static bool is_slower(const Launch *before, const Launch *after)
{
    double more_threads = launched_threads(after) / launched_threads(before);
    return after->rating.duration_ns.value >
           jitter_ratio * (more_threads > 1 ? more_threads : 1) * before->rating.duration_ns.value;
}

/* The same threads must do the same work, which a grid that did not follow the block rules out. */
static bool is_faster(const Launch *before, const Launch *after)
{
    double slack = fmax(setup_block_threads(&before->setup), setup_block_threads(&after->setup));
    const Work *then = &before->traffic.work;
    const Work *now = &after->traffic.work;
    return figure_known(after->rating.duration_ns) &&
           fabs(launched_threads(after) - launched_threads(before)) < slack &&
           is_close(then->global_store.lanes, now->global_store.lanes) &&
           least_speedup * after->rating.duration_ns.value < before->rating.duration_ns.value;
}

static void add_change(Text *text, const char *what, const char *before, const char *after)
{
    if (!text_equal(before, after))
        text_printf(text, "%s%s %s -> %s", text->length > 0 ? ", " : "", what, before, after);
}

static const char *duration_words(Arena *arena, const Launch *launch)
{
    Figure duration = launch->rating.duration_ns;
    return figure_known(duration) ? units_duration(arena, duration.value) : "none";
}

static const char *outcome_words(const Subject *subject, const Rewrite *rewrite,
                                 const Kernel *changed, const Launch *after)
{
    Arena *arena = subject->arena;
    const Launch *before = subject->launch;
    const Usage *old = &subject->kernel->resources.usage;
    const Usage *new = &changed->resources.usage;
    Text text = text_new(arena);
    if (subject->kernel->resources.cap_registers != changed->resources.cap_registers) {
        add_change(&text, "register cap",
                   units_integer(arena, subject->kernel->resources.cap_registers),
                   units_integer(arena, changed->resources.cap_registers));
        if (old->registers.value != new->registers.value)
            add_change(&text, "registers", figure_words(arena, old->registers),
                       figure_words(arena, new->registers));
        if (old->spill_store_bytes.value != new->spill_store_bytes.value)
            add_change(&text, "spilled bytes", figure_words(arena, old->spill_store_bytes),
                       figure_words(arena, new->spill_store_bytes));
    }
    add_change(&text, "blocks per SM", units_integer(arena, before->rating.occupancy.blocks_per_sm),
               units_integer(arena, after->rating.occupancy.blocks_per_sm));
    add_change(&text, "time", duration_words(arena, before), duration_words(arena, after));
    /* A score is relative to the same work done ideally, and work in float is other work. */
    bool same_work = before->traffic.work.flops_fp64 <= 2 * after->traffic.work.flops_fp64;
    if (same_work && figure_known(before->rating.score) && figure_known(after->rating.score))
        add_change(&text, "score", units_integer(arena, before->rating.score.value),
                   units_integer(arena, after->rating.score.value));
    return arena_printf(arena, "%s: %s", rewrite->words,
                        text.length > 0 ? text.chars : "the same time");
}

/* Even those that no rule reports, since they rest on assumed sizes. */
static size_t count_partial_barriers(const Launch *launch)
{
    size_t count = launch->traffic.unchecked != NULL;
    for (size_t i = 0; i < launch->traffic.hazards.count; i++) {
        HazardKind kind = launch->traffic.hazards.items[i].kind;
        count += kind == HAZARD_DIVERGENT_BARRIER || kind == HAZARD_EXIT_BEFORE_BARRIER ||
                 kind == HAZARD_BARRIER_UNDER_DATA || kind == HAZARD_EXIT_UNDER_DATA ||
                 kind == HAZARD_MASK_NAMES_ABSENT;
    }
    return count;
}

bool effect_adds_errors(const Subject *subject, const Kernel *changed)
{
    return count_errors(*subject, changed) > count_errors(*subject, subject->kernel);
}

const char *effect_of_rewrite(const Subject *subject, const Verdict *verdict,
                              const Rewrite *rewrite, const Kernel *changed)
{
    changed = with_measurement(subject, changed);
    const Launch *after =
        &changed->launches.items[subject->launch - subject->kernel->launches.items];
    bool helps = rewrite->change->remedy_if_faster ? is_faster(subject->launch, after)
                                                   : is_cured(*subject, verdict, changed, after);
    if (!is_same_problem(subject->launch, after, rewrite->change->kind) || !helps ||
        effect_adds_errors(subject, changed) ||
        (verdict->change.kind == CHANGE_ADD_BARRIER &&
         count_partial_barriers(after) > count_partial_barriers(subject->launch)) ||
        (verdict->priced && is_slower(subject->launch, after)))
        return NULL;
    return outcome_words(subject, rewrite, changed, after);
}
