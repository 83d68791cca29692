#include "lint/trial.h"

#include "base/path.h"
#include "lint/edit.h"
#include "lint/effect.h"

enum { MOST_COMPILATIONS = 12, MOST_KERNELS_IN_UNIT = 32 };

/* NULL if the edits do not apply. */
static Variant *variant_of(const LintOptions *options, Listings *listings, const Subject *subject,
                           const Edits *edits)
{
    Arena *arena = subject->arena;
    Variant *variant = ARENA_NEW(arena, Variant);
    variant->kernel = subject->kernel;
    Strings files = edits_files(arena, edits);
    for (size_t i = 0; i < files.count; i++) {
        Text changed;
        if (!edits_apply(edits, files.items[i], listings_text(listings, files.items[i]), &changed))
            return NULL;
        VEC_PUSH(arena, &variant->overlays,
                 (Overlay){path_join(arena, options->source_root, files.items[i]),
                           text_valid_utf8(arena, changed.chars)});
    }
    return variant;
}

/* The analysed variant's kernel, if its launches can be compared with the original's. */
static const Kernel *comparable(const Variant *variant)
{
    const Kernel *changed = variant ? variant->changed : NULL;
    return changed && changed->launches.count == variant->kernel->launches.count ? changed : NULL;
}

/* Of the kernels with the verdict's line of code in common, the one that padding is likeliest to
 * push over a limit. */
static const Kernel *fullest_sibling(const Run *run, const Kernel *kernel)
{
    const Kernel *fullest = kernel;
    for (size_t i = 0; i < run->kernels.count; i++) {
        const Kernel *other = &run->kernels.items[i];
        if (loc_same_line(other->at, kernel->at) &&
            other->resources.usage.static_shared_bytes.value >
                fullest->resources.usage.static_shared_bytes.value)
            fullest = other;
    }
    return fullest;
}

/* A trial under way. */
typedef struct {
    Subject subject;
    Verdict *verdict;
    Listings *listings;
    Rewrites rewrites;
    size_t tried;
    Variant *variant; /* of the latest rewrite */
    bool passed;
    bool only_informs; /* its edits are not wanted, so it counts against the budget */
} Attempt;

typedef VEC(Attempt) Attempts;

static bool spares_siblings(const Run *run, const LintOptions *options, const Attempt *attempt,
                            const Edits *edits)
{
    Subject subject = attempt->subject;
    const Kernel *sibling = fullest_sibling(run, subject.kernel);
    if (sibling == subject.kernel)
        return true;
    subject.kernel = sibling;
    subject.gpu = run_gpu(run, sibling->gpu);
    Variant *variant = variant_of(options, attempt->listings, &subject, edits);
    if (variant)
        options->reanalyse(options->context, &variant, 1);
    const Kernel *changed = comparable(variant);
    return changed && !effect_adds_errors(&subject, changed);
}

static bool judge_latest(const Run *run, const LintOptions *options, const Attempt *attempt)
{
    const Subject *subject = &attempt->subject;
    const Rewrite *rewrite = &attempt->rewrites.items[attempt->tried - 1];
    const Kernel *changed = comparable(attempt->variant);
    Finding *finding = &attempt->verdict->finding;
    finding->outcome =
        changed ? effect_of_rewrite(subject, attempt->verdict, rewrite, changed) : NULL;
    if (!finding->outcome)
        return false;
    finding->edits = rewrite->tidy.count > 0 ? rewrite->tidy : rewrite->edits;
    if (rewrite->change->remedy_if_faster)
        finding->remedy = rewrite->change->remedy_if_faster;
    if (spares_siblings(run, options, attempt, &rewrite->edits)) {
        finding->edits_are_safe = !rewrite->risk;
        finding->edit_risk = rewrite->risk;
    }
    return true;
}

static void advance(const LintOptions *options, Attempt *attempt)
{
    const Edits *edits = &attempt->rewrites.items[attempt->tried++].edits;
    attempt->variant = variant_of(options, attempt->listings, &attempt->subject, edits);
    if (attempt->variant && attempt->verdict->change.kind == CHANGE_SWAP_AXES)
        attempt->variant->settings = variant_assumed_sizes(
            attempt->subject.arena, attempt->subject.kernel, &attempt->subject.launch->setup);
}

static bool is_open(const Attempt *attempt)
{
    return !attempt->passed && attempt->tried < attempt->rewrites.count;
}

/* Tries the next rewrite of every open attempt, all at once. Returns whether there was one. */
static bool run_round(Arena *arena, const Run *run, const LintOptions *options,
                      const Attempts *attempts)
{
    VEC(Attempt *) round = {0};
    VEC(Variant *) variants = {0};
    for (size_t i = 0; i < attempts->count; i++) {
        Attempt *attempt = &attempts->items[i];
        if (!is_open(attempt))
            continue;
        advance(options, attempt);
        VEC_PUSH(arena, &round, attempt);
        if (attempt->variant)
            VEC_PUSH(arena, &variants, attempt->variant);
    }
    options->reanalyse(options->context, variants.items, variants.count);
    for (size_t i = 0; i < round.count; i++)
        round.items[i]->passed = judge_latest(run, options, round.items[i]);
    return round.count > 0;
}

static bool is_in_small_unit(const Run *run, const Kernel *kernel)
{
    for (size_t i = 0; i < run->files.count; i++)
        if (text_equal(run->files.items[i].path, kernel->unit))
            return run->files.items[i].kernel_count <= MOST_KERNELS_IN_UNIT &&
                   !run->files.items[i].heavy;
    return true;
}

static bool will_be_applied(const LintOptions *options, const Rewrites *rewrites)
{
    bool any = options->unsafe_fixes;
    for (size_t i = 0; i < rewrites->count; i++)
        any |= !rewrites->items[i].risk;
    return any && (options->fix || options->diff);
}

/* The trials go in waves. One that only informs joins a wave only if it would be within the budget
 * even were every rewrite before it to fail, so the same ones are made as if they went one by one.
 */
void trials_run(Arena *arena, const Run *run, const LintOptions *options, Listings *listings,
                const Trials *trials)
{
    bool fixes = options->fix || options->diff;
    size_t spent = 0;
    for (size_t next = 0; next < trials->count && (fixes || spent < MOST_COMPILATIONS);) {
        Attempts wave = {0};
        for (size_t at_most = spent; next < trials->count; next++) {
            Attempt attempt = {trials->items[next].subject, trials->items[next].verdict, listings};
            attempt.subject.launch = attempt.verdict->launch;
            attempt.rewrites = rewrite_candidates(run, listings, &attempt.subject, attempt.verdict);
            attempt.only_informs = !will_be_applied(options, &attempt.rewrites);
            if (attempt.only_informs) {
                if (spent >= MOST_COMPILATIONS || !is_in_small_unit(run, attempt.verdict->kernel))
                    continue;
                if (at_most >= MOST_COMPILATIONS)
                    break;
                at_most += attempt.rewrites.count;
            }
            VEC_PUSH(arena, &wave, attempt);
        }
        while (run_round(arena, run, options, &wave))
            continue;
        for (size_t i = 0; i < wave.count; i++)
            spent += wave.items[i].only_informs ? wave.items[i].tried : 0;
    }
}
