#include "rules/support/verdict.h"

#include <math.h>

#include "base/units.h"
#include "rules/rule.h"

bool kernel_is_judged(const Kernel *kernel)
{
    return kernel->at.file && !kernel->in_system_header;
}

bool subject_has_argument(const Subject *subject, const char *name)
{
    const LaunchSetup *setup = &subject->launch->setup;
    for (size_t i = 0; i < setup->arguments.count; i++)
        if (text_equal(setup->arguments.items[i].name, name))
            return true;
    return false;
}

bool verdict_is_plain_warning(const Verdict *verdict)
{
    const Rule *rule = rules_find(verdict->finding.rule);
    return verdict->finding.severity == SEVERITY_WARNING && rule->severity == SEVERITY_WARNING &&
           !rule->enforces_limit && !verdict->is_minor;
}

Verdict *verdict_add(const Subject *subject, Verdicts *out, Loc at, const char *format, ...)
{
    Text message = text_new(subject->arena);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);

    Finding finding = {
        .rule = subject->rule->name,
        .severity = subject->rule->severity,
        .at = at.file && at.line > 0 ? at : subject->kernel->at,
        .kernel = subject->kernel->name,
        .gpu = subject->kernel->gpu,
        .message = message.chars,
    };
    VEC_PUSH(subject->arena, out,
             (Verdict){.finding = finding,
                       .confidence = CONFIDENCE_CERTAIN,
                       .kernel = subject->kernel,
                       .launch = subject->launch});
    return VEC_LAST(out);
}

void verdict_remark(const Subject *subject, Verdict *verdict, Loc at, const char *text)
{
    if (at.file && at.line > 0 && !loc_same_line(at, verdict->finding.at))
        VEC_PUSH(subject->arena, &verdict->finding.remarks, (Remark){at, text});
}

void verdict_also(const Subject *subject, Verdict *verdict, Loc at)
{
    enum { MOST_REMARKS = 4 };
    if (verdict->finding.remarks.count < MOST_REMARKS)
        verdict_remark(subject, verdict, at, "the same holds here");
}

void verdict_claim_above(Verdict *verdict, Figure figure, double limit)
{
    verdict->rests_on_estimate = figure.basis == BASIS_ESTIMATED;
    if (figure.low <= limit)
        verdict->confidence = figure.value > limit ? CONFIDENCE_LIKELY : CONFIDENCE_NONE;
}

void verdict_needs_launch(const Subject *subject, Verdict *verdict)
{
    if (subject->launch->setup.ruled_out)
        verdict->confidence = CONFIDENCE_NONE;
    if (!subject->launch->setup.conditional || verdict->confidence != CONFIDENCE_CERTAIN)
        return;
    verdict->confidence = CONFIDENCE_LIKELY;
    verdict->finding.message =
        arena_printf(subject->arena, "%s, unless the condition around the launch rules that out",
                     verdict->finding.message);
}

void verdict_price(const Subject *subject, Verdict *verdict, double share)
{
    Figure duration = subject->launch->rating.duration_ns;
    verdict->priced = true;
    if (!figure_known(duration))
        return;
    verdict->finding.cost_share = fmin(fmax(share, 0), 1);
    verdict->finding.cost = arena_printf(
        subject->arena, "%.0f%% of the predicted %s on %s%s", 100 * verdict->finding.cost_share,
        units_duration(subject->arena, duration.value), subject->gpu->name,
        duration.basis == BASIS_ASSUMED ? ", at assumed sizes" : "");
}

Change change_to_faster_block(const Subject *subject, uint32_t threads)
{
    return (Change){CHANGE_BLOCK_SIZE, threads, 0,
                    arena_printf(subject->arena, "launch blocks of %u threads", threads)};
}

const char *figure_words(Arena *arena, Figure figure)
{
    bool firm = figure.basis == BASIS_EXACT || figure.basis == BASIS_MEASURED;
    return arena_printf(arena, "%s%s", firm ? "" : "about ", units_integer(arena, figure.value));
}

const char *witness_words(Arena *arena, const Hazard *hazard)
{
    const uint32_t *block = hazard->block;
    const uint32_t *thread = hazard->thread;
    if (!block[1] && !block[2] && !thread[1] && !thread[2])
        return arena_printf(arena, "thread %u of block %u", thread[0], block[0]);
    return arena_printf(arena, "thread (%u, %u, %u) of block (%u, %u, %u)", thread[0], thread[1],
                        thread[2], block[0], block[1], block[2]);
}

const char *name_words(Arena *arena, const char *name, const char *fallback)
{
    return name && *name ? arena_printf(arena, "'%s'", name) : fallback;
}
