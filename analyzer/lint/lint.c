/* `lint_run`, at the end, shows the order: judge, sift, merge, subtract the baseline, demote, rank,
 * and try the remedies. */
#include "lint/lint.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/units.h"
#include "lint/baseline.h"
#include "lint/merge.h"
#include "lint/policy.h"
#include "lint/proof.h"
#include "lint/relevance.h"
#include "lint/repeats.h"
#include "lint/suppression.h"
#include "lint/trial.h"
#include "result/kernel_name.h"
#include "rules/rule.h"

typedef struct {
    Policy policy;
    Suppressions suppressions;
    bool own;   /* not foreign to some unit that reaches it */
    bool whole; /* it is a unit, and every kernel in it was analysed */
    VEC(const Kernel *) kernels;
} LintedFile;

typedef struct {
    Arena *arena;
    const Run *run;
    const LintOptions *options;
    Listings listings;
    Relevance relevance;
    Baseline baseline;
    Map configs, files_by_path;
    VEC(LintedFile *) files;
    Verdicts suppressed;
    Error *error;
    bool failed;
} Linter;

static bool is_repository(Arena *arena, const char *folder)
{
    return file_exists(path_join(arena, folder, ".git"));
}

const char *lint_baseline_path(Arena *arena, const LintOptions *options, const char *root)
{
    if (options->baseline)
        return options->baseline;
    if (options->config->baseline)
        return options->config->baseline;
    if (options->config->path)
        return path_join(arena, options->config->directory, BASELINE_FILE_NAME);
    for (const char *folder = root; !is_repository(arena, folder) && !text_equal(folder, "/");
         folder = path_directory(arena, folder))
        if (file_exists(path_join(arena, folder, BASELINE_FILE_NAME)))
            return path_join(arena, folder, BASELINE_FILE_NAME);
    return path_join(arena, root, BASELINE_FILE_NAME);
}

/* Outside a repository the run's root is the working directory, which may be any folder of the
 * project. The entries must not depend on which, so they start from the nearest folder that also
 * holds the configuration and the baseline. */
static const char *root_of_entries(Arena *arena, const Config *config, const char *root,
                                   const char *baseline)
{
    if (is_repository(arena, root))
        return root;
    const char *start =
        config->path && path_inside(config->directory, root) ? config->directory : root;
    baseline = path_resolve(arena, baseline);
    for (const char *folder = start; !text_equal(folder, "/");
         folder = path_directory(arena, folder))
        if (path_inside(folder, baseline))
            return folder;
    return start;
}

/* A baseline that nobody named, or that is about to be written, need not exist. */
static bool load_baseline(Arena *arena, const LintOptions *options, const char *root,
                          Baseline *baseline, Error *error)
{
    const char *path = lint_baseline_path(arena, options, root);
    *baseline = (Baseline){root_of_entries(arena, options->config, root, path), root};
    if (!file_exists(path))
        return options->update_baseline || (!options->baseline && !options->config->baseline) ||
               FAIL(error, "%s: no such baseline; `warplint check --update-baseline` writes it",
                    path);
    return baseline_read(arena, path, baseline, error);
}

static bool check_rule_names(Arena *arena, const Strings *names, Error *error)
{
    for (size_t i = 0; i < names->count; i++)
        if (!text_equal(names->items[i], RULES_ALL) &&
            !rules_require(arena, names->items[i], error))
            return false;
    return true;
}

bool lint_check_options(Arena *arena, const LintOptions *options, Error *error)
{
    Baseline baseline;
    const char *root = options->source_root ? options->source_root : options->config->directory;
    return check_rule_names(arena, &options->select, error) &&
           check_rule_names(arena, &options->ignore, error) &&
           load_baseline(arena, options, root, &baseline, error);
}

