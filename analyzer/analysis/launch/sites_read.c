/* Launch sites from their text form. */
#include <stdlib.h>
#include <string.h>

#include "analysis/launch/sites_syntax.h"
#include "base/path.h"
#include "base/text.h"

typedef struct {
    Arena *arena;
    Terms *terms;
    const char *folder;
    LaunchSites *sites;
    Map terms_by_label, objects_by_label;
    KernelSites *kernel;
    LaunchSite *site; /* at most one of these three is being read */
    FunctionSummary *function;
    CallSite *call;
    char *rest;          /* of the line */
    const char *mistake; /* the first: what was expected */
} SitesReader;

static void expect(SitesReader *reader, bool holds, const char *expected)
{
    if (!holds && !reader->mistake)
        reader->mistake = expected;
}

static bool at_end(SitesReader *reader)
{
    reader->rest += strspn(reader->rest, " \t\r");
    return reader->rest[0] == '\0';
}

static char *next_word(SitesReader *reader)
{
    expect(reader, !at_end(reader), "another word");
    size_t length = strcspn(reader->rest, " \t\r");
    reader->rest += length;
    return arena_strndup(reader->arena, reader->rest - length, length);
}

static const char *read_text(SitesReader *reader)
{
    char *word = next_word(reader), *to = word;
    if (text_is_one_of(word, "? \"\""))
        return word[0] == '?' ? NULL : "";
    for (const char *from = word; *from; to++) {
        bool escaped = text_starts_with(from, "\\x") && from[2] && from[3];
        *to = escaped ? (char)strtol((char[]){from[2], from[3], '\0'}, NULL, 16) : *from;
        from += escaped ? 4 : 1;
    }
    *to = '\0';
    return word;
}

static uint32_t read_count(SitesReader *reader)
{
    int64_t count = 0;
    expect(reader, text_to_integer(next_word(reader), &count) && count >= 0 && count <= UINT32_MAX,
           "a count");
    return (uint32_t)count;
}

static unsigned name_index(SitesReader *reader, const char *word, const char *const *names)
{
    for (unsigned i = 0; names[i]; i++)
        if (text_equal(word, names[i]))
            return i;
    expect(reader, false, "a known name");
    return 0;
}

static Scalar type_of_word(SitesReader *reader, const char *word)
{
    bool known = text_is_one_of(word, "u1 i8 u8 i16 u16 i32 u32 i64 u64 f16 f32 f64");
    expect(reader, known || text_equal(word, "ptr"), "a type");
    return known ? (Scalar){(uint8_t)strtol(word + 1, NULL, 10), word[0] != 'u', word[0] == 'f'}
                 : SCALAR_POINTER;
}

/* NULL for a question mark. */
static const Term *read_optional_term(SitesReader *reader)
{
    char *word = next_word(reader), *value = strchr(word, ':'), *end = NULL;
    const Term *term = map_get(&reader->terms_by_label, word);
    if (value) {
        *value++ = '\0';
        Scalar type = type_of_word(reader, word);
        term = type.is_real ? term_real(reader->terms, type, strtod(value, &end))
                            : term_integer(reader->terms, type, strtoll(value, &end, 10));
        expect(reader, end > value && *end == '\0', "a number");
    }
    expect(reader, term || text_equal(word, "?"), "a term that has been defined");
    return term;
}

static const Term *read_term(SitesReader *reader)
{
    const Term *term = read_optional_term(reader);
    expect(reader, term != NULL, "a term");
    return term;
}

static uint8_t read_sources(SitesReader *reader)
{
    Strings names = text_split(reader->arena, next_word(reader), '+');
    unsigned sources = 0;
    for (size_t i = 0; i < names.count && !text_equal(names.items[i], "?"); i++)
        sources |= 1U << name_index(reader, names.items[i], sites_source_names);
    return (uint8_t)sources;
}

