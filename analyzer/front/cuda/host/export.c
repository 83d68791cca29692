#include "front/cuda/host/export.h"

#include <ctype.h>

#include "base/path.h"
#include "base/text.h"

typedef struct {
    HostInterpreter *host;
    Arena *arena;
    Substitution substitution;
    NamedTerms tensor_names;
    LaunchSites sites;
    LaunchSites shared; /* the part of them that concerns other files */
    Linkage *linkage;
    Map uses, launchers; /* sets of what has been listed, and of where paths to a use start */
    Map relays;          /* the set of functions that return what another file's did */
    IntMap sizes;        /* the inputs of launches and of calls, their conditions aside */
    IntMap wanted;       /* the interpreter's terms that a launch's kernel or shape depends on */
    bool gives_sizes;
} SiteExport;

static void describe_parameters(SiteExport *export, const Function *kernel, KernelSites *entry)
{
    for (; entry->param_count < kernel->params.count; entry->param_count++) {
        const Variable *param = kernel->params.items[entry->param_count];
        const Leaves *leaves = tree_leaves(export->host->tree, param->type);
        for (size_t i = 0; i < leaves->count; i++) {
            const Leaf *leaf = &leaves->items[i];
            VEC_PUSH(export->arena, &entry->scalars,
                     (ParameterScalar){arena_printf(export->arena, "%s%s", param->name, leaf->path),
                                       entry->param_count, (uint32_t)leaf->offset,
                                       (uint32_t)leaf->type->bytes, leaf->type->scalar,
                                       leaf->type->shape != SHAPE_NUMBER});
        }
    }
}

static bool is_elsewhere(const Function *kernel)
{
    return !kernel->is_system && !clang_isCursorDefinition(kernel->cursor);
}

/* NULL stands for the launches through pointers. */
static KernelSites *kernel_entry(SiteExport *export, Function *kernel)
{
    size_t known = export->sites.kernels.count;
    const char *symbol = kernel ? tree_symbol(export->host->tree, kernel) : "";
    KernelSites *entry = sites_of_kernel(export->arena, &export->sites, symbol);
    if (export->sites.kernels.count == known)
        return entry;
    if (symbol[0])
        describe_parameters(export, kernel, entry);
    if (!symbol[0] || is_elsewhere(kernel))
        VEC_PUSH(export->arena, &export->shared.kernels, entry);
    return entry;
}

static void add_use(SiteExport *export, SymbolUse use)
{
    const char *key = arena_printf(export->arena, "%s %s %d%d%d%d", use.symbol,
                                   use.caller ? use.caller : "", use.is_informative,
                                   use.needs_definition, use.launched != NULL, use.sizer != NULL);
    if (use.symbol[0] && map_add(export->arena, &export->uses, key))
        VEC_PUSH(export->arena, &export->linkage->uses, use);
    if (use.caller)
        map_add(export->arena, &export->launchers, use.caller);
}

/* Notes the kernels of other files that the value may be. Returns whether it may be any kernel. */
static bool use_kernels_in(SiteExport *export, const Term *value, SymbolUse use)
{
    TermList parts =
        value && value->has_function ? term_parts(export->arena, value) : (TermList){0};
    bool any = false;
    for (size_t i = 0; i < parts.count; i++) {
        const Function *function = function_of(parts.items[i]);
        if (!function || !function->is_kernel)
            continue;
        any = true;
        use.symbol = function->linked.symbol;
        if (is_elsewhere(function))
            add_use(export, use);
    }
    return any;
}

/* The names of what the launch depends on. A stride or a count of elements depends on sizes that
 * only its copy shows, so the copy is searched. */
static NamedTerms names_in_use(SiteExport *export, const LaunchSite *original,
                               const LaunchSite *copy)
{
    Arena *scratch = arena_new();
    IntMap seen = {0};
    TermList parts = site_parts(scratch, copy);
    for (size_t i = 0; i < parts.count; i++)
        *intmap_slot(scratch, &seen, parts.items[i]->id) = 1;

    NamedTerms names = {0};
    const NamedTerms *lists[] = {&original->names, &export->tensor_names};
    for (size_t l = 0; l < COUNT_OF(lists); l++) {
        for (size_t i = 0; i < lists[l]->count; i++) {
            NamedTerm named = lists[l]->items[i];
            named.value = substitute_term(&export->substitution, named.value);
            if (intmap_find(&seen, named.value->id) &&
                (named.value->has_variable || named.value->sources))
                VEC_PUSH(export->arena, &names, named);
        }
    }
    arena_free(scratch);
    return names;
}

static void note_sizes(SiteExport *export, LaunchSite site)
{
    Arena *scratch = arena_new();
    site.guards.count = 0;
    TermList parts = site_parts(scratch, &site);
    for (size_t i = 0; i < parts.count; i++)
        if (parts.items[i]->kind == TERM_INPUT)
            *intmap_slot(export->arena, &export->sizes, parts.items[i]->id) = 1;
    arena_free(scratch);
}