static LintedFile *source_file(Linter *linter, const char *path)
{
    Arena *arena = linter->arena;
    const LintOptions *options = linter->options;
    LintedFile *file = map_get(&linter->files_by_path, path);
    if (file)
        return file;
    const char *absolute = path_join(arena, options->source_root, path);
    const Config *config =
        config_for_file(arena, &linter->configs, absolute, options->config, linter->error);
    linter->failed |= !config;
    file = ARENA_NEW(arena, LintedFile);
    file->policy =
        (Policy){options, config ? config : options->config, absolute, linter->baseline.root};
    if (strstr(listings_text(&linter->listings, path)->chars, "warplint:")) {
        const Listing *listing = listings_get(&linter->listings, path);
        file->suppressions = text_ends_with(path, ".py")
                                 ? suppressions_parse_python(arena, path, &listing->lines)
                                 : suppressions_parse(arena, listing);
    }
    map_put(arena, &linter->files_by_path, path, file);
    VEC_PUSH(arena, &linter->files, file);
    return file;
}

static bool is_foreign(const Linter *linter, const LintedFile *file, const char *unit)
{
    return policy_is_foreign(&file->policy,
                             path_join(linter->arena, linter->options->source_root, unit));
}

/* PTX lies in a cache or a build, so the file that defines its kernel stands for it. */
static const char *unit_of(const Kernel *kernel)
{
    return path_is_ptx(kernel->unit) ? kernel->at.file : kernel->unit;
}

static Subject subject_of(Linter *linter, const Kernel *kernel)
{
    return (Subject){
        .arena = linter->arena,
        .kernel = kernel,
        .gpu = run_gpu(linter->run, kernel->gpu),
        .budgets = &source_file(linter, kernel->at.file)->policy.config->budgets,
        .baseline = linter->options->update_baseline
                        ? NULL
                        : baseline_figures(linter->arena, &linter->baseline, kernel),
    };
}

static Verdicts judge_kernel(Linter *linter, const Kernel *kernel)
{
    Verdicts verdicts = {0};
    LintedFile *file = source_file(linter, kernel->at.file);
    VEC_PUSH(linter->arena, &file->kernels, kernel);
    file->own = file->own || !is_foreign(linter, file, unit_of(kernel));
    Subject subject = subject_of(linter, kernel);
    size_t count;
    const Rule *const *rules = rules_all(&count);
    for (size_t i = 0; i < count && subject.gpu; i++)
        if (policy_enables(&file->policy, rules[i]->name))
            rule_judge(rules[i], subject, &verdicts);
    return verdicts;
}

/* Whether the verdict is worth showing or measuring. Even one that is too cheap to show uses up its
 * suppression, which another GPU may need. */
static bool sift(Linter *linter, Verdict *verdict)
{
    Finding *finding = &verdict->finding;
    LintedFile *home = source_file(linter, verdict->kernel->at.file);
    LintedFile *file = source_file(linter, finding->at.file);
    if (verdict->caller.file && is_foreign(linter, file, unit_of(verdict->kernel))) {
        VEC_PUSH(linter->arena, &finding->remarks, (Remark){finding->at, "the access is in here"});
        finding->at = verdict->caller;
        file = source_file(linter, finding->at.file);
    }
    if (is_foreign(linter, file, unit_of(verdict->kernel)) ||
        !policy_enables(&file->policy, finding->rule))
        return false;
    bool suppressed = suppressions_apply(&home->suppressions, verdict);
    suppressed |= file != home && suppressions_apply(&file->suppressions, verdict);
    if (verdict->priced && finding->cost_share < home->policy.config->min_cost_share) {
        if (!verdict->stands_unpriced)
            return false;
        verdict->is_minor = true;
    }
    if (verdict->priced && source_is_library_call(&verdict->kernel->source, finding->at))
        return false;
    finding->profile_share =
        finding->cost_share * kernel_profile_share(verdict->kernel, verdict->launch);
    Figure duration = verdict->launch->rating.duration_ns;
    finding->cost_ns = figure_known(duration) ? finding->cost_share * duration.value : 0;
    if (finding->cost_share > 0)
        finding->peak_pct = verdict->launch->rating.peak_pct;
    relevance_weigh(&linter->relevance, verdict);
    finding->severity = policy_severity(&home->policy, verdict);
    if (finding->severity == SEVERITY_ERROR && verdict->rests_on_estimate)
        proof_require(subject_of(linter, verdict->kernel), verdict);
    if (suppressed && verdict->confidence != CONFIDENCE_NONE)
        VEC_PUSH(linter->arena, &linter->suppressed, *verdict);
    return !suppressed;
}

