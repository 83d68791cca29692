/* Where, and with what, does the host code launch kernels?
 *
 * Needs a translation unit from an index that excludes precompiled declarations: only then does
 * libclang list instantiated templates. The interpreter runs main; then, on unknown arguments, the
 * functions that lead to a launch and that no earlier run entered, callers first; and last, taking
 * every branch, those with a launch that is still unreached. Then, for the sake of other files, it
 * runs what calls their functions, what hands them a kernel or a size, and the launchers that they
 * call.
 *
 * It errs towards calling a value likely when it is exact. It assumes that no other thread, and no
 * constructor that runs before main, changes a variable. */
#include "base/text.h"
#include "front/cuda/host/export.h"
#include "front/cuda/host/host.h"
#include "front/cuda/host/stored.h"
#include "front/cuda/requests.h"

enum { FILE_STEPS = 16 * RUN_STEPS, LATE_RUN_STEPS = 5000 };

typedef struct {
    HostInterpreter *host;
    Functions kernels;
    Functions functions; /* those of the host, each after the ones that it calls */
    IntMap listed;
    VEC(Variable *) globals; /* that other files can name */
    HostExports exports;
    Map exports_by_symbol;
} SiteSearch;

/* Lists the function after those that it calls, and finds out whether it leads to a launch. */
static void list_function(SiteSearch *search, Function *function, unsigned depth)
{
    HostInterpreter *host = search->host;
    if (function->is_kernel || function->is_device || depth > 4 * MAX_CALL_DEPTH ||
        (*intmap_slot(host->arena, &search->listed, (uintptr_t)function))++ > 0 ||
        !tree_body(host->tree, function))
        return;
    for (size_t i = 0; i < function->calls.count; i++)
        function->leads_to_launch |= launch_is_noted(host, function->calls.items[i]);
    for (size_t i = 0; i < function->callees.count; i++) {
        list_function(search, function->callees.items[i], depth + 1);
        function->leads_to_launch |= function->callees.items[i]->leads_to_launch;
        function->leads_elsewhere |= function->callees.items[i]->leads_elsewhere ||
                                     elsewhere_defines(function->callees.items[i]);
    }
    VEC_PUSH(host->arena, &search->functions, function);
}

static enum CXChildVisitResult visit_declaration(CXCursor cursor, CXCursor parent,
                                                 CXClientData data)
{
    (void)parent;
    SiteSearch *search = data;
    bool is_scope = cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec ||
                    cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_ClassDecl;
    bool is_function = cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_CXXMethod ||
                       cursor.kind == CXCursor_Constructor;
    if ((!is_scope && !is_function && cursor.kind != CXCursor_VarDecl) ||
        clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)))
        return CXChildVisit_Continue;
    if (is_scope)
        return CXChildVisit_Recurse;
    enum CXCursorKind owner = clang_getCursorSemanticParent(cursor).kind;
    if (!clang_isCursorDefinition(cursor) || owner == CXCursor_ClassTemplate ||
        owner == CXCursor_ClassTemplatePartialSpecialization)
        return CXChildVisit_Continue;
    if (!is_function) {
        Variable *global = tree_variable(search->host->tree, cursor);
        if (global->is_external && !global->is_managed && global->type->shape != SHAPE_REFERENCE)
            VEC_PUSH(search->host->arena, &search->globals, global);
        return CXChildVisit_Continue;
    }
    Function *function = tree_function(search->host->tree, cursor);
    if (function->is_kernel)
        VEC_PUSH(search->host->arena, &search->kernels, function);
    else
        list_function(search, function, 0);
    return CXChildVisit_Continue;
}

static bool is_main(const Function *function)
{
    return !function->owner && text_equal(function->name, "main");
}

static HostExport *export_of(SiteSearch *search, const char *symbol, const char *name)
{
    Arena *arena = search->host->arena;
    HostExport *export = map_get(&search->exports_by_symbol, symbol);
    if (!export) {
        export = arena_copy(arena, &(HostExport){{symbol}, name}, 1, sizeof *export);
        map_put(arena, &search->exports_by_symbol, symbol, export);
        VEC_PUSH(arena, &search->exports, export);
    }
    return export;
}

/* NULL unless other files can call it. */
static const char *external_symbol(const SiteSearch *search, Function *function)
{
    if (is_main(function) || clang_getCursorLinkage(function->cursor) != CXLinkage_External)
        return NULL;
    const char *symbol = tree_symbol(search->host->tree, function);
    return symbol[0] ? symbol : NULL;
}

static void forget_run(HostInterpreter *host)
{
    host->frame = NULL;
    host->state.escaped.count = host->device_visible.count = 0;
    for (size_t i = 0; i < host->globals.count; i++)
        host->globals.items[i]->address = NULL;
    host->globals.count = 0;
}

