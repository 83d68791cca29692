#include "rules/rule.h"
#include "rules/support/price.h"

/* A split in fewer of the warps than this is an edge or a leader's errand. */
static const double least_divergent_share = 0.5;

static void check(const Subject *subject, Verdicts *out)
{
    const Traffic *traffic = &subject->launch->traffic;
    for (size_t i = 0; i < traffic->branches.count; i++) {
        const Branch *branch = &traffic->branches.items[i];
        if (!branch->proven || branch->bounds_check || branch->wasted_warp_instructions <= 0 ||
            branch->divergent_executions < least_divergent_share * branch->executions)
            continue;
        Verdict *verdict = verdict_add(
            subject, out, branch->at,
            "this branch splits %.0f%% of the warps that reach it, leaving %.3g of 32 lanes active",
            100 * branch->divergent_executions / branch->executions, branch->mean_active_lanes);
        verdict->finding.remedy = "give each path to whole warps, by branching on threadIdx.x / 32 "
                                  "or packing the active threads together";
        verdict_price(subject, verdict, price_of_line(subject, LOSS_DIVERGENCE, branch->at));
    }
}

const Rule rule_divergent_branch = {
    .name = "divergent-branch",
    .severity = SEVERITY_WARNING,
    .summary = "A costly branch that splits the lanes of most warps",
    .why = "When the lanes of a warp disagree at a branch, the warp runs both paths with part of "
           "its lanes idle. The finding is given where the split follows from the thread index, "
           "hits most warps and costs time. Bounds checks and branches on data are never reported.",
    .fix = "Arrange the work so that the lanes of a warp agree.",
    .before = "if (threadIdx.x % (2 * step) == 0)\n"
              "    sum[threadIdx.x] += sum[threadIdx.x + step];   // step = 1, 2, 4, ...\n",
    .after = "if (threadIdx.x < step)\n"
             "    sum[threadIdx.x] += sum[threadIdx.x + step];   // step = ..., 4, 2, 1\n",
    .check = check,
};