static Verdicts judge(Linter *linter)
{
    Verdicts kept = {0};
    for (size_t i = 0; i < linter->run->kernels.count; i++) {
        const Kernel *kernel = &linter->run->kernels.items[i];
        if (!kernel_is_judged(kernel))
            continue;
        Verdicts verdicts = judge_kernel(linter, kernel);
        for (size_t j = 0; j < verdicts.count; j++)
            if (sift(linter, &verdicts.items[j]))
                VEC_PUSH(linter->arena, &kept, verdicts.items[j]);
    }
    return kept;
}

static bool start(Arena *arena, const Run *run, const LintOptions *options, Linter *linter,
                  Error *error)
{
    *linter = (Linter){arena, run, options, {arena, options->source_root}, .error = error};
    linter->relevance = (Relevance){arena, run, &linter->listings, {arena, &linter->listings}};
    for (size_t i = 0; i < options->overlay_count; i++)
        listings_replace(&linter->listings,
                         path_shorten(options->source_root, options->overlays[i].path),
                         options->overlays[i].contents);
    return load_baseline(arena, options, options->source_root, &linter->baseline, error);
}

const bool *lint_wants_measurement(Arena *arena, const Run *run, const LintOptions *options)
{
    bool *wanted = ARENA_ARRAY(arena, bool, run->kernels.count);
    Linter linter;
    if (!start(arena, run, options, &linter, NULL)) /* lint_run will say why */
        return wanted;
    Verdicts verdicts = judge(&linter);
    for (size_t i = 0; i < verdicts.count; i++) {
        const Verdict *verdict = &verdicts.items[i];
        if (verdict->rests_on_estimate &&
            (options->update_baseline || baseline_accepted(arena, &linter.baseline, verdict->kernel,
                                                           verdict->finding.rule) == 0))
            wanted[verdict->kernel - run->kernels.items] = true;
    }
    /* A baseline that was measured stays so. */
    for (size_t i = 0; i < run->kernels.count && options->update_baseline; i++) {
        const Kernel *kernel = &run->kernels.items[i];
        const Snapshot *then =
            kernel_is_judged(kernel) ? baseline_figures(arena, &linter.baseline, kernel) : NULL;
        wanted[i] |= then && then->measured_by && !snapshot_take(kernel, then).measured_by;
    }
    return wanted;
}

static Verdicts without_doubtful(Arena *arena, const Verdicts *verdicts)
{
    Verdicts kept = {0};
    for (size_t i = 0; i < verdicts->count; i++) {
        Verdict verdict = verdicts->items[i];
        if (verdict.confidence == CONFIDENCE_LIKELY && verdict.rests_on_estimate)
            verdict.finding.message = arena_printf(
                arena, "%s (an estimate that nvcc has not confirmed)", verdict.finding.message);
        if (verdict.confidence != CONFIDENCE_NONE)
            VEC_PUSH(arena, &kept, verdict);
    }
    return kept;
}

static void demote_minor(Linter *linter, Verdicts *verdicts)
{
    for (size_t i = 0; i < verdicts->count; i++) {
        Verdict *verdict = &verdicts->items[i];
        if (verdict->is_minor && verdict->confidence == CONFIDENCE_CERTAIN)
            verdict->finding.severity =
                policy_severity(&source_file(linter, verdict->kernel->at.file)->policy, verdict);
    }
}

static bool update_baseline(Linter *linter, const Verdicts *verdicts)
{
    Arena *arena = linter->arena;
    const LintOptions *options = linter->options;
    const Kernels *kernels = &linter->run->kernels;
    Strings names = rules_names(arena);
    Strings *judged_rules = ARENA_ARRAY(arena, Strings, kernels->count);
    for (size_t i = 0; i < kernels->count; i++) {
        if (!kernel_is_judged(&kernels->items[i]))
            continue;
        const Policy *policy = &source_file(linter, kernels->items[i].at.file)->policy;
        for (size_t j = 0; j < names.count; j++)
            if (policy_enables(policy, names.items[j]))
                VEC_PUSH(arena, &judged_rules[i], names.items[j]);
    }
    baseline_update(arena, &linter->baseline, linter->run, verdicts, judged_rules);
    return baseline_write(arena, lint_baseline_path(arena, options, options->source_root),
                          &linter->baseline, linter->error);
}

