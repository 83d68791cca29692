#include "base/units.h"
#include "rules/rule.h"

static void check(const Subject *subject, Verdicts *out)
{
    Arena *arena = subject->arena;
    const Launch *launch = subject->launch;
    for (size_t i = 0; i < launch->traffic.hazards.count; i++) {
        const Hazard *hazard = &launch->traffic.hazards.items[i];
        if (hazard->kind != HAZARD_INDEX_OVERFLOW || !hazard->proven)
            continue;
        Verdict *verdict =
            verdict_add(subject, out, hazard->cause.file ? hazard->cause : hazard->at,
                        "a 32-bit index wraps: in %s it should be %s, past the type's limit of %s",
                        witness_words(arena, hazard), units_integer(arena, hazard->found),
                        units_integer(arena, hazard->limit));
        verdict->finding.cost = "the wrong element is accessed, or the loop never ends";
        verdict->finding.remedy =
            "compute in 64 bits from the first operand on: (size_t)blockIdx.x * blockDim.x";
        verdict_remark(subject, verdict, hazard->at, "the index is used here");
        verdict_remark(subject, verdict, launch->setup.site, "with the sizes of this launch");
        verdict_needs_launch(subject, verdict);
    }
}

const Rule rule_index_overflow = {
    .name = "index-overflow",
    .severity = SEVERITY_ERROR,
    .summary = "A 32-bit index that wraps at the sizes of a launch",
    .why = "`blockIdx.x * blockDim.x` and `row * width` are 32-bit products, even when the result "
           "is stored in a `size_t`. A grid-stride loop can also wrap in its last increment while "
           "every index that it should use still fits. The finding is given only when the sizes "
           "are known; `--set` tries larger ones.",
    .fix = "Widen an operand before the arithmetic, and give the loop's counter the wide type.",
    .before = "size_t i = blockIdx.x * blockDim.x + threadIdx.x;\n",
    .after = "size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;\n",
    .check = check,
};
