#include "rules/rule.h"
#include "rules/support/witness.h"

enum { LONG_LOOP = 100 }; /* iterations */

static const char *race_remedy(Arena *arena, const Hazard *hazard)
{
    const char *barrier = hazard->within_warp ? "__syncwarp()" : "__syncthreads()";
    Loc before = hazard->barrier_before, after = hazard->barrier_after;
    if (!before.file && hazard->access == ACCESS_STORE && hazard->cause_access == ACCESS_STORE)
        return "let one thread store the value, or combine the values with an atomic";
    if (!before.file || loc_same_line(before, after))
        return arena_printf(
            arena, "read into a register first, and put %s between reads and writes", barrier);
    return arena_printf(arena, "put %s after line %u and before line %u%s, where all %s come",
                        barrier, after.line, before.line,
                        after.line > before.line ? " runs again" : "",
                        hazard->within_warp ? "the warp's lanes" : "threads");
}

static bool has_guessed_block(const LaunchSetup *setup)
{
    return setup->block_basis != BASIS_EXACT && !setup->block_is_default && !setup->block_is_bound;
}

static const char *race_cost(const LaunchSetup *setup, const Hazard *hazard)
{
    if (hazard->read_is_discarded)
        return "none here, since the value that is read is never used";
    if (hazard->needs_long_loop)
        return "wrong results, if the data lets the loop run this far";
    if (hazard->is_guarded_by_data)
        return "wrong results, if their data lets these two threads come here";
    if (hazard->within_warp)
        return "wrong results: since sm_70 a warp's lanes need not run in step";
    return has_guessed_block(setup)
               ? "wrong results, if the real block has several warps and one overtakes another"
               : "wrong results, whenever one warp overtakes another";
}

/* As in `k<<<1, n>>>(x, n)`, where the block and the size are one guess. */
static bool is_told_its_block(const LaunchSetup *setup)
{
    for (size_t i = 0; i < setup->arguments.count; i++) {
        const Argument *argument = &setup->arguments.items[i];
        if (argument->kind == ARGUMENT_INTEGER && argument->integer == setup->block[0])
            return true;
    }
    return false;
}

/* A caller may choose the block to suit the sizes, and one size to suit another, as guesses do not.
 * The latter shows as a long loop that runs into the next thread's part. */
static bool needs_two_guesses(const LaunchSetup *setup, const Hazard *race)
{
    uint32_t iteration =
        race->iteration > race->cause_iteration ? race->iteration : race->cause_iteration;
    return race->address_is_assumed &&
           (iteration > LONG_LOOP || (has_guessed_block(setup) && !is_told_its_block(setup)));
}

/* Once each thread's data has decided whether it meets a barrier, what is ordered is not known. */
static bool is_in_doubt(const Launch *launch, const Hazard *race)
{
    const Hazards *hazards = &launch->traffic.hazards;
    for (size_t i = 0; i < hazards->count; i++) {
        const Hazard *barrier = &hazards->items[i];
        if (barrier->kind == HAZARD_BARRIER_UNDER_DATA &&
            text_equal(barrier->at.file, race->at.file) && barrier->at.line < race->at.line)
            return true;
    }
    return needs_two_guesses(&launch->setup, race);
}

static Verdict *report_race(const Subject *subject, Verdicts *out, const Hazard *hazard)
{
    Arena *arena = subject->arena;
    Verdict *verdict = verdict_add(
        subject, out, hazard->at, "%s %s %s%s, and nothing orders that with %s%s, which %s it %s",
        witness_thread(arena, hazard->thread), witness_verb(hazard->access),
        witness_element(arena, hazard), witness_iteration(arena, hazard->iteration),
        witness_thread(arena, hazard->cause_thread), hazard->within_warp ? " of its warp" : "",
        witness_verb(hazard->cause_access), witness_cause(arena, hazard));
    verdict->finding.cost = race_cost(&subject->launch->setup, hazard);
    verdict->is_minor = hazard->read_is_discarded || hazard->needs_long_loop ||
                        hazard->is_guarded_by_data || is_in_doubt(subject->launch, hazard);
    verdict->finding.remedy = race_remedy(arena, hazard);
    verdict->race = hazard;
    verdict->is_habit = verdict->needs_volta = hazard->within_warp;
    if (hazard->barrier_is_uniform && !hazard->read_is_discarded)
        verdict->change = (Change){CHANGE_ADD_BARRIER, .race = hazard};
    return verdict;
}

