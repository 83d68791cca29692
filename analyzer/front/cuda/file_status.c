/* A file is partial if anything in it had to be left out. It is also incomplete, which fails the
 * run, if that lost a kernel or may have changed one. It has failed if nothing is left of it. */
#include "front/cuda/file_status.h"

#include <string.h>

#include "base/path.h"
#include "front/cuda/templates.h"
#include "front/cuda/undecided.h"

typedef struct {
    Arena *arena;
    const Recovery *recovery;
    const Definitions *definitions;
    FileReport *report;
} StatusInputs;

static void skip(const StatusInputs *inputs, const char *name, Loc at, const char *reason,
                 bool lost)
{
    for (size_t i = 0; i < inputs->report->skipped.count; i++)
        if (loc_same_line(inputs->report->skipped.items[i].at, at) && !lost)
            return;
    VEC_PUSH(inputs->arena, &inputs->report->skipped, (SkippedKernel){name, at, reason, lost});
}

const char *file_status_describe(Arena *arena, const Diagnostic *cause)
{
    if (!cause->at.file)
        return cause->message;
    return arena_printf(arena, "%s (%s:%u)", cause->message, path_basename(cause->at.file),
                        cause->at.line);
}

static const RemovedKernel *find_removed(const RemovedKernel *items, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (text_equal(items[i].name, name))
            return &items[i];
    return NULL;
}

static const char *how_to_instantiate(Arena *arena, const Definition *definition)
{
    const char *example = templates_example(arena, definition);
    const char *attempt =
        definition->float_error
            ? arena_printf(arena, ", and float does not fit (%s)", definition->float_error)
            : "";
    return arena_printf(arena,
                        "nothing instantiates this template%s; give its arguments in a comment, "
                        "`// warplint: instantiate %s`, or in the config, `instantiate: [\"%s\"]`",
                        attempt, example, example);
}

static void note_if_skipped(const StatusInputs *inputs, const Definition *definition)
{
    Arena *arena = inputs->arena;
    const Recovery *recovery = inputs->recovery;
    uint32_t compiled = definition->analysed + definition->damaged;
    const RemovedKernel *cut =
        find_removed(recovery->kernels.items, recovery->kernels.count, definition->name);
    const RemovedKernel *launch =
        find_removed(recovery->launches.items, recovery->launches.count, definition->name);
    bool guessed = definition->tried_with_float && compiled > 0;
    uint32_t expected = definition->is_template ? definition->instantiations : 1;

    if (definition->requested)
        skip(inputs, definition->family, definition->at, definition->requested, true);
    else if (cut && compiled == 0)
        skip(inputs, definition->family, definition->at, file_status_describe(arena, cut->cause),
             true);
    else if (launch && definition->is_template && !guessed)
        skip(inputs, definition->family, definition->at,
             arena_printf(arena, "a launch that instantiates it has an error: %s",
                          file_status_describe(arena, launch->cause)),
             true);
    else if (compiled < expected && !recovery_is_faithful(recovery))
        skip(inputs, definition->family, definition->at,
             arena_printf(arena, "it depends on code with an error: %s",
                          file_status_describe(arena, recovery->causes.items[0])),
             true);
    else if (definition->is_template && compiled == 0 && definition->specialisations == 0 &&
             !map_get(&recovery->prescan->library_files, definition->at.file))
        skip(inputs, definition->family, definition->at, how_to_instantiate(arena, definition),
             false);
}

/* One whose declaration made no sense to clang is not in the syntax tree at all. */
static void add_unparsed_kernels(const StatusInputs *inputs)
{
    for (size_t i = 0; i < inputs->recovery->kernels.count; i++) {
        const RemovedKernel *kernel = &inputs->recovery->kernels.items[i];
        bool listed = false;
        for (size_t s = 0; s < inputs->report->skipped.count; s++)
            listed |= loc_same_line(inputs->report->skipped.items[s].at, kernel->at);
        if (!listed)
            skip(inputs, kernel->name, kernel->at,
                 file_status_describe(inputs->arena, kernel->cause), true);
    }
}

static const char *toolkit_library_of(const char *header)
{
    static const char *const libraries[][2] = {
        {"cub/", "CUB"}, {"thrust/", "Thrust"}, {"cuda/", "libcu++"}};
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (text_starts_with(header, libraries[i][0]))
            return libraries[i][1];
    return NULL;
}

static const char *describe_missing_headers(const StatusInputs *inputs)
{
    enum { MOST_NAMED = 4 };
    Arena *arena = inputs->arena;
    Strings names = {0};
    Strings libraries = {0};
    for (size_t i = 0; i < inputs->recovery->missing.count; i++) {
        const char *name = inputs->recovery->missing.items[i].name;
        const char *library = toolkit_library_of(name);
        if (!strings_contain(&names, name))
            VEC_PUSH(arena, &names, name);
        if (library && !strings_contain(&libraries, library))
            VEC_PUSH(arena, &libraries, library);
    }
    size_t count = names.count;
    names.count = count < MOST_NAMED ? count : MOST_NAMED;
    Text text = text_new(arena);
    text_printf(&text, "missing header%s %s", text_plural(count), text_join(arena, &names, ", "));
    if (count > names.count)
        text_printf(&text, " and %zu more", count - names.count);
    if (libraries.count > 0 && !inputs->recovery->prescan->sources->job->toolkit)
        text_printf(&text, " (%s %s with the CUDA toolkit, and none is in use)",
                    text_join(arena, &libraries, " and "), libraries.count > 1 ? "come" : "comes");
    return text.chars;
}