static void summarise(SiteSearch *search, const Function *function, const Term *self,
                      NamedTerms results)
{
    HostInterpreter *host = search->host;
    HostExport *export = host->launcher ? export_of(search, host->launcher, function->name) : NULL;
    if (export)
        export->function = function;
    if (export && export->summary.results.count == 0)
        export->summary.results = results;
    host->state.uses += results.count > 0;
    HostScalars scalars = host_parameter_scalars(host, function, self);
    for (size_t i = 0; i < scalars.count; i++) {
        const Term *input = scalars.items[i].cell->initial;
        if (!input || input->kind != TERM_INPUT)
            continue;
        host_name_input(input, scalars.items[i].name, true);
        if (!export)
            continue;
        NamedTerm parameter = {scalars.items[i].place, input};
        if (scalars.items[i].is_number)
            VEC_PUSH(host->arena, &export->numbers, parameter);
        uint32_t clobbered_at = scalars.items[i].cell->object->clobbered_at;
        if (clobbered_at > 0 && clobbered_at <= host->state.uses &&
            !scalar_equal(input->type, SCALAR_POINTER))
            parameter.value = term_rebuild(
                host->terms, (Term){TERM_LIKELY, input->type, input, .sources = FROM_CHANGE});
        VEC_PUSH(host->arena, &export->summary.parameters, parameter);
    }
}

/* Once the file's steps are used up, only a launch that is still unreached gets a few more. */
static void run_from(SiteSearch *search, Function *function)
{
    HostInterpreter *host = search->host;
    bool is_late = host->earlier_steps > FILE_STEPS;
    if (is_late && (!host->exploring || host->earlier_steps > 2 * FILE_STEPS))
        return;
    uint64_t first_step = host->steps = is_late ? (2 * RUN_STEPS) - LATE_RUN_STEPS : 0;
    host->earned_steps = 0;
    function->was_start = true;
    host->globals_clobbered = host->external_globals_clobbered = !is_main(function);
    host->device_checked = host->has_skipped = false;
    host->launcher = external_symbol(search, function);
    HostFrame outside = {0};
    host->frame = &outside;
    HostCall call = {.function = function};
    if (is_main(function) && function->params.count > 0) {
        /* Without arguments, a program falls back on its defaults. */
        const Term *count =
            term_likely(host->terms, term_integer(host->terms, SCALAR_INT, 1), FROM_USER);
        VEC_PUSH(host->arena, &call.arguments,
                 (HostOperand){count, false, function->params.items[0]->type});
    }
    Join start = join_begin(&host->state);
    NamedTerms results = elsewhere_results(host, function, host_enter(host, &call).term);
    join_rewind(&host->state, &start);
    host->earlier_steps += host->steps - first_step;
    summarise(search, function, outside.self, results);
    forget_run(host);
}

static void read_tables(SiteSearch *search)
{
    HostInterpreter *host = search->host;
    HostFrame outside = {0};
    host->frame = &outside;
    host->globals_clobbered = host->external_globals_clobbered = false;
    for (size_t g = 0; g < search->globals.count; g++) {
        Variable *global = search->globals.items[g];
        Leaves slots = elsewhere_table_slots(host, global);
        for (size_t i = 0; i < slots.count; i++) {
            const Term *slot =
                state_offset(&host->state, host_address_of(host, global), slots.items[i].offset);
            const Term *value = state_load(&host->state, slot, SCALAR_POINTER);
            if (!value->has_function)
                continue;
            HostExport *export = export_of(
                search, elsewhere_slot_symbol(host, global, &slots.items[i]), global->name);
            VEC_PUSH(host->arena, &export->summary.results, (NamedTerm){"0", value});
        }
    }
    forget_run(host);
}

static bool has_unreached_launch(const HostInterpreter *host, const Function *function)
{
    for (size_t i = 0; i < function->calls.count; i++)
        if (launch_is_noted(host, function->calls.items[i]) &&
            !intmap_find(&host->reached, clang_hashCursor(function->calls.items[i]->cursor)))
            return true;
    return false;
}

static void find_launches(SiteSearch *search)
{
    HostInterpreter *host = search->host;
    Function **functions = search->functions.items;
    for (size_t i = 0; i < search->functions.count; i++)
        if (is_main(functions[i]) && functions[i]->leads_to_launch)
            run_from(search, functions[i]);
    for (size_t i = search->functions.count; i-- > 0;)
        if (functions[i]->leads_to_launch && !functions[i]->entered)
            run_from(search, functions[i]);
    host->exploring = true;
    for (size_t i = search->functions.count; i-- > 0;)
        if (has_unreached_launch(host, functions[i]))
            run_from(search, functions[i]);
    host->exploring = false;
}

/* Whether the calls that it makes to other files, or the size that it returns, matter to callers
 * that we do not see. */
static bool may_serve(const SiteSearch *search, const Function *function)
{
    bool sizes = elsewhere_gives_size(function) && !function->leads_to_launch;
    return (sizes || (function->leads_elsewhere && !function->was_start)) &&
           !search->host->has_main && !clang_Cursor_isFunctionInlined(function->cursor) &&
           clang_Cursor_getNumTemplateArguments(function->cursor) <= 0;
}

