#include "rules/rule.h"
#include "rules/support/witness.h"

static const char absent_remedy[] =
    "move the call out of the branch, or take the mask from a __ballot_sync before it";

static Verdict *report(const Subject *subject, Verdicts *out, const Hazard *hazard)
{
    Arena *arena = subject->arena;
    const char *thread = witness_thread(arena, hazard->thread);
    const char *when = witness_iteration(arena, hazard->iteration);
    Verdict *verdict;
    if (hazard->kind == HAZARD_INACTIVE_SOURCE) {
        verdict =
            verdict_add(subject, out, hazard->at,
                        "%s takes a value from lane %.0f%s, which does not take part, and the "
                        "result is stored %s",
                        thread, hazard->limit, when, witness_cause(arena, hazard));
        verdict->finding.remedy =
            "let all lanes take part with a neutral value, or ignore what comes from the others";
        verdict_remark(subject, verdict, hazard->cause, "the result is stored here");
    } else if (hazard->kind == HAZARD_MASK_UNDER_DATA) {
        verdict = verdict_add(subject, out, hazard->at,
                              "the mask names all lanes, but each lane's own data decides %s "
                              "whether it comes here",
                              witness_cause(arena, hazard));
        verdict->finding.remedy = absent_remedy;
        verdict_remark(subject, verdict, hazard->cause, "the lanes may part here");
    } else if (hazard->kind == HAZARD_MASK_OMITS_CALLER) {
        verdict = verdict_add(subject, out, hazard->at,
                              "%s calls this%s with the mask 0x%08x, which omits its own lane %.0f",
                              thread, when, (unsigned)hazard->found, hazard->limit);
        verdict->finding.remedy = "give every caller a mask that names all the lanes of its group";
    } else {
        verdict = verdict_add(subject, out, hazard->at,
                              "%s calls this%s with the mask 0x%08x, but lane %.0f does not come "
                              "here and has not exited",
                              thread, when, (unsigned)hazard->found, hazard->limit);
        verdict->finding.remedy = absent_remedy;
    }
    return verdict;
}

static void check(const Subject *subject, Verdicts *out)
{
    const Hazards *hazards = &subject->launch->traffic.hazards;
    IntMap firsts = {0}; /* a kind and a mask -> the verdict that stands for them, from 1 */
    for (size_t i = 0; i < hazards->count; i++) {
        const Hazard *hazard = &hazards->items[i];
        if (hazard->kind < HAZARD_MASK_OMITS_CALLER || hazard->kind > HAZARD_INACTIVE_SOURCE)
            continue;
        uint64_t *first = intmap_slot(subject->arena, &firsts,
                                      (uint64_t)hazard->kind << 32 | (uint32_t)hazard->found);
        if (*first) {
            verdict_also(subject, &out->items[*first - 1], hazard->at);
            continue;
        }
        *first = out->count + 1;
        Verdict *verdict = report(subject, out, hazard);
        verdict->needs_volta = true;
        verdict->is_minor = hazard->address_is_assumed;
        verdict->topic = hazard_kind_names[hazard->kind];
        verdict->finding.cost = "undefined behaviour: wrong values, or a warp that hangs";
        witness_qualify(subject, verdict, hazard);
    }
}

const Rule rule_warp_mask = {
    .name = "warp-mask",
    .severity = SEVERITY_WARNING,
    .summary = "A shuffle or vote whose mask does not fit the lanes that call it",
    .why =
        "Every lane that calls a shuffle, a vote or `__syncwarp()` must be in its mask, and every "
        "lane in the mask must call it unless it has exited. A shuffle that reads a lane that "
        "does not take part yields an undefined value. That is reported only if the value reaches "
        "global memory, since reductions discard such values all the time.",
    .fix = "Let the whole warp make the call, or compute the mask with `__ballot_sync` before the "
           "branch.",
    .before = "if (i < n)\n"
              "    v = in[i] + __shfl_xor_sync(~0u, in[i], 1);\n"
              "out[i] = v;\n",
    .after = "v = i < n ? in[i] : 0;\n"
             "v += __shfl_xor_sync(~0u, v, 1);\n"
             "out[i] = v;\n",
    .check = check,
};
