/* A profile settles it for the kernels that it has. For the others, only the facts of the kernel's
 * own file are looked at, and the project's text, so that the answer is the same whichever other
 * files are checked with it. */
#include "lint/relevance.h"

#include <math.h>
#include <string.h>

#include "base/path.h"
#include "project/build_files.h"
#include "project/walk.h"
#include "result/job.h"
#include "rules/rule.h"

static const double least_share_of_profile = 0.005;
static const double least_share_of_heaviest = 0.01, least_share_of_heaviest_for_rework = 0.05;
static const double least_guessed_share = 0.1; /* another guess moves a share by as much */
static const double least_share_in_library = 0.25;
static const double least_loss_ns = 500; /* a launch's own overhead varies by more */
static const double least_loss_among_many_ns = 100e3;

enum { VOLTA = 70 };

/* The families of one file's kernels. */
typedef struct {
    Map all, launched, in_library;
    /* Without its own losses: of all launches but set-up code, and of those in a host's loop. */
    double heaviest_ns, heaviest_in_loop_ns;
} UnitFamilies;

/* A constant grid may loop over any amount of work. */
static bool has_guessed_sizes(const Launch *launch)
{
    return launch->setup.grid_basis != BASIS_EXACT ||
           launch->rating.duration_ns.basis == BASIS_ASSUMED;
}

/* Its sizes, and how often it runs, are up to callers that were not seen. */
static bool is_library_launch(const Launch *launch)
{
    return launch->setup.from_library && has_guessed_sizes(launch) &&
           launch->setup.settings.count == 0;
}

static UnitFamilies *unit_entry(Relevance *relevance, const char *unit)
{
    if (!map_get(&relevance->units, unit))
        map_put(relevance->arena, &relevance->units, unit,
                ARENA_NEW(relevance->arena, UnitFamilies));
    return map_get(&relevance->units, unit);
}

static void note_weight(UnitFamilies *unit, const Launch *launch)
{
    const LaunchSetup *setup = &launch->setup;
    if (!setup->site.file || setup->is_one_off || setup->ruled_out ||
        !figure_known(launch->rating.score))
        return;
    double ideal_ns = launch->rating.duration_ns.value * launch->rating.score.value / 100;
    unit->heaviest_ns = fmax(unit->heaviest_ns, ideal_ns);
    if (setup->in_loop)
        unit->heaviest_in_loop_ns = fmax(unit->heaviest_in_loop_ns, ideal_ns);
}

static void list_families(Relevance *relevance)
{
    Arena *arena = relevance->arena;
    const Kernels *kernels = &relevance->run->kernels;
    for (size_t i = 0; i < kernels->count; i++) {
        const Kernel *kernel = &kernels->items[i];
        if (!kernel_is_judged(kernel))
            continue;
        UnitFamilies *unit = unit_entry(relevance, kernel->unit);
        map_add(arena, &unit->all, kernel->family);
        for (size_t j = 0; j < kernel->launches.count; j++) {
            const Launch *launch = &kernel->launches.items[j];
            if (launch->setup.site.file)
                map_add(arena, &unit->launched, kernel->family);
            note_weight(unit, launch);
            if (is_library_launch(launch))
                map_add(arena, &unit->in_library, kernel->family);
        }
    }
}

static const UnitFamilies *families_beside(Relevance *relevance, const Kernel *kernel)
{
    if (relevance->units.count == 0)
        list_families(relevance);
    return unit_entry(relevance, kernel->unit);
}

/* A file of kernels alone is launched in ways that we do not read, so most must have launchers. */
static bool is_left_over(Relevance *relevance, const Kernel *kernel)
{
    const UnitFamilies *unit = families_beside(relevance, kernel);
    return kernel->profile.share == 0 && !map_get(&unit->launched, kernel->family) &&
           2 * unit->in_library.count > unit->all.count;
}

