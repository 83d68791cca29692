#include "front/cuda/front.h"

#include <llvm-c/Core.h>

#include "base/path.h"
#include "front/cuda/dependencies.h"
#include "front/cuda/file_status.h"
#include "front/cuda/names.h"
#include "front/cuda/recovery/borrowing.h"
#include "front/cuda/requests.h"
#include "front/cuda/templates.h"

typedef struct {
    Front *front;
    Precompiled precompiled;
    Compilation compilation; /* the latest; its tree has moved to the Front */
    Borrowed borrowed;
    Foresight foresight;
    FileReport *report;
    bool transient;
} SourceReading;

static bool fail(SourceReading *reading, const char *reason, Loc at)
{
    reading->report->reason = reason;
    reading->report->reason_at = at;
    return false;
}

static bool was_reached(const SourceReading *reading, const char *name)
{
    const Front *front = reading->front;
    for (size_t i = 0; i < front->search.folders.count; i++) {
        const Folder *folder = &front->search.folders.items[i];
        if (search_hides(front->arena, &front->search, folder, name) &&
            strings_contain(&reading->compilation.headers,
                            path_join(front->arena, folder->path, name)))
            return true;
    }
    return false;
}

static void add_missing_header(Arena *arena, const MissingHeader *header, Problems *problems)
{
    Problem problem = {0};
    VEC_PUSH(arena, &problem,
             (Diagnostic){{header->includer->path, header->line, 1},
                          arena_printf(arena, "'%s' file not found", header->name)});
    VEC_PUSH(arena, problems, problem);
}

/* Spares a compilation that is sure to fail. */
static void leave_out_known_missing_headers(Front *front)
{
    Problems problems = {0};
    for (size_t i = 0; i < front->prescan.missing.count && problems.count == 0; i++)
        if (front->prescan.missing.items[i].unguarded && front->prescan.missing.items[i].line > 0)
            add_missing_header(front->arena, &front->prescan.missing.items[i], &problems);
    if (problems.count > 0)
        recovery_step(&front->recovery, &problems, NULL);
}

/* If clang has read headers that are to count as missing, its result becomes the errors that it
 * would have given without them. */
static void refuse_hidden_headers(SourceReading *reading)
{
    Front *front = reading->front;
    Problems problems = {0};
    for (size_t i = 0; i < front->prescan.missing.count; i++) {
        const MissingHeader *header = &front->prescan.missing.items[i];
        if (was_reached(reading, header->name))
            add_missing_header(front->arena, header, &problems);
    }
    if (problems.count == 0)
        return;
    compilation_dispose(&reading->compilation);
    reading->compilation = (Compilation){.problems = problems};
}

/* Errors are to be seen without the foreseen requests, whatever their cause. */
static Compilation run_compiler(SourceReading *reading, bool with_tree)
{
    const Front *front = reading->front;
    const char *precompiled = reading->precompiled.path;
    Strings *foreseen = &reading->foresight.requests;
    if (foreseen->count > 0 && with_tree) {
        Compilation compilation = requests_compile(&front->compiler, &front->prescan, precompiled,
                                                   foreseen, &(uint32_t){0});
        if (compilation.llvm)
            return compilation;
        compilation_dispose(&compilation);
        requests_forget_all(&front->compiler, &front->prescan);
    }
    foreseen->count = 0;
    return compiler_run(&front->compiler, &front->prescan, precompiled, with_tree);
}

static void compile(SourceReading *reading)
{
    Front *front = reading->front;
    bool with_tree = recovery_is_faithful(&front->recovery);
    compilation_dispose(&reading->compilation);
    if (with_tree)
        compilation_dispose(&(Compilation){.tree = front->tree});
    reading->compilation = run_compiler(reading, with_tree);
    if (with_tree) {
        front->tree = reading->compilation.tree;
        front->tree_errors = reading->compilation.problems;
    } else {
        compilation_dispose(&(Compilation){.tree = reading->compilation.tree});
    }
    reading->compilation.tree = NULL;
    refuse_hidden_headers(reading);
}

/* clang has now shown which headers the macros in #include lines stand for. */
static bool found_more_sources(SourceReading *reading)
{
    Front *front = reading->front;
    const Strings *headers = &reading->compilation.headers;
    bool found = false;
    for (size_t i = 0; front->prescan.computed_includers.count > 0 && i < headers->count; i++)
        if (search_is_users_file(&front->search, headers->items[i]))
            found |= prescan_add_file(&front->prescan, headers->items[i]);
    const Problems *problems = &reading->compilation.problems;
    const char *undecoded =
        problems->count ? problem_undecoded_file(front->arena, VEC_LAST(problems)) : NULL;
    return (undecoded && prescan_add_file(&front->prescan, undecoded)) || found;
}