/* Outside the kernels of a header, a line may serve kernels that this run did not see. */
static bool was_judged(const LintedFile *file, const Suppression *suppression)
{
    if (suppression->rule && !policy_enables(&file->policy, suppression->rule))
        return false;
    if (!suppression->rule &&
        (file->policy.options->select.count || file->policy.options->ignore.count))
        return false;
    for (size_t i = 0; i < file->kernels.count && suppression->reach != REACH_FILE; i++)
        if (suppression_in_kernel(suppression, file->kernels.items[i]))
            return true;
    return file->whole;
}

static void report_unused(const Linter *linter, const LintedFile *file, Verdicts *verdicts)
{
    Arena *arena = linter->arena;
    for (size_t i = 0; i < file->suppressions.count; i++) {
        const Suppression *suppression = &file->suppressions.items[i];
        if (!suppression->problem && (suppression->used || !was_judged(file, suppression)))
            continue;
        Verdict verdict = {.topic = suppression->rule, .confidence = CONFIDENCE_CERTAIN};
        Finding *finding = &verdict.finding;
        *finding = (Finding){.rule = rule_unused_suppression.name, .at = suppression->at};
        finding->severity = policy_severity(&file->policy, &verdict);
        if (suppression->problem)
            finding->message =
                arena_printf(arena, "this suppression has no effect: %s", suppression->problem);
        else
            finding->message = arena_printf(arena, "there is no %s finding here to ignore",
                                            suppression->rule ? suppression->rule : "warplint");
        finding->remedy = suppression->problem ? "correct the comment" : "remove the comment";
        VEC_PUSH(arena, verdicts, verdict);
    }
}

static void add_unused_suppressions(Linter *linter, Verdicts *verdicts)
{
    for (size_t i = 0; i < linter->run->files.count; i++) {
        const FileReport *report = &linter->run->files.items[i];
        if (report->status == FILE_FAILED)
            continue;
        LintedFile *file = source_file(linter, report->path);
        file->own = !is_foreign(linter, file, report->path);
        file->whole = !linter->run->filtered && report->status == FILE_ANALYSED &&
                      report->skipped.count == 0 && text_equal(path_extension(report->path), ".cu");
    }
    for (size_t i = 0; i < linter->files.count; i++) {
        const LintedFile *file = linter->files.items[i];
        if (file->own && policy_enables(&file->policy, rule_unused_suppression.name))
            report_unused(linter, file, verdicts);
    }
}

/* A misspelt or outdated pattern would switch its budget off unnoticed. Only a run over the whole
 * project can tell. */
static void warn_of_idle_budgets(const Run *run, const LintOptions *options)
{
    const Budgets *budgets = &options->config->budgets;
    if (!text_equal(run->info.scope, ".") || run->info.staged || run->info.shard || run->filtered)
        return;
    for (size_t i = 0; i < budgets->count; i++) {
        const Budget *budget = &budgets->items[i];
        bool settled = i > 0 && budget->kernels == budget[-1].kernels;
        for (size_t j = 0; j < run->kernels.count && !settled; j++)
            settled = budget_fits(budget, &run->kernels.items[j]);
        if (!settled)
            messages_send(
                &options->messages, MESSAGE_NOTICE, "%s:%u: the budget for '%s' fits no kernel",
                path_shorten(run->root, budget->at.file), budget->at.line, budget->kernels);
    }
}

