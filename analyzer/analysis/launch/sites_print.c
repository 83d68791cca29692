/* Launch sites to their text form. */
#include <inttypes.h>
#include <string.h>

#include "analysis/launch/sites_syntax.h"
#include "base/path.h"
#include "base/text.h"

const char *const sites_kind_names[] = {
    "constant",  "input",      "likely",      "variable", "address",  "function",
    "select",    "cast",       "add",         "subtract", "multiply", "divide",
    "remainder", "shift-left", "shift-right", "and",      "or",       "xor",
    "min",       "max",        "less",        "equal",    "not",      "floor",
    "ceil",      "log2",       "log",         "power",    NULL};
const char *const sites_source_names[] = {"user",   "caller", "call", "device",
                                          "status", "change", NULL};
const char *const sites_guard_names[] = {"branch", "loop", "passed", NULL};

int sites_operand_count(TermKind kind)
{
    if (kind == TERM_INPUT || kind == TERM_FUNCTION)
        return 0;
    if (kind == TERM_SELECT)
        return 3;
    return (kind >= TERM_ADD && kind <= TERM_EQUAL) || kind == TERM_POWER ? 2 : 1;
}

typedef struct {
    Arena *arena;
    Text text;
    const char *folder;
    IntMap numbers; /* a term or an object -> the number of its line's label */
} SitesPrinter;

static const char *word_of(Arena *arena, const char *text)
{
    if (!text || !text[0])
        return text ? "\"\"" : "?";
    Text word = text_new(arena);
    for (; *text; text++) {
        if ((unsigned char)*text <= ' ' || strchr("\\\"?", *text) || (unsigned char)*text > '~')
            text_printf(&word, "\\x%02x", (unsigned char)*text);
        else
            text_append_char(&word, *text);
    }
    return word.chars;
}

static const char *type_word(Arena *arena, Scalar type)
{
    const char *integer = type.is_signed ? "i" : "u";
    return arena_printf(arena, "%s%d", type.is_real ? "f" : integer, type.bits);
}

static const char *sources_word(Arena *arena, unsigned sources)
{
    Strings names = {0};
    for (unsigned i = 0; sites_source_names[i]; i++)
        if (sources & 1U << i)
            VEC_PUSH(arena, &names, sites_source_names[i]);
    return names.count > 0 ? text_join(arena, &names, "+") : "?";
}

static const char *label_of(SitesPrinter *printer, const void *thing)
{
    const uint64_t *number = intmap_find(&printer->numbers, (uintptr_t)thing);
    return number ? arena_printf(printer->arena, "%%%" PRIu64, *number) : NULL;
}

static const char *define(SitesPrinter *printer, const void *thing, const char *definition)
{
    size_t number = printer->numbers.count;
    *intmap_slot(printer->arena, &printer->numbers, (uintptr_t)thing) = number;
    text_printf(&printer->text, "  %%%zu = %s\n", number, definition);
    return label_of(printer, thing);
}

static const char *term_word(SitesPrinter *printer, const Term *term);

static const char *object_word(SitesPrinter *printer, const MemoryObject *object)
{
    const char *label = label_of(printer, object);
    if (label)
        return label;
    const char *bytes = term_word(printer, object->bytes);
    return define(printer, object,
                  arena_printf(printer->arena, "%s %s",
                               object->is_allocation ? "allocation" : "object", bytes));
}

/* First prints the lines that define the term, if they are not there yet. */
static const char *term_word(SitesPrinter *printer, const Term *term)
{
    Arena *arena = printer->arena;
    if (!term)
        return "?";
    const char *label = label_of(printer, term), *type = type_word(arena, term->type);
    if (label)
        return label;
    if (term->kind == TERM_CONSTANT)
        return term->type.is_real ? arena_printf(arena, "%s:%.17g", type, term->value.real)
                                  : arena_printf(arena, "%s:%" PRId64, type, term->value.integer);
    Text line = text_new(arena);
    text_printf(&line, "%s %s", sites_kind_names[term->kind], type);
    if (term->kind == TERM_INPUT || term->kind == TERM_LIKELY)
        text_printf(&line, " %s", sources_word(arena, term->sources));
    if (term->object)
        text_printf(&line, " %s", object_word(printer, term->object));
    const Term *operands[] = {term->a, term->b, term->c};
    for (int i = 0; i < sites_operand_count(term->kind); i++)
        text_printf(&line, " %s", term_word(printer, operands[i]));
    if (term->name || term->function)
        text_printf(&line, " %s",
                    word_of(arena, term->function ? term->function->symbol : term->name));
    return define(printer, term, line.chars);
}

static void print_terms(SitesPrinter *printer, Text *to, const char *head, const Term *const *terms,
                        size_t count)
{
    text_printf(to, "    %s", head);
    for (size_t i = 0; i < count; i++)
        text_printf(to, " %s", term_word(printer, terms[i]));
    text_append_char(to, '\n');
}