static void export_site(SiteExport *export, const HostSite *found)
{
    Arena *arena = export->arena;
    KernelSites *entry = kernel_entry(export, found->kernel);
    if (found->kernel &&
        (!entry->symbol[0] || found->launch.arguments.count != entry->scalars.count))
        return;
    LaunchSite site = substitute_site(&export->substitution, &found->launch);
    site.names = names_in_use(export, &found->launch, &site);
    site.at = cursor_loc(arena, clang_getCursorLocation(found->node->cursor));
    if (site.at.file)
        site.at.file = path_resolve(arena, site.at.file);
    VEC_PUSH(arena, &entry->sites, site);
    note_sizes(export, site);
    if (site.launcher)
        map_add(arena, &export->launchers, site.launcher);
    if (found->kernel && is_elsewhere(found->kernel))
        add_use(export, (SymbolUse){entry->symbol, found->kernel->name, site.launcher, true});
}

static void export_opt_in(SiteExport *export, const OptInCall *call)
{
    export->sites.opts_in_unknown_kernel |= !call->kernel;
    if (!call->kernel || !call->kernel->is_kernel)
        return;
    KernelSites *entry = kernel_entry(export, call->kernel);
    VEC_PUSH(export->arena, &entry->opt_ins, substitute_term(&export->substitution, call->bytes));
    if (is_elsewhere(call->kernel))
        add_use(export, (SymbolUse){entry->symbol, .is_informative = true});
}

/* A call that passes only unknowns says no more than the callee's own parameters do. */
static bool is_informative(const Term *argument)
{
    if (scalar_equal(argument->type, SCALAR_POINTER) && argument->has_value &&
        argument->value.integer == 0)
        return false;
    return term_plain(argument)->kind != TERM_INPUT;
}

static void note_wanted(SiteExport *export, const Term *value)
{
    if (value && value->inputs)
        term_add_parts(export->arena, value, &export->wanted, &(TermList){0});
}

static bool gives_wanted(const SiteExport *export, const CallSite *call)
{
    for (size_t i = 0; i < call->results.count; i++)
        if (intmap_find(&export->wanted, call->results.items[i].value->id))
            return true;
    return false;
}

/* The results that decide a launch's kernel or shape, also by way of a later call. */
static void find_wanted_results(SiteExport *export)
{
    const HostInterpreter *host = export->host;
    for (size_t i = 0; host->calls.count > 0 && i < host->sites.count; i++) {
        const LaunchSite *site = &host->sites.items[i]->launch;
        note_wanted(export, site->target);
        note_wanted(export, site->shared_bytes);
        for (int d = 0; d < 6; d++)
            note_wanted(export, d < 3 ? site->grid[d] : site->block[d - 3]);
    }
    for (size_t c = host->calls.count; c-- > 0;) {
        const CallSite *call = &host->calls.items[c].site;
        for (size_t i = 0; i < call->arguments.count && gives_wanted(export, call); i++)
            note_wanted(export, call->arguments.items[i].value);
    }
}

/* Whether the function may return what a call gave it, as one that tries several pickers does. */
static bool relays(SiteExport *export, const HostExport *function, const CallSite *call)
{
    if (call->results.count == 0 || !function->function || function->summary.results.count == 0 ||
        !text_equal(call->caller, function->summary.symbol) ||
        !type_points_to_function(function->function->result))
        return false;
    TermList parts = term_parts(export->arena, function->summary.results.items[0].value);
    for (size_t i = 0; i < parts.count; i++)
        if (parts.items[i] == call->results.items[0].value)
            return true;
    return false;
}

static void export_call(SiteExport *export, const HostExports *exports, const ForeignCall *foreign)
{
    Substitution *substitution = &export->substitution;
    const CallSite *call = &foreign->site;
    SymbolUse use = {call->callee, .needs_definition = gives_wanted(export, call)};
    if (use.needs_definition && foreign->callee && elsewhere_gives_size(foreign->callee))
        use.sizer = foreign->callee->name;
    for (size_t i = 0; i < exports->count; i++) {
        if (relays(export, exports->items[i], call)) {
            use.needs_definition = true;
            map_add(export->arena, &export->relays, call->caller);
        }
    }
    if (foreign->is_repeat && !use.needs_definition)
        return;
    CallSite copy = {call->callee, call->caller, substitute_names(substitution, &call->arguments)};
    if (use.needs_definition)
        copy.results = substitute_names(substitution, &call->results);
    for (size_t i = 0; i < copy.arguments.count; i++) {
        const Term *value = copy.arguments.items[i].value;
        note_sizes(export, (LaunchSite){.arguments = {&value, 1, 1}});
        use.is_informative |= is_informative(value);
        use.needs_definition |= use_kernels_in(export, value, (SymbolUse){.is_informative = true});
        use.caller = value->sources & FROM_CALLER ? call->caller : use.caller;
    }
    use.is_informative |= use.needs_definition;
    if (use.needs_definition)
        use.caller = call->caller;
    if (use.is_informative || use.caller)
        substitute_guards(substitution, &call->guards, &copy.guards);
    else if (call->results.count > 0 && copy.arguments.count == 0)
        return;
    add_use(export, use);
    VEC_PUSH(export->arena, &export->sites.calls, copy);
}