static bool check_refusals(SourceReading *reading)
{
    Front *front = reading->front;
    const Strings *headers = &reading->compilation.headers;
    for (size_t i = 0; i <= headers->count; i++) {
        const char *path = i == 0 ? front->job->path : headers->items[i - 1];
        const Source *source = map_get(&front->sources.by_path, path);
        if (!source || !source->refusal)
            continue;
        Loc at = {source->refusal_line ? source->path : NULL, source->refusal_line, 1};
        return fail(
            reading,
            i == 0 ? source->refusal
                   : arena_printf(front->arena, "%s: %s", path_basename(path), source->refusal),
            at.file ? at : (Loc){0});
    }
    return true;
}

static bool lacks_a_header(const SourceReading *reading)
{
    const Problems *problems = &reading->compilation.problems;
    return problems->count > 0 && problem_missing_header(reading->front->arena, VEC_LAST(problems));
}

/* The tier to start again from, or the current one if the precompiled header is not to blame. */
static Tier tier_needed(const SourceReading *reading)
{
    const Compilation *compilation = &reading->compilation;
    Tier tier = reading->precompiled.tier;
    if (compilation->out_of_memory || tier == TIER_NONE)
        return tier;
    if (compilation->crash ||
        (compilation->problems.count > 0 && !compilation->problems.items[0].items[0].at.file))
        return TIER_NONE;
    /* What clang lists as included stops short at a missing header. */
    const Front *front = reading->front;
    const char *clash = lacks_a_header(reading)
                            ? NULL
                            : precompiled_clash(front->arena, &reading->precompiled,
                                                &front->prescan, compilation, front->tree);
    if (clash)
        VEC_PUSH(front->arena, front->compiler.steps,
                 arena_printf(front->arena, "  the precompiled header is given up: %s", clash));
    return clash ? tier + 1 : tier;
}

/* A failed assertion leaves every kernel in doubt, and a variant is of no use then. */
static bool is_refused_variant(const Front *front)
{
    const Recovery *recovery = &front->recovery;
    return front->job->only_family && recovery->assertion && recovery->missing.count == 0 &&
           recovery->assertion == recovery->causes.items[0];
}

static bool compile_until_clean(SourceReading *reading)
{
    Front *front = reading->front;
    Tier tier = precompiled_recall(&front->compiler, &front->prescan);
    bool clashed = false;
    for (bool choose = true; check_refusals(reading);) {
        if (choose)
            reading->precompiled = precompiled_choose(&front->compiler, &front->prescan, tier);
        compile(reading);
        tier = tier_needed(reading);
        clashed |= tier != reading->precompiled.tier && !reading->compilation.crash;
        choose = found_more_sources(reading) || tier != reading->precompiled.tier;
        if (choose)
            continue;
        reading->transient = reading->compilation.crash != NULL;
        if (reading->transient)
            return fail(reading, reading->compilation.crash, (Loc){0});
        if (reading->compilation.llvm && clashed && recovery_is_faithful(&front->recovery))
            precompiled_remember(&front->compiler, &front->prescan, tier);
        if (reading->compilation.llvm)
            return check_refusals(reading);
        reading->foresight = (Foresight){0};
        const Problems *problems = &reading->compilation.problems;
        if (!lacks_a_header(reading) &&
            borrowing_take(&front->compiler, &front->prescan, problems, &reading->borrowed))
            continue;
        bool goes_on = recovery_step(&front->recovery, problems, front->tree);
        choose = front->recovery.changed_standard && tier != TIER_NONE;
        tier = choose ? TIER_NONE : tier;
        reading->transient = front->job->stops_at_errors && !recovery_is_faithful(&front->recovery);
        if (is_refused_variant(front))
            return fail(reading, file_status_describe(front->arena, front->recovery.assertion),
                        front->recovery.assertion->at);
        if (!goes_on || reading->transient) {
            const Diagnostic *error = recovery_give_up(&front->recovery, problems);
            return check_refusals(reading) && fail(reading, error->message, error->at);
        }
        /* The tree is of the source as it was before any cut, so more rounds would add nothing. */
        if (front->job->linkage_only && !recovery_is_faithful(&front->recovery) && front->tree)
            return check_refusals(reading);
    }
    return false;
}

/* Each variant of a tuning asks for other template arguments. */
static Foresight foresee(const Front *front)
{
    const Job *job = front->job;
    if (job->linkage_only || (job->only_family && job->instantiations.count > 0))
        return (Foresight){0};
    return (Foresight){requests_recall(&front->compiler, &front->prescan),
                       recovery_is_faithful(&front->recovery)};
}