static const Term *read_formula(SitesReader *reader, const char *kind)
{
    Term shape = {(TermKind)name_index(reader, kind, sites_kind_names)};
    shape.type = type_of_word(reader, next_word(reader));
    expect(reader, shape.kind != TERM_CONSTANT, "a constant to be written in place");
    if (shape.kind == TERM_INPUT || shape.kind == TERM_LIKELY)
        shape.sources = read_sources(reader);
    if (shape.kind == TERM_ADDRESS) {
        shape.object = map_get(&reader->objects_by_label, next_word(reader));
        expect(reader, shape.object != NULL, "an object that has been defined");
    }
    const Term **operands[] = {&shape.a, &shape.b, &shape.c};
    for (int i = 0; i < sites_operand_count(shape.kind); i++)
        *operands[i] = read_term(reader);
    shape.name = at_end(reader) ? NULL : read_text(reader);
    if (reader->mistake)
        return NULL;
    if (shape.kind == TERM_FUNCTION)
        return term_function(reader->terms, arena_copy(reader->arena, &(FunctionSymbol){shape.name},
                                                       1, sizeof(FunctionSymbol)));
    return shape.object ? term_address(reader->terms, shape.object, shape.a)
                        : term_rebuild(reader->terms, shape);
}

static void read_definition(SitesReader *reader, const char *label)
{
    expect(reader, text_equal(next_word(reader), "="), "=");
    const char *kind = next_word(reader);
    if (text_is_one_of(kind, "allocation object")) {
        MemoryObject *object = ARENA_NEW(reader->arena, MemoryObject);
        *object = (MemoryObject){++reader->terms->object_count, kind[0] == 'a',
                                 read_optional_term(reader)};
        map_put(reader->arena, &reader->objects_by_label, label, object);
    } else {
        map_put(reader->arena, &reader->terms_by_label, label, (void *)read_formula(reader, kind));
    }
}

static void end_record(SitesReader *reader)
{
    const LaunchSite *site = reader->site;
    expect(reader,
           !site || (site->grid[0] && site->block[0] && site->shared_bytes &&
                     (site->target || site->arguments.count == reader->kernel->scalars.count)),
           "the launch above to have a grid, a block, a shared size and all its arguments");
    reader->site = NULL;
    reader->function = NULL;
    reader->call = NULL;
}

static void read_guard(SitesReader *reader, Guards *guards)
{
    GuardKind kind = (GuardKind)name_index(reader, next_word(reader), sites_guard_names);
    VEC_PUSH(reader->arena, guards, (Guard){read_term(reader), kind});
}

static const char *read_symbol(SitesReader *reader)
{
    const char *symbol = read_text(reader);
    expect(reader, symbol != NULL, "a name");
    return symbol ? symbol : "";
}

static void read_name(SitesReader *reader, NamedTerms *names)
{
    const char *name = read_symbol(reader);
    VEC_PUSH(reader->arena, names, (NamedTerm){name, read_term(reader)});
}

static void read_function_line(SitesReader *reader, const char *head)
{
    CallSite *call = reader->call;
    if (text_equal(head, "result"))
        read_name(reader, call ? &call->results : &reader->function->results);
    else if (text_equal(head, call ? "argument" : "parameter"))
        read_name(reader, call ? &call->arguments : &reader->function->parameters);
    else if (call && text_equal(head, "guard"))
        read_guard(reader, &call->guards);
    else
        expect(reader, false, "a part of a function or a call");
}

static void begin_function(SitesReader *reader, bool is_call)
{
    end_record(reader);
    const char *symbol = read_symbol(reader);
    if (is_call) {
        VEC_PUSH(reader->arena, &reader->sites->calls, (CallSite){symbol, read_text(reader)});
        reader->call = VEC_LAST(&reader->sites->calls);
    } else {
        VEC_PUSH(reader->arena, &reader->sites->functions, (FunctionSummary){symbol});
        reader->function = VEC_LAST(&reader->sites->functions);
    }
}

