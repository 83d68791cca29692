#include "rules/rule.h"

static const char *const quantities[BUDGET_COUNT] = {
    [BUDGET_REGISTERS] = "registers",
    [BUDGET_SPILL_BYTES] = "bytes of spills",
    [BUDGET_STACK_BYTES] = "bytes of stack",
    [BUDGET_SHARED_BYTES] = "bytes of shared memory",
    [BUDGET_DURATION_US] = "microseconds",
    [BUDGET_MIN_BLOCKS_PER_SM] = "blocks per SM",
    [BUDGET_MIN_OCCUPANCY_PCT] = "percent occupancy",
    [BUDGET_MIN_SCORE] = "points of score",
};

static Figure figure_for(const Subject *subject, BudgetKind kind)
{
    const Usage *usage = &subject->kernel->resources.usage;
    const Rating *rating = &subject->launch->rating;
    Figure fixed = usage->static_shared_bytes;
    Figure dynamic = subject->launch->setup.dynamic_shared_bytes;
    Figure ns = rating->duration_ns;
    switch (kind) {
    case BUDGET_REGISTERS:
        return usage->registers;
    case BUDGET_SPILL_BYTES:
        return usage->spill_store_bytes;
    case BUDGET_STACK_BYTES:
        return usage->stack_bytes;
    case BUDGET_SHARED_BYTES:
        if (dynamic.basis != BASIS_EXACT)
            return fixed;
        return figure_range(fixed.value + dynamic.value, fixed.low + dynamic.value,
                            fixed.high + dynamic.value, fixed.basis);
    case BUDGET_DURATION_US:
        return figure_range(ns.value / 1000, ns.low / 1000, ns.high / 1000, ns.basis);
    case BUDGET_MIN_BLOCKS_PER_SM:
        return rating->blocks_per_sm;
    case BUDGET_MIN_OCCUPANCY_PCT:
        return rating->occupancy_pct;
    default:
        return rating->score;
    }
}

static void check_budget(const Subject *subject, Verdicts *out, const Budget *budget)
{
    Figure figure = figure_for(subject, budget->kind);
    bool is_floor = budget->kind >= BUDGET_MIN_BLOCKS_PER_SM;
    Figure badness =
        is_floor ? figure_range(-figure.value, -figure.high, -figure.low, figure.basis) : figure;
    double limit = is_floor ? -budget->limit : budget->limit;
    if (!figure_known(figure) || badness.high <= limit)
        return;

    Verdict *verdict = verdict_add(subject, out, subject->kernel->at,
                                   "%s %s on %s, where the budget is at %s %.10g",
                                   figure_words(subject->arena, figure), quantities[budget->kind],
                                   subject->gpu->name, is_floor ? "least" : "most", budget->limit);
    verdict->topic = budget_names[budget->kind];
    verdict->finding.remedy = "`warplint show` tells where it goes; or change the budget";
    verdict_remark(subject, verdict, budget->at, "the budget is set here");
    verdict_claim_above(verdict, badness, limit);
    /* Time and score are the model's, whatever nvcc says. */
    if (budget->kind == BUDGET_DURATION_US || budget->kind == BUDGET_MIN_SCORE)
        verdict->rests_on_estimate = false;
    verdict->rests_on_assumption = figure.basis == BASIS_ASSUMED;
}

static void check(const Subject *subject, Verdicts *out)
{
    for (BudgetKind kind = 0; kind < BUDGET_COUNT; kind++) {
        const Budget *budget = budget_find(subject->budgets, subject->kernel, kind);
        if (budget)
            check_budget(subject, out, budget);
    }
}

const Rule rule_over_budget = {
    .name = "over-budget",
    .severity = SEVERITY_ERROR,
    .summary = "A kernel that breaks a limit set in the configuration",
    .why = "A tuned kernel often depends on staying within a number of registers or bytes, and "
           "nothing in its source says so. `budgets` in `.warplint.yaml` records such limits. If "
           "the figure is an estimate whose range includes the limit, nvcc is asked; without nvcc "
           "the finding is a note.",
    .fix = "Bring the kernel back under the limit, or change the budget in the same commit.",
    .before = "// .warplint.yaml has budgets: {attention: {shared-bytes: 32768}}\n"
              "__shared__ float keys[128][128];\n",
    .after = "__shared__ __half keys[128][128];\n",
    .check = check,
};