/* An extension has a version for double of every kernel, which only tests of gradients run. */
static bool is_dispatched_double(Relevance *relevance, const Kernel *kernel)
{
    if (!(strstr(kernel->name, "<double>") || strstr(kernel->name, "<double,")) ||
        path_is_ptx(kernel->unit))
        return false;
    const char *text = listings_text(relevance->listings, kernel->unit)->chars;
    return strstr(text, "AT_DISPATCH_") ||
           (strstr(text, "<torch/") &&
            strstr(text, arena_printf(relevance->arena, "%s<float>", kernel->family)));
}

/* Today's nvcc refuses these, and has none of the headers. A file that also has their successors
 * chooses by #if, or has been brought up to date. */
static bool has_only_old_forms(Relevance *relevance, const char *file)
{
    static const char *const old_forms[] = {
        "__shfl(",    "__shfl_up(", "__shfl_down(", "__shfl_xor(",    "__ballot(",
        "__any(",     "__all(",     "shfl.up.",     "shfl.down.",     "shfl.idx.",
        "shfl.bfly.", "<cutil.h>",  "\"cutil.h\"",  "cutil_inline.h", "sm_11_atomic_functions.h",
        "\ntexture<", " texture<",  "tex1Dfetch("};
    const char *text = file ? listings_text(relevance->listings, file)->chars : "";
    return text_has_any(text, old_forms, COUNT_OF(old_forms)) && !strstr(text, "_sync(") &&
           !strstr(text, "shfl.sync");
}

static Strings build_files_of(Relevance *relevance, const char *source)
{
    Arena *arena = relevance->arena;
    const char *top =
        walk_project_top(arena, relevance->listings->root, path_directory(arena, source));
    return build_files_above(arena, &relevance->build_files, top, source);
}

static bool lacks_old_header(const Run *run, const char *unit)
{
    static const char *const headers[] = {"cutil.h", "cutil_inline.h", "sm_11_atomic_functions.h"};
    for (size_t i = 0; i < run->files.count; i++)
        if (run->files.items[i].reason && text_equal(run->files.items[i].path, unit))
            return text_has_any(run->files.items[i].reason, headers, COUNT_OF(headers));
    return false;
}

static bool is_before_volta(Relevance *relevance, const Verdict *verdict)
{
    if (has_only_old_forms(relevance, verdict->kernel->at.file) ||
        has_only_old_forms(relevance, verdict->finding.at.file) ||
        lacks_old_header(relevance->run, verdict->kernel->unit))
        return true;
    if (path_is_ptx(verdict->kernel->unit))
        return false;
    Strings files = build_files_of(
        relevance, path_join(relevance->arena, relevance->listings->root, verdict->kernel->unit));
    unsigned arch = build_files_newest_arch(&files);
    return arch > 0 && arch < VOLTA;
}

/* Of kernels that run equally often, the light ones do not matter. */
static bool is_outweighed(Relevance *relevance, const Rule *rule, const Verdict *verdict)
{
    const LaunchSetup *setup = &verdict->launch->setup;
    const UnitFamilies *unit = families_beside(relevance, verdict->kernel);
    double heaviest_ns = setup->in_loop ? unit->heaviest_in_loop_ns : unit->heaviest_ns;
    double least_share =
        rule->has_local_remedy ? least_share_of_heaviest : least_share_of_heaviest_for_rework;
    return setup->site.file && verdict->kernel->profile.share == 0 &&
           verdict->finding.cost_ns > 0 && verdict->finding.cost_ns < least_share * heaviest_ns;
}

static bool is_small_loss(Relevance *relevance, const Rule *rule, const Verdict *verdict)
{
    const Kernel *kernel = verdict->kernel;
    const LaunchSetup *setup = &verdict->launch->setup;
    const Finding *finding = &verdict->finding;
    if (setup->ruled_out || (finding->cost_ns > 0 && finding->cost_ns < least_loss_ns))
        return true;
    if (kernel->profile.share > 0)
        return finding->cost_share * kernel->profile.share < least_share_of_profile;
    if (is_dispatched_double(relevance, kernel))
        return true;
    /* Most of a library's kernels run seldom or briefly, and are not worth reworking. */
    if (is_library_launch(verdict->launch))
        return !rule->has_local_remedy || finding->cost_share < least_share_in_library;
    return has_guessed_sizes(verdict->launch) && finding->cost_share < least_guessed_share;
}