/* A library's header does not configure the user's kernels; one of the project's own may. */
static const MissingHeader *missing_own_header(const Recovery *recovery)
{
    for (size_t i = 0; i < recovery->missing.count; i++) {
        const MissingHeader *header = &recovery->missing.items[i];
        if ((header->quoted || strcasestr(path_basename(header->name), "config")) &&
            !toolkit_library_of(header->name))
            return header;
    }
    return NULL;
}

static void add_hidden_kernels(const StatusInputs *inputs)
{
    const MissingHeader *header = missing_own_header(inputs->recovery);
    if (!header)
        return;
    HiddenKernels hidden = undecided_hidden_kernels(inputs->recovery->prescan, inputs->definitions);
    for (size_t i = 0; i < hidden.count; i++)
        skip(inputs, hidden.items[i].name, hidden.items[i].at,
             arena_printf(inputs->arena, "it depends on %s, which the missing header %s may define",
                          hidden.items[i].macro, header->name),
             true);
}

static const char *describe_doubt(const StatusInputs *inputs)
{
    const Recovery *recovery = inputs->recovery;
    if (recovery->directive || recovery->assertion)
        return "the kernels may not be what was meant";
    bool own_header_missing = missing_own_header(recovery) != NULL;
    for (size_t i = 0; own_header_missing && i < inputs->definitions->kernels.count; i++) {
        const Definition *definition = inputs->definitions->kernels.items[i];
        const char *macro =
            definition->analysed > 0 ? undecided_macro_in(recovery->prescan, definition) : NULL;
        if (macro)
            return arena_printf(inputs->arena,
                                "%s depends on %s, which a missing header may define",
                                definition->family, macro);
    }
    return NULL;
}

static void give_reason(const StatusInputs *inputs, const SkippedKernel *first_lost, size_t lost)
{
    Arena *arena = inputs->arena;
    const Recovery *recovery = inputs->recovery;
    FileReport *report = inputs->report;
    const Diagnostic *error = recovery->directive          ? recovery->directive
                              : recovery->causes.count > 0 ? recovery->causes.items[0]
                                                           : NULL;
    const char *cause = NULL;
    if (recovery->missing.count > 0 && !recovery->directive) {
        const MissingHeader *header = &recovery->missing.items[0];
        cause = describe_missing_headers(inputs);
        report->reason_at = (Loc){header->includer->path, header->line, 1};
    } else if (error) {
        cause = recovery->prescan->uses_stand_in
                    ? arena_printf(arena, "%s (read with the stand-in for PyTorch's headers)",
                                   error->message)
                    : error->message;
        report->reason_at = error->at;
    } else if (first_lost) {
        cause = first_lost->reason;
        report->reason_at = first_lost->at;
    }
    const char *doubt = describe_doubt(inputs);
    report->incomplete = lost > 0 || doubt;
    if (report->kernel_count == 0)
        report->reason = cause;
    else if (lost > 0)
        report->reason =
            arena_printf(arena, "%s; %zu kernel%s lost", cause, lost, text_plural(lost));
    else
        report->reason =
            arena_printf(arena, "%s; %s", cause, doubt ? doubt : "no kernel is affected");
}

static int compare_skipped(const void *left, const void *right)
{
    const SkippedKernel *a = left;
    const SkippedKernel *b = right;
    int order = loc_compare(a->at, b->at);
    return order ? order : text_compare(a->name, b->name);
}

void file_status_conclude(Arena *arena, const Recovery *recovery, const Definitions *definitions,
                          FileReport *report)
{
    StatusInputs inputs = {arena, recovery, definitions, report};
    for (size_t i = 0; i < definitions->kernels.count; i++)
        if (!search_is_system_file(recovery->prescan->search,
                                   definitions->kernels.items[i]->at.file))
            note_if_skipped(&inputs, definitions->kernels.items[i]);
    add_unparsed_kernels(&inputs);
    add_hidden_kernels(&inputs);
    VEC_SORT(&report->skipped, compare_skipped);

    size_t lost = 0;
    const SkippedKernel *first_lost = NULL;
    for (size_t i = report->skipped.count; i-- > 0;) {
        lost += report->skipped.items[i].lost;
        first_lost = report->skipped.items[i].lost ? &report->skipped.items[i] : first_lost;
    }
    if (!first_lost && !recovery_found_errors(recovery) && recovery->missing.count == 0) {
        report->status = FILE_ANALYSED;
        if (report->kernel_count == 0 && report->skipped.count == 0)
            report->reason = "no kernels";
        return;
    }
    give_reason(&inputs, first_lost, lost);
    /* Host code that lacks a library is not broken, and may well have no kernels. */
    bool nothing_left =
        report->kernel_count == 0 && (report->incomplete || recovery->missing.count == 0);
    report->status = nothing_left ? FILE_FAILED : FILE_PARTIAL;
    report->incomplete |= nothing_left;
}
