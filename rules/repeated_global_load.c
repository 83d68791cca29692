#include <math.h>

#include "rules/rule.h"
#include "rules/support/price.h"

static double price_without(const Subject *subject, double requests)
{
    Work work = subject->launch->traffic.work;
    MemoryWork *loads = &work.global_load;
    requests = fmin(requests, loads->requests);
    double kept = 1 - (requests / loads->requests);
    double *const counts[] = {
        &loads->requests,        &loads->lanes, &loads->sectors,    &loads->ideal_sectors,
        &loads->partial_sectors, &loads->lines, &loads->wavefronts, &loads->ideal_wavefronts,
        &work.chain.global_loads};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        *counts[i] *= kept;
    work.pipes.memory -= requests;
    work.warp_instructions -= requests;
    return price_of_facts(subject, NULL, NULL, &work);
}

static void check(const Subject *subject, Verdicts *out)
{
    const Traffic *traffic = &subject->launch->traffic;
    for (size_t i = 0; i < traffic->hazards.count && traffic->work.global_load.requests > 0; i++) {
        const Hazard *hazard = &traffic->hazards.items[i];
        if (hazard->kind != HAZARD_REPEATED_LOAD || !hazard->proven || hazard->limit <= 0)
            continue;
        Verdict *verdict = verdict_add(
            subject, out, hazard->at,
            "%.0f%% of these loads of %s read an address that the thread has already read",
            100 * hazard->found / hazard->limit,
            name_words(subject->arena, hazard->variable, "global memory"));
        verdict->topic = hazard->variable;
        verdict->finding.remedy =
            "keep the value in a local variable, or mark the pointers __restrict__";
        verdict_remark(subject, verdict, hazard->cause, "it is first read here");
        verdict_price(subject, verdict, price_without(subject, hazard->found));
    }
}

const Rule rule_repeated_global_load = {
    .name = "repeated-global-load",
    .severity = SEVERITY_NOTE,
    .summary = "A thread that loads the same global address again and again",
    .why = "After a store through one pointer, the compiler must assume that the data behind any "
           "other has changed, and loads it again. The note is given where the model says that "
           "these loads cost time.",
    .fix = "Read the value once into a local variable, or mark the pointers `__restrict__`.",
    .before = "__global__ void relax(const float *weights, float *sums)\n"
              "...\n"
              "for (int round = 0; round < 64; round++) {\n"
              "    for (int k = 0; k < 8; k++)\n"
              "        x = x * x + weights[k * 256 + threadIdx.x];\n"
              "    sums[i] = x;\n"
              "}\n",
    .after = "__global__ void relax(const float *__restrict__ weights, float *__restrict__ sums)\n",
    .check = check,
};