/* The requests' tree has the bodies of their templates, and is taken for the file's own where it
 * can be, so that it makes no difference whether they were foreseen. */
static void instantiate_templates(SourceReading *reading)
{
    Front *front = reading->front;
    front->definitions = definitions_find(front->arena, front->tree);
    templates_instantiate(&front->compiler, &front->prescan, reading->precompiled.path,
                          &front->definitions, &reading->foresight, &reading->compilation);
    front->fuller_tree = reading->compilation.tree;
    if (!front->fuller_tree || front->fuller_tree == front->tree ||
        !recovery_is_faithful(&front->recovery))
        return;
    definitions_renew(&front->definitions, front->fuller_tree);
    compilation_dispose(&(Compilation){.tree = front->tree});
    front->tree = front->fuller_tree;
}

static bool read_file(SourceReading *reading, UnitResult *result)
{
    Front *front = reading->front;
    Arena *arena = front->arena;
    const Compiler *compiler = &front->compiler;
    Error error;
    reading->transient =
        !search_path_find(arena, front->job, &compiler->dialect, &compiler->preprocessor,
                          compiler->home, &front->search, &error);
    if (reading->transient)
        return fail(reading, arena_strdup(arena, error.message), (Loc){0});
    front->sources = sources_new(arena, front->job);
    front->prescan = prescan_run(&front->sources, &front->search, &compiler->preprocessor);
    front->recovery = (Recovery){.arena = arena, .prescan = &front->prescan};

    leave_out_known_missing_headers(front);
    reading->foresight = foresee(front);
    bool compiled = compile_until_clean(reading);
    dependencies_list(arena, &front->prescan, &reading->precompiled, &reading->compilation, result);
    for (size_t i = 0; i < front->recovery.missing.count; i++)
        VEC_PUSH(arena, &result->missing_headers, front->recovery.missing.items[i].name);
    strings_sort_unique(&result->missing_headers);
    if (!compiled || front->job->linkage_only)
        return compiled;
    instantiate_templates(reading);
    precompiled_drop_surplus(arena, &reading->precompiled, &reading->compilation);
    front->llvm = reading->compilation.llvm;
    front->damaged = recovery_find_damaged(&front->recovery, front->llvm);
    return true;
}

Front *front_read(Arena *arena, const Job *job, UnitResult *result)
{
    Front *front = ARENA_NEW(arena, Front);
    *front = (Front){.arena = arena, .job = job};
    SourceReading reading = {.front = front, .report = &result->file, .transient = true};
    Error error;
    bool read = false;
    if (compiler_open(arena, job, &front->compiler, &error)) {
        read = read_file(&reading, result);
        if (!read)
            front_close(front);
    } else {
        fail(&reading, arena_strdup(arena, error.message), (Loc){0});
    }
    result->transient = reading.transient;
    if (read)
        return front;
    result->file.status = FILE_FAILED;
    result->file.incomplete = true;
    return NULL;
}

void front_close(const Front *front)
{
    compiler_close(&front->compiler);
}

bool front_name_kernel(Front *front, const char *symbol, Loc at, Kernel *kernel, FileReport *report)
{
    Arena *arena = front->arena;
    Names names = names_of_symbol(arena, symbol);
    Definition unknown = {.at = at, .first_line = at.line, .last_line = at.line};
    Definition *definition = definitions_match(&front->definitions, at, names.family);
    if (!definition)
        definition = &unknown;
    if (!definition->at.file)
        unknown.at = (Loc){front->job->path, 1, 1};

    const Diagnostic *damage = map_get(&front->damaged, symbol);
    if (damage) {
        definition->damaged++;
        VEC_PUSH(
            arena, &report->skipped,
            (SkippedKernel){names.name, definition->at, file_status_describe(arena, damage), true});
        return false;
    }
    definition->analysed++;
    *kernel =
        (Kernel){.name = names.name,
                 .family = names.family,
                 .template_arguments = names.template_arguments,
                 .symbol = names_nvcc_symbol(arena, symbol),
                 .at = definition->at,
                 .first_line = definition->first_line,
                 .last_line = definition->last_line,
                 .in_system_header = search_is_system_file(&front->search, definition->at.file),
                 .instantiation_assumed = definition->tried_with_float,
                 .unit = front->job->path,
                 .arch = front->job->arch};
    return true;
}

void front_dump(FILE *out, const Front *front)
{
    char *text = LLVMPrintModuleToString(front->llvm);
    fputs(text, out);
    LLVMDisposeMessage(text);
}