static void print_guards(SitesPrinter *printer, Text *to, const Guards *guards)
{
    for (size_t i = 0; i < guards->count; i++)
        print_terms(
            printer, to,
            arena_printf(printer->arena, "guard %s", sites_guard_names[guards->items[i].kind]),
            &guards->items[i].condition, 1);
}

static void print_names(SitesPrinter *printer, Text *to, const char *head, const NamedTerms *names)
{
    Arena *arena = printer->arena;
    for (size_t i = 0; i < names->count; i++)
        print_terms(printer, to,
                    arena_printf(arena, "%s %s", head, word_of(arena, names->items[i].name)),
                    &names->items[i].value, 1);
}

static void print_function(SitesPrinter *printer, const FunctionSummary *function)
{
    Text lines = text_new(printer->arena);
    print_names(printer, &lines, "parameter", &function->parameters);
    print_names(printer, &lines, "result", &function->results);
    text_printf(&printer->text, "function %s\n%s", word_of(printer->arena, function->symbol),
                lines.chars);
}

static void print_call(SitesPrinter *printer, const CallSite *call)
{
    Text lines = text_new(printer->arena);
    print_names(printer, &lines, "argument", &call->arguments);
    print_guards(printer, &lines, &call->guards);
    print_names(printer, &lines, "result", &call->results);
    text_printf(&printer->text, "call %s %s\n%s", word_of(printer->arena, call->callee),
                word_of(printer->arena, call->caller), lines.chars);
}

static void print_site(SitesPrinter *printer, const LaunchSite *site)
{
    Arena *arena = printer->arena;
    Text lines = text_new(arena);
    print_terms(printer, &lines, "grid", site->grid, 3);
    print_terms(printer, &lines, "block", site->block, 3);
    print_terms(printer, &lines, "shared", &site->shared_bytes, 1);
    print_terms(printer, &lines, "arguments", site->arguments.items, site->arguments.count);
    print_guards(printer, &lines, &site->guards);
    print_names(printer, &lines, "name", &site->names);
    if (site->cluster[0])
        print_terms(printer, &lines, "cluster", site->cluster, 3);
    if (site->target)
        print_terms(printer, &lines, "target", &site->target, 1);
    if (site->launcher)
        text_printf(&lines, "    launcher %s\n", word_of(arena, site->launcher));
    if (site->needs_caller)
        print_terms(printer, &lines, "needs-caller", NULL, 0);
    if (site->lacks_main)
        print_terms(printer, &lines, "lacks-main", NULL, 0);
    if (site->is_cooperative)
        print_terms(printer, &lines, "cooperative", NULL, 0);
    if (site->bytes_copied_in)
        print_terms(printer, &lines, "copied-in", &site->bytes_copied_in, 1);
    if (site->bytes_copied_out)
        print_terms(printer, &lines, "copied-out", &site->bytes_copied_out, 1);
    if (site->after_device_check)
        print_terms(printer, &lines, "after-device-check", NULL, 0);
    const char *file = site->at.file;
    if (file && printer->folder)
        file = path_shorten(printer->folder, file);
    text_printf(&printer->text, "  launch %s %u %u\n%s", word_of(arena, file), site->at.line,
                site->at.column, lines.chars);
}

static void print_kernel(SitesPrinter *printer, const KernelSites *kernel)
{
    Arena *arena = printer->arena;
    text_printf(&printer->text, "kernel %s %u\n", word_of(arena, kernel->symbol),
                kernel->param_count);
    for (size_t i = 0; i < kernel->scalars.count; i++) {
        const ParameterScalar *scalar = &kernel->scalars.items[i];
        text_printf(&printer->text, "  scalar %s %u %u %u %s\n", word_of(arena, scalar->name),
                    scalar->param, scalar->offset, scalar->bytes,
                    scalar->is_pointer ? "ptr" : type_word(arena, scalar->type));
    }
    for (size_t i = 0; i < kernel->opt_ins.count; i++) {
        const char *bytes = term_word(printer, kernel->opt_ins.items[i]);
        text_printf(&printer->text, "  opt-in %s\n", bytes);
    }
    for (size_t i = 0; i < kernel->sites.count; i++)
        print_site(printer, &kernel->sites.items[i]);
}

const char *sites_print(Arena *arena, const LaunchSites *sites, const char *folder)
{
    SitesPrinter printer = {arena_new(), text_new(arena), folder};
    if (sites->opts_in_unknown_kernel)
        text_append(&printer.text, "opts-in-unknown-kernel\n");
    if (sites->allows_large_clusters)
        text_append(&printer.text, "allows-large-clusters\n");
    for (size_t i = 0; i < sites->kernels.count; i++)
        print_kernel(&printer, sites->kernels.items[i]);
    for (size_t i = 0; i < sites->functions.count; i++)
        print_function(&printer, &sites->functions.items[i]);
    for (size_t i = 0; i < sites->calls.count; i++)
        print_call(&printer, &sites->calls.items[i]);
    arena_free(printer.arena);
    return printer.text.chars;
}