void relevance_weigh(Relevance *relevance, Verdict *verdict)
{
    const Rule *rule = rules_find(verdict->finding.rule);
    const char *reason = NULL;
    if (verdict->priced && verdict->launch->setup.is_one_off)
        reason = "that runs only once";
    else if (verdict->priced && verdict->launch->traffic.calls_unseen)
        reason = "whose calls into other files are not in its time";
    else if (verdict->priced && is_outweighed(relevance, rule, verdict))
        reason = "that another of its file far outweighs";
    else if (rule->severity == SEVERITY_WARNING && is_left_over(relevance, verdict->kernel))
        reason = "for which no launch was found";
    else if (verdict->needs_volta && is_before_volta(relevance, verdict))
        reason = "that is written for GPUs before sm_70";
    if (reason)
        verdict->finding.message =
            arena_printf(relevance->arena, "%s, in a kernel %s", verdict->finding.message, reason);
    verdict->is_minor |= reason || (verdict->priced && is_small_loss(relevance, rule, verdict));
}

/* Its launch is gone, or is in code that was not read. A fault still matters in a kernel that is
 * loaded by its name, but the size of a loss is all guesswork. */
static bool has_unread_launch(Relevance *relevance, const Verdict *verdict)
{
    const LaunchSetup *setup = &verdict->launch->setup;
    if (setup->site.file || setup->settings.count > 0)
        return false;
    KernelMention mention = usage_mention(&relevance->usage, verdict->kernel);
    return mention == MENTION_LAUNCH || (verdict->priced && mention != MENTION_NONE);
}

static bool is_outside_build(Relevance *relevance, const Kernel *kernel)
{
    const char *source = path_join(relevance->arena, relevance->listings->root, kernel->unit);
    Strings files = build_files_of(relevance, source);
    return build_files_leave_out(relevance->arena, &files, source) &&
           usage_needs_listing(&relevance->usage, source);
}

/* In a larger program, the source seldom tells which kernels matter. A loss does only at sizes that
 * somebody chose, and a brief one only if its launch is repeated. */
static const char *doubt_among_many(Relevance *relevance, const Verdict *verdict)
{
    const LaunchSetup *setup = &verdict->launch->setup;
    double loss_ns = verdict->finding.cost_ns;
    bool is_brief = loss_ns > 0 && loss_ns < least_loss_among_many_ns && !setup->in_loop;
    bool is_guessed = has_guessed_sizes(verdict->launch);
    if (!verdict->priced || setup->settings.count > 0 || !(is_brief || is_guessed) ||
        !usage_is_one_of_many(&relevance->usage, verdict->kernel))
        return NULL;
    if (is_guessed)
        return "one of many kernels, whose share of the time only a profile would tell";
    return usage_is_repeated(&relevance->usage, verdict->kernel)
               ? NULL
               : "a brief launch that no loop is seen to repeat";
}

/* NULL if it seems to be used. */
static const char *disuse_words(Relevance *relevance, const Verdict *verdict)
{
    const char *end = usage_dead_end(&relevance->usage, verdict->kernel);
    if (end)
        return arena_printf(relevance->arena,
                            "unused code: nothing in the project calls, binds or exports %s", end);
    if (has_unread_launch(relevance, verdict))
        return "a kernel for which no launch was found";
    if (is_outside_build(relevance, verdict->kernel))
        return "a file that the build does not list";
    return doubt_among_many(relevance, verdict);
}

void relevance_weigh_use(Relevance *relevance, Verdict *verdict)
{
    const Kernel *kernel = verdict->kernel;
    if (kernel->profile.share > 0 || path_is_ptx(kernel->unit) ||
        !verdict_is_plain_warning(verdict))
        return;
    const char *words = disuse_words(relevance, verdict);
    if (!words)
        return;
    verdict->is_minor = true;
    verdict->finding.message =
        arena_printf(relevance->arena, "%s, in %s", verdict->finding.message, words);
}