/* What comes of this must not depend on the job's foreign sites, since theirs depend on it. */
static void serve_other_files(SiteSearch *search)
{
    HostInterpreter *host = search->host;
    Function **functions = search->functions.items;
    host->earlier_steps = 0;
    for (size_t i = 0; i < search->functions.count; i++)
        if (is_main(functions[i]) && functions[i]->leads_elsewhere && !functions[i]->entered)
            run_from(search, functions[i]);
    for (size_t i = search->functions.count; i-- > 0;)
        if (functions[i]->leads_elsewhere && !functions[i]->entered)
            run_from(search, functions[i]);
    read_tables(search);
    host->for_callers = true;
    for (size_t i = 0; i < search->functions.count; i++) {
        Function *function = functions[i];
        bool gives_kernel = function->callees.count > 0 && elsewhere_gives_kernel(host, function);
        bool runs = gives_kernel || may_serve(search, function);
        const char *symbol =
            function->leads_to_launch || runs ? external_symbol(search, function) : NULL;
        if (!symbol)
            continue;
        export_of(search, symbol, function->name)->function = function;
        if (runs)
            run_from(search, function);
    }
}

/* Where nothing is launched in a loop, a single launch is the program's whole work. */
static void mark_one_offs(const HostInterpreter *host)
{
    IntMap sites_by_kernel = {0};
    bool any_repeats = false;
    for (size_t i = 0; i < host->sites.count; i++) {
        const HostSite *site = host->sites.items[i];
        any_repeats |= site->loop != 0;
        ++*intmap_slot(host->arena, &sites_by_kernel, (uintptr_t)site->kernel);
    }
    for (size_t i = 0; any_repeats && i < host->sites.count; i++) {
        HostSite *site = host->sites.items[i];
        site->launch.in_loop = site->loop != 0;
        site->launch.is_one_off = site->runs_once && *intmap_slot(host->arena, &sites_by_kernel,
                                                                  (uintptr_t)site->kernel) == 1;
    }
}

/* Runs the launchers whose symbols are in `called`, and returns whether there were any. */
static bool serve_callers(SiteSearch *search, const Map *called)
{
    bool any = false;
    search->host->earlier_steps = 0;
    for (size_t i = 0; called->count > 0 && i < search->functions.count; i++) {
        Function *function = search->functions.items[i];
        const char *symbol = function->leads_to_launch ? external_symbol(search, function) : NULL;
        if (symbol && map_get(called, symbol)) {
            run_from(search, function);
            any = true;
        }
    }
    return any;
}

/* A profile may be of a program that we do not see, which calls the launchers in its own way. */
static bool detach_launchers(SiteSearch *search)
{
    HostInterpreter *host = search->host;
    host->for_callers = false;
    host->is_detached = true;
    host->earlier_steps = 0;
    size_t site_count = host->sites.count;
    for (size_t i = 0; host->job->observed.count > 0 && i < search->functions.count; i++) {
        Function *function = search->functions.items[i];
        bool launches = false;
        for (size_t c = 0; c < function->calls.count; c++)
            launches |= launch_is_noted(host, function->calls.items[c]);
        if (launches && !is_main(function))
            run_from(search, function);
    }
    return host->sites.count > site_count;
}

LaunchSites host_find_sites(Arena *arena, CXTranslationUnit unit, const Problems *errors,
                            const Job *job, Linkage *linkage)
{
    Terms *exported = arena_copy(arena, &(Terms){arena}, 1, sizeof(Terms));
    LaunchSites *others = ARENA_ARRAY(arena, LaunchSites, job->foreign_sites.count);
    Map called = {0};
    for (size_t i = 0; i < job->foreign_sites.count; i++) {
        const ForeignSites *foreign = &job->foreign_sites.items[i];
        if (!sites_read(exported, foreign->text, foreign->folder, &others[i], NULL))
            others[i] = (LaunchSites){0};
        for (size_t c = 0; c < others[i].calls.count; c++)
            map_add(arena, &called, others[i].calls.items[c].callee);
    }

    Terms *terms = arena_copy(arena, &(Terms){arena}, 1, sizeof(Terms));
    HostInterpreter *host = ARENA_NEW(arena, HostInterpreter);
    *host = (HostInterpreter){
        arena, job, terms, tree_new(arena, terms, unit, errors), {arena_new(), terms}};
    host->tree->is_c = text_ends_with(job->path, ".c");
    SiteSearch search = {host};
    requests_visit_own(unit, visit_declaration, &search);
    for (size_t i = 0; i < search.functions.count; i++)
        search.host->has_main |= is_main(search.functions.items[i]);
    linkage->has_main = search.host->has_main;
    find_launches(&search);
    mark_one_offs(host);
    stored_add_sites(host);
    serve_other_files(&search);
    LaunchSites sites = export_sites(host, &search.kernels, &search.exports, exported, linkage);
    bool has_more = serve_callers(&search, &called);
    if (detach_launchers(&search) || has_more)
        sites = export_sites(host, &search.kernels, &search.exports, exported, &(Linkage){0});
    arena_free(host->state.arena);
    sites_link(exported, &sites, others, job->foreign_sites.count);
    return sites;
}