static Verdict *report_cluster(const Subject *subject, Verdicts *out, const Hazard *hazard)
{
    Arena *arena = subject->arena;
    const char *why = hazard->kind == HAZARD_CLUSTER_EXITED ? "which may have exited by then"
                                                            : "which may not have started yet";
    if (hazard->kind == HAZARD_CLUSTER_RACE)
        why = arena_printf(arena, "and no cluster barrier orders that with its %s, which %s it %s",
                           witness_thread(arena, hazard->cause_thread),
                           witness_verb(hazard->cause_access), witness_cause(arena, hazard));
    Verdict *verdict = verdict_add(subject, out, hazard->at, "%s %s %s of another block%s, %s",
                                   witness_thread(arena, hazard->thread),
                                   witness_verb(hazard->access), witness_element(arena, hazard),
                                   witness_iteration(arena, hazard->iteration), why);
    verdict->finding.cost = "wrong results, or a failed launch";
    verdict->finding.remedy =
        hazard->kind == HAZARD_CLUSTER_EXITED
            ? "put cluster.sync() after the last such access, before the kernel ends"
            : arena_printf(arena, "put cluster.sync() before line %u",
                           hazard->barrier_before.line ? hazard->barrier_before.line
                                                       : hazard->at.line);
    return verdict;
}

static void check(const Subject *subject, Verdicts *out)
{
    const Hazards *hazards = &subject->launch->traffic.hazards;
    for (size_t i = 0; i < hazards->count; i++) {
        const Hazard *hazard = &hazards->items[i];
        if (hazard->kind < HAZARD_SHARED_RACE || hazard->kind > HAZARD_CLUSTER_EXITED)
            continue;
        Verdict *verdict = hazard->kind == HAZARD_SHARED_RACE
                               ? report_race(subject, out, hazard)
                               : report_cluster(subject, out, hazard);
        verdict->topic = arena_printf(subject->arena, "%s %s %s", hazard_kind_names[hazard->kind],
                                      access_kind_names[hazard->access],
                                      hazard->variable ? hazard->variable : "");
        verdict_remark(subject, verdict, hazard->cause, "the other access is here");
        witness_qualify(subject, verdict, hazard);
    }
}

const Rule rule_shared_race = {
    .name = "shared-race",
    .severity = SEVERITY_WARNING,
    .summary = "Two threads touch one byte of shared memory, one writes, and nothing orders them",
    .why = "Warps run at their own pace, and since sm_70 so may the lanes of one warp. Without a "
           "barrier between a write and another thread's read, the result depends on timing, and "
           "tests often pass. The usual causes are a missing barrier, a missing second one in a "
           "loop, scratch that two reductions share, warp-synchronous code without `__syncwarp()`, "
           "and another block's shared memory without a cluster barrier. The finding names two "
           "threads that race. Silence is no proof that there is no race.",
    .fix = "Put a barrier between the two accesses, at a place that all threads reach.",
    .before = "for (int base = 0; base < n; base += TILE) {\n"
              "    tile[threadIdx.x] = in[base + threadIdx.x];\n"
              "    __syncthreads();\n"
              "    sum += tile[TILE - 1 - threadIdx.x];\n"
              "}\n",
    .after = "for (int base = 0; base < n; base += TILE) {\n"
             "    tile[threadIdx.x] = in[base + threadIdx.x];\n"
             "    __syncthreads();\n"
             "    sum += tile[TILE - 1 - threadIdx.x];\n"
             "    __syncthreads();\n"
             "}\n",
    .check = check,
};