static void read_site_line(SitesReader *reader, const char *head, LaunchSite *site)
{
    if (text_is_one_of(head, "grid block cluster")) {
        const Term **sides = text_equal(head, "grid") ? site->grid : site->block;
        for (int d = 0; d < 3; d++)
            (text_equal(head, "cluster") ? site->cluster : sides)[d] = read_term(reader);
    } else if (text_equal(head, "shared")) {
        site->shared_bytes = read_term(reader);
    } else if (text_equal(head, "arguments")) {
        while (!at_end(reader))
            VEC_PUSH(reader->arena, &site->arguments, read_term(reader));
    } else if (text_equal(head, "guard")) {
        read_guard(reader, &site->guards);
    } else if (text_equal(head, "name")) {
        read_name(reader, &site->names);
    } else if (text_equal(head, "target")) {
        site->target = read_term(reader);
    } else if (text_equal(head, "launcher")) {
        site->launcher = read_symbol(reader);
    } else if (text_equal(head, "needs-caller")) {
        site->needs_caller = true;
    } else if (text_equal(head, "lacks-main")) {
        site->lacks_main = true;
    } else if (text_equal(head, "cooperative")) {
        site->is_cooperative = true;
    } else if (text_equal(head, "copied-in")) {
        site->bytes_copied_in = read_term(reader);
    } else if (text_equal(head, "copied-out")) {
        site->bytes_copied_out = read_term(reader);
    } else {
        expect(reader, text_equal(head, "after-device-check"), "a part of a launch");
        site->after_device_check = true;
    }
}

static void read_scalar(SitesReader *reader, KernelSites *kernel)
{
    ParameterScalar scalar = {read_text(reader)};
    scalar.param = read_count(reader);
    scalar.offset = read_count(reader);
    scalar.bytes = read_count(reader);
    const char *type = next_word(reader);
    scalar.type = type_of_word(reader, type);
    scalar.is_pointer = text_equal(type, "ptr");
    expect(reader, scalar.name && scalar.param < kernel->param_count && kernel->sites.count == 0,
           "a scalar of one of the parameters, before the launches");
    VEC_PUSH(reader->arena, &kernel->scalars, scalar);
}

static void begin_site(SitesReader *reader, KernelSites *kernel)
{
    end_record(reader);
    Loc at = {read_text(reader)};
    at.line = read_count(reader);
    at.column = read_count(reader);
    if (at.file && reader->folder)
        at.file = path_join(reader->arena, reader->folder, at.file);
    VEC_PUSH(reader->arena, &kernel->sites, (LaunchSite){at});
    reader->site = VEC_LAST(&kernel->sites);
}

static void read_line(SitesReader *reader)
{
    const char *head = next_word(reader);
    KernelSites *kernel = reader->kernel;
    if (head[0] == '%') {
        read_definition(reader, head);
    } else if (text_equal(head, "opts-in-unknown-kernel")) {
        reader->sites->opts_in_unknown_kernel = true;
    } else if (text_equal(head, "allows-large-clusters")) {
        reader->sites->allows_large_clusters = true;
    } else if (text_is_one_of(head, "function call")) {
        begin_function(reader, text_equal(head, "call"));
    } else if (text_equal(head, "kernel")) {
        end_record(reader);
        reader->kernel = sites_of_kernel(reader->arena, reader->sites, read_symbol(reader));
        reader->kernel->param_count = read_count(reader);
    } else if (kernel && text_equal(head, "scalar")) {
        read_scalar(reader, kernel);
    } else if (kernel && text_equal(head, "opt-in")) {
        VEC_PUSH(reader->arena, &kernel->opt_ins, read_optional_term(reader));
    } else if (kernel && text_equal(head, "launch")) {
        begin_site(reader, kernel);
    } else if (reader->function || reader->call) {
        read_function_line(reader, head);
    } else if (reader->site) {
        read_site_line(reader, head, reader->site);
    } else {
        expect(reader, false, "a kernel, a term or a launch");
    }
    expect(reader, at_end(reader), "the end of the line");
}

bool sites_read(Terms *terms, const char *text, const char *folder, LaunchSites *sites,
                Error *error)
{
    SitesReader reader = {terms->arena, terms, folder, sites};
    Strings lines = text_split(reader.arena, text, '\n');
    size_t line = 0;
    while (line < lines.count && !reader.mistake) {
        reader.rest = (char *)lines.items[line++];
        if (!at_end(&reader))
            read_line(&reader);
    }
    end_record(&reader);
    return !reader.mistake || FAIL(error, "line %zu: expected %s", line, reader.mistake);
}