static bool takes(const Function *function, bool tensors)
{
    for (size_t i = 0; i < function->params.count; i++) {
        const Type *type = function->params.items[i]->type;
        if (tensors ? (type->element ? type->element : type)->model == CLASS_TENSOR
                    : type->shape == SHAPE_NUMBER || type->shape == SHAPE_RECORD)
            return true;
    }
    return false;
}

/* Reading a caller is dear, so they are looked for only if they can tell a size. A function that
 * takes tensors is called from Python, at most by way of a binding. */
static void seek_callers(SiteExport *export, const HostExport *launcher,
                         SymbolDefinition *definition)
{
    const Function *function = launcher->function;
    bool direct = !function->was_start && takes(function, false), indirect = false;
    for (size_t i = 0; i < launcher->numbers.count; i++) {
        NamedTerm number = launcher->numbers.items[i];
        if (intmap_find(&export->sizes, substitute_term(&export->substitution, number.value)->id))
            *(isdigit((unsigned char)number.name[0]) ? &direct : &indirect) = true;
    }
    if ((direct || indirect) && !takes(function, true))
        definition->name = launcher->name;
    definition->is_indirect = !direct;
}

static void export_function(SiteExport *export, const HostExport *function)
{
    const FunctionSummary *summary = &function->summary;
    bool gives_kernel = false;
    for (size_t i = 0; i < summary->results.count; i++)
        gives_kernel |= use_kernels_in(export, summary->results.items[i].value,
                                       (SymbolUse){.caller = summary->symbol});
    bool gives_size = summary->results.count > 0 && function->function &&
                      elsewhere_gives_size(function->function);
    export->gives_sizes |= gives_size;
    bool is_relay = map_get(&export->relays, summary->symbol);
    bool launches = function->function && function->function->leads_to_launch;
    bool passes_on = map_get(&export->launchers, summary->symbol);
    if (!gives_kernel && !gives_size && !launches && !passes_on)
        return;
    SymbolDefinition definition = {summary->symbol, .leads_to_kernel = gives_kernel || launches};
    if (gives_kernel || is_relay)
        definition.name = function->name;
    else if (function->function && (launches || passes_on))
        seek_callers(export, function, &definition);
    VEC_PUSH(export->arena, &export->linkage->definitions, definition);
    VEC_PUSH(export->arena, &export->sites.functions,
             (FunctionSummary){summary->symbol,
                               substitute_names(&export->substitution, &summary->parameters),
                               gives_kernel || gives_size || is_relay
                                   ? substitute_names(&export->substitution, &summary->results)
                                   : (NamedTerms){0}});
}

static void describe_linkage(SiteExport *export, const Functions *kernels)
{
    for (size_t i = 0; i < kernels->count; i++) {
        const KernelSites *entry = kernel_entry(export, kernels->items[i]);
        if (entry->symbol[0] &&
            clang_getCursorLinkage(kernels->items[i]->cursor) == CXLinkage_External)
            VEC_PUSH(export->arena, &export->linkage->definitions,
                     (SymbolDefinition){entry->symbol,
                                        entry->sites.count == 0 ? kernels->items[i]->name : NULL,
                                        true});
    }
    LaunchSites shared = export->sites;
    shared.kernels = export->shared.kernels;
    if (export->linkage->uses.count > 0 || shared.kernels.count > 0 || kernels->count == 0 ||
        export->gives_sizes)
        export->linkage->sites = sites_print(
            export->arena, &shared, path_directory(export->arena, export->host->job->path));
}

LaunchSites export_sites(HostInterpreter *host, const Functions *kernels,
                         const HostExports *exports, Terms *terms, Linkage *linkage)
{
    SiteExport export = {host, host->arena, {terms}, .linkage = linkage};
    export.tensor_names = tensors_conclude(host, &export.substitution);
    export.sites.allows_large_clusters = host->allows_large_clusters;
    for (size_t i = 0; i < kernels->count; i++)
        kernel_entry(&export, kernels->items[i]);
    for (size_t i = 0; i < host->sites.count; i++)
        export_site(&export, host->sites.items[i]);
    for (size_t i = 0; i < host->opt_ins.count; i++)
        export_opt_in(&export, &host->opt_ins.items[i]);
    find_wanted_results(&export);
    for (size_t i = 0; i < host->calls.count; i++)
        export_call(&export, exports, &host->calls.items[i]);
    for (size_t i = 0; i < exports->count; i++)
        export_function(&export, exports->items[i]);
    describe_linkage(&export, kernels);
    return export.sites;
}
