#include "rules/rule.h"
#include "rules/support/price.h"

/* Below this, only a few of the requests conflict. */
static const double least_ratio_to_ideal = 1.5;

static bool has_conflicts(const Access *access)
{
    return access->memory == MEMORY_SHARED && access->proven && access->conflict_ways > 1 &&
           access->pattern != PATTERN_DATA_DEPENDENT &&
           access->transactions.low >= least_ratio_to_ideal * access->ideal_transactions;
}

static void check(const Subject *subject, Verdicts *out)
{
    Wastes wastes = price_accesses(subject, LOSS_BANK_CONFLICTS, has_conflicts);
    for (size_t i = 0; i < wastes.count; i++) {
        const Access *access = wastes.items[i].worst;
        Verdict *verdict = verdict_add(
            subject, out, access->at,
            "%u-way bank conflict: %s of %s takes %.3g wavefronts per request where %.3g would do",
            access->conflict_ways, access_kind_names[access->kind],
            name_words(subject->arena, access->variable, "shared memory"),
            access->transactions.value / access->requests,
            access->ideal_transactions / access->requests);
        verdict->finding.remedy =
            "pad the rows or swizzle the index, so that neighbouring lanes meet different banks";
        verdict->change.kind = CHANGE_PAD_ROW;
        for (size_t j = 0; j < wastes.items[i].all.count; j++)
            VEC_PUSH(subject->arena, &verdict->change.arrays,
                     wastes.items[i].all.items[j]->variable);
        strings_sort_unique(&verdict->change.arrays);
        price_waste(subject, verdict, &wastes.items[i]);
    }
}

const Rule rule_bank_conflict = {
    .name = "bank-conflict",
    .severity = SEVERITY_WARNING,
    .summary = "A shared-memory access whose lanes collide in a bank",
    .why = "Shared memory has 32 banks of 4-byte words. Lanes that address different words of one "
           "bank are served in turn, so reading a column of a 32-wide tile takes 32 passes. Lanes "
           "that read the same word do not conflict, and addresses that depend on data are not "
           "reported.",
    .fix = "Pad each row, or swizzle the column with the row.",
    .before = "__shared__ float tile[32][32];\n"
              "out[i] = tile[threadIdx.x][threadIdx.y];\n",
    .after = "__shared__ float tile[32][32 + 1];\n"
             "out[i] = tile[threadIdx.x][threadIdx.y];\n",
    .check = check,
};