/* An estimate can stay where it is while ptxas crosses a step. */
static void warn_of_unmeasured_changes(Linter *linter)
{
    Strings names = {0};
    for (size_t i = 0; i < linter->run->kernels.count; i++) {
        const Kernel *kernel = &linter->run->kernels.items[i];
        if (!kernel_is_judged(kernel) ||
            !policy_enables(&source_file(linter, kernel->at.file)->policy, "regression"))
            continue;
        const Snapshot *then = subject_of(linter, kernel).baseline;
        if (then && then->measured_by && then->code && !snapshot_take(kernel, then).measured_by)
            VEC_PUSH(linter->arena, &names, kernel->family);
    }
    strings_sort_unique(&names);
    if (names.count > 0)
        messages_send(&linter->options->messages, MESSAGE_NOTICE,
                      "changed since nvcc measured the baseline, and compared by estimates alone, "
                      "which can miss a regression: %s",
                      text_join(linter->arena, &names, ", "));
}

static bool is_shown(const Linter *linter, const Verdict *verdict)
{
    const LintOptions *options = linter->options;
    const Kernel *kernel = verdict->kernel;
    if (options->shown_kernels &&
        !kernel_name_matches(options->shown_kernels, kernel->name, kernel->symbol))
        return false;
    if (!options->shown_file)
        return true;
    const char *file = path_shorten(options->source_root, options->shown_file);
    return text_equal(verdict->finding.at.file, file) || text_equal(kernel->at.file, file);
}

static void try_remedies(Linter *linter, Verdicts *verdicts)
{
    const LintOptions *options = linter->options;
    if (options->no_trials || !options->reanalyse)
        return;
    Trials trials = {0};
    for (size_t i = 0; i < verdicts->count; i++) {
        Verdict *verdict = &verdicts->items[i];
        if ((verdict->change.kind != CHANGE_NONE || verdict->fallback.kind != CHANGE_NONE) &&
            is_shown(linter, verdict))
            VEC_PUSH(linter->arena, &trials, (Trial){subject_of(linter, verdict->kernel), verdict});
    }
    trials_run(linter->arena, linter->run, linter->options, &linter->listings, &trials);
    for (size_t i = 0; i < trials.count; i++) {
        Verdict *verdict = trials.items[i].verdict;
        const Edits *edits = &verdict->finding.edits;
        for (size_t j = 0; j < edits->count; j++) {
            if (is_foreign(linter, source_file(linter, edits->items[j].at.file),
                           verdict->kernel->unit)) {
                verdict->finding.edits_are_safe = false;
                verdict->finding.edit_risk = NULL;
            }
        }
    }
}

bool lint_run(Arena *arena, Run *run, const LintOptions *options, Error *error)
{
    Linter linter;
    if (!start(arena, run, options, &linter, error))
        return false;
    Verdicts verdicts = judge(&linter);
    if (linter.failed)
        return false;
    verdicts = without_doubtful(arena, &verdicts);
    verdicts = merge_instantiations(arena, &verdicts);
    merge_mark_repeats(arena, &verdicts);
    if (options->update_baseline && !update_baseline(&linter, &verdicts))
        return false;
    Verdicts fresh = baseline_subtract(arena, &linter.baseline, &verdicts);
    run->baselined = (uint32_t)(verdicts.count - fresh.count);
    run->suppressed = (uint32_t)merge_kernels(arena, &linter.suppressed).count;

    for (size_t i = 0; i < fresh.count; i++)
        relevance_weigh_use(&linter.relevance, &fresh.items[i]);
    demote_minor(&linter, &fresh);
    verdicts = merge_kernels(arena, &fresh);
    repeats_mark(&linter.listings, &verdicts);
    demote_minor(&linter, &verdicts);
    add_unused_suppressions(&linter, &verdicts);
    merge_rank(arena, &verdicts);
    try_remedies(&linter, &verdicts);
    warn_of_idle_budgets(run, options);
    warn_of_unmeasured_changes(&linter);

    run->findings = (Findings){0};
    for (size_t i = 0; i < verdicts.count; i++) {
        Finding finding = verdicts.items[i].finding;
        if (finding.cost && finding.profile_share > 0)
            finding.cost = arena_printf(arena, "%s; about %s of the profile's time", finding.cost,
                                        units_share(arena, finding.profile_share));
        finding.source_line = listings_line(&linter.listings, finding.at);
        VEC_PUSH(arena, &run->findings, finding);
    }
    return !linter.failed;
}
