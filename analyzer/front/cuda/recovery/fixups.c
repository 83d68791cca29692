/* How is something that only nvcc accepts said to clang? Each fix-up starts from one of clang's
 * errors and edits a few tokens so that the meaning is nvcc's. One that is unsure of the shape
 * before it does nothing, and leaves the error to be cut. */
#include "front/cuda/recovery/fixups.h"

#include <string.h>

static const char *spelling(const ErrorSite *site, size_t token)
{
    return token_text(site->rewrite->arena, &site->rewrite->outline.tokens.items[token]);
}

static void insert(const ErrorSite *site, size_t before, const char *text)
{
    rewrite_replace(site->rewrite, (TokenSpan){before, before}, text);
}

/* Steps back from a name over `a::b<T>::`. */
static size_t qualified_name_start(const Outline *outline, size_t name)
{
    while (name >= 3 && outline_is(outline, name - 1, ":") && outline_is(outline, name - 2, ":")) {
        size_t scope = outline_name_before(outline, name - 2);
        name = outline->tokens.items[scope].kind == TOKEN_WORD ? scope : name - 2;
    }
    return name;
}

static bool has_specifier(const ErrorSite *site, const char *specifier)
{
    const Outline *outline = &site->rewrite->outline;
    TokenSpan statement = outline_statement(outline, site->token);
    return outline_find(outline, statement, specifier, false) != NO_TOKEN;
}

/* An attribute may stand anywhere among the specifiers, so it goes just before the name. */
static bool add_spaces(const ErrorSite *site, const char *spaces)
{
    const Outline *outline = &site->rewrite->outline;
    size_t name = site->token;
    if (!outline_is(outline, name + 1, "( <") && !outline_is(outline, name, "operator ~"))
        return false;
    insert(site, qualified_name_start(outline, name), spaces);
    return true;
}

/* nvcc gives a function the execution spaces of all its declarations together. The message reads
 * "SPACES function 'f' cannot overload SPACES function 'f'", and its note has the earlier one. */
static bool merge_execution_spaces(const Problem *problem, const ErrorSite *sites)
{
    const char *message = problem->items[0].message;
    const char *spaces = strstr(message, "__global__") ? "__global__ " : "__host__ __device__ ";
    const char *sides[] = {message,
                           strstr(message, "cannot overload ") + strlen("cannot overload ")};
    bool fixed = false;
    for (size_t i = 0; i < COUNT_OF(sides) && i < problem->count; i++)
        if (sites[i].rewrite && !text_starts_with(sides[i], spaces))
            fixed |= add_spaces(&sites[i], spaces);
    return fixed;
}

/* The same for a destructor that is defined outside its class, which clang takes for a second one.
 */
static bool merge_destructors(const Problem *problem, const ErrorSite *sites)
{
    return text_starts_with(problem->items[0].message, "reference to __host__ function '~") &&
           problem->count > 1 && sites[1].rewrite &&
           outline_is(&sites[1].rewrite->outline, sites[1].token - 1, ":") &&
           add_spaces(&sites[1], "__host__ __device__ ");
}

/* Whether the text declares a __device__ function of this name. */
static bool declares_for_device(const Text *text, const char *name)
{
    Lexer lexer = lexer_new(text);
    bool for_device = false;
    bool after_name = false;
    for (Token token; lexer_next(&lexer, &token); after_name = token_equals(&token, name)) {
        if (for_device && after_name && token_equals(&token, "("))
            return true;
        if (token_is_any(&token, "; { } = __device__"))
            for_device = token_equals(&token, "__device__") && !token.in_directive;
    }
    return false;
}

static bool is_prototype(const ErrorSite *site)
{
    const Outline *outline = &site->rewrite->outline;
    return outline_is(outline, outline_statement(outline, site->token).end - 1, ";");
}

/* To nvcc a plain prototype and a __device__ definition are one function. To clang they are two,
 * and device code that comes between them sees only the host's. The notes have the prototype. */
static bool adopt_device_definition(const Sources *sources, const Problem *problem,
                                    const ErrorSite *sites)
{
    for (size_t i = 1; i < problem->count; i++) {
        const char *note = problem->items[i].message;
        if (!sites[i].rewrite || !is_prototype(&sites[i]) ||
            !(strstr(note, "call to __host__ function") || strstr(note, "nearly matches")))
            continue;
        const char *name = spelling(&sites[i], sites[i].token);
        for (size_t f = 0; f < sources->files.count; f++)
            if (declares_for_device(&sources->files.items[f]->text, name))
                return add_spaces(&sites[i], "__host__ __device__ ");
    }
    return false;
}

/* nvcc runs no constructor for a __shared__ variable. The declaration becomes a typedef, the memory
 * a union that constructs nothing, and the name a reference into it. */
static bool skip_shared_constructor(const ErrorSite *site)
{
    FileRewrite *rewrite = site->rewrite;
    const Outline *outline = &rewrite->outline;
    TokenSpan statement = outline_statement(outline, site->token);
    size_t shared = outline_find(outline, statement, "__shared__", false);
    /* Code that also builds without a GPU has a macro for it. */
    for (size_t i = statement.first; shared == NO_TOKEN && i < site->token; i++)
        if (strstr(spelling(site, i), "SHARED") && !outline_is(outline, i + 1, "("))
            shared = i;
    TokenSpan after_name = {site->token + 1, statement.end};
    if (shared == NO_TOKEN || !outline_is(outline, statement.end - 1, ";") ||
        outline_find(outline, after_name, "= ( {", false) != NO_TOKEN)
        return false;
    for (size_t i = statement.first; i < site->token; i++)
        if (i == shared || outline_is(outline, i, "static __device__"))
            rewrite_replace(rewrite, (TokenSpan){i, i + 1}, i == shared ? "typedef" : "");

    const char *name = spelling(site, site->token);
    const char *type = arena_printf(rewrite->arena, "__warplint_type_%s", name);
    const char *storage =
        arena_printf(rewrite->arena, "__shared__ __warplint::unconstructed<%s> %s;", type, name);
    const char *reference =
        outline_function_body(outline, site->token) != NO_TOKEN
            ? arena_printf(rewrite->arena, "%s &%s = *({ %s &%s.value; });", type, name, storage,
                           name)
            : arena_printf(rewrite->arena,
                           "namespace __warplint_shared { %s } "
                           "static constexpr %s &%s = __warplint_shared::%s.value;",
                           storage, type, name, name);
    rewrite_replace(rewrite, (TokenSpan){site->token, site->token + 1}, type);
    rewrite_append(rewrite, statement.end - 1, reference);
    return true;
}

/* A launch from a kernel becomes an outside call that takes the same operands. */
static bool call_instead_of_launching(const ErrorSite *site)
{
    const Outline *outline = &site->rewrite->outline;
    TokenSpan statement = outline_statement(outline, site->token);
    size_t open = outline_find_launch(outline, (TokenSpan){site->token, statement.end});
    for (size_t close = open; close < statement.end; close = outline->closer[close] + 1) {
        if (strncmp(outline->tokens.items[close].start, ">>>", 3) != 0 ||
            !outline_is(outline, close + 3, "("))
            continue;
        size_t name = qualified_name_start(outline, outline_name_before(outline, open));
        rewrite_replace(site->rewrite, (TokenSpan){name, open + 3},
                        "__warplint::launch_from_device(");
        rewrite_replace(site->rewrite, (TokenSpan){close, close + 4},
                        outline_is(outline, close + 4, ")") ? "" : ",");
        return true;
    }
    return false;
}

static bool drop_specifier(const ErrorSite *site, const char *specifier)
{
    const Outline *outline = &site->rewrite->outline;
    size_t keyword =
        outline_find(outline, outline_statement(outline, site->token), specifier, false);
    if (keyword == NO_TOKEN)
        return false;
    rewrite_replace(site->rewrite, (TokenSpan){keyword, keyword + 1}, "");
    return true;
}

/* Only an array without a length is dynamic shared memory. To nvcc, any other extern __shared__
 * variable is a definition, with static memory of its own. */
static bool drop_extern(const ErrorSite *site)
{
    return drop_specifier(site, "extern");
}

/* nvcc takes `__device__ __shared__` inside a function too. */
static bool drop_device(const ErrorSite *site)
{
    return has_specifier(site, "__shared__") && drop_specifier(site, "__device__");
}

/* nvcc counts a void pointer in bytes. `p + n` becomes `p + bytes() + n`, and `p += n` becomes
 * `p += bytes() = n`, which needs no knowledge of where the operands end. */
static bool count_in_bytes(const ErrorSite *site)
{
    const Outline *outline = &site->rewrite->outline;
    if (!outline_is(outline, site->token, "+ -") ||
        outline_is(outline, site->token + 1, "+ - __warplint"))
        return false;
    bool assigns = outline_is(outline, site->token + 1, "=");
    insert(site, site->token + 1 + assigns,
           arena_printf(site->rewrite->arena, " __warplint::bytes() %s ",
                        assigns ? "=" : spelling(site, site->token)));
    return true;
}

/* nvcc lets a template's host code construct an object whose constructor is for the device. */
static bool construct_on_host(const Problem *problem, const ErrorSite *sites)
{
    bool fixed = false;
    for (size_t i = 1; i < problem->count; i++)
        if (sites[i].rewrite &&
            text_starts_with(problem->items[i].message,
                             "candidate constructor not viable: call to __device__ function"))
            fixed |= add_spaces(&sites[i], "__host__ ");
    return fixed;
}

/* nvcc lets a specialisation's execution spaces differ from its template's, which the note shows.
 */
static bool match_template_spaces(const Problem *problem, const ErrorSite *sites)
{
    static const char *const spaces[] = {"__host__", "__device__", "__global__"};
    size_t note = 1;
    while (note < problem->count &&
           !(sites[note].rewrite &&
             text_ends_with(problem->items[note].message, "target attributes do not match")))
        note++;
    if (note == problem->count)
        return false;
    /* A macro in their place nearly always stands for both of the first two. */
    bool is_hidden = !has_specifier(&sites[note], "__host__ __device__ __global__");
    bool fixed = false;
    for (size_t i = 0; i < COUNT_OF(spaces) - is_hidden; i++) {
        bool in_template = is_hidden || has_specifier(&sites[note], spaces[i]);
        if (in_template != has_specifier(&sites[0], spaces[i]))
            fixed |= add_spaces(&sites[in_template ? 0 : note],
                                arena_printf(sites[0].rewrite->arena, "%s ", spaces[i]));
    }
    return fixed || (is_hidden && add_spaces(&sites[note], "__host__ __device__ "));
}

/* nvcc finds a function in a base class that depends on a template's parameters. */
static bool call_through_this(const ErrorSite *site)
{
    const Outline *outline = &site->rewrite->outline;
    if (!outline_is(outline, site->token + 1, "("))
        return false;
    insert(site, site->token, "this->");
    return true;
}

/* Inside a kernel, `thrust::device` runs as `thrust::seq`, but clang trips over the launches that
 * it leaves unused. One of the notes is in the function that makes the call. */
static bool run_thrust_in_sequence(const Problem *problem, const ErrorSite *sites)
{
    bool fixed = false;
    for (size_t i = 0; i < problem->count && !fixed; i++) {
        const Outline *outline = sites[i].rewrite ? &sites[i].rewrite->outline : NULL;
        size_t body = outline ? outline_function_body(outline, sites[i].token) : NO_TOKEN;
        for (size_t at = body; body != NO_TOKEN && at < outline->closer[body]; at++) {
            if (!outline_is(outline, at, "thrust") || !outline_is(outline, at + 3, "device"))
                continue;
            rewrite_replace(sites[i].rewrite, (TokenSpan){at + 3, at + 4}, "seq");
            fixed = true;
        }
    }
    return fixed;
}

/* nvcc takes a `const float` for a constant. So does clang, in a choice on __builtin_constant_p. */
static bool fold_lengths(const ErrorSite *site)
{
    const Outline *outline = &site->rewrite->outline;
    TokenSpan rest = outline_statement(outline, site->token);
    if (outline_find(outline, rest, "__builtin_constant_p", true) != NO_TOKEN)
        return false;
    bool fixed = false;
    for (size_t open; (open = outline_find(outline, rest, "[", false)) != NO_TOKEN; fixed = true) {
        insert(site, open + 1, "__builtin_constant_p(1) ? ");
        insert(site, outline->closer[open], " : 0");
        rest.first = outline->closer[open] + 1;
    }
    return fixed;
}

/* In `p > 0` the zero becomes a null pointer. */
static bool compare_with_null(const ErrorSite *site)
{
    const Outline *outline = &site->rewrite->outline;
    size_t zero = site->token + 1 + outline_is(outline, site->token + 1, "=");
    if (!outline_is(outline, zero, "0 NULL nullptr false"))
        return false;
    rewrite_replace(site->rewrite, (TokenSpan){zero, zero + 1}, "(const volatile void *)0");
    return true;
}

/* In device code nvcc lets a case label jump past `int x = e;`, which becomes `int x; x = e;`. */
static bool assign_instead_of_initialising(const ErrorSite *site)
{
    const Outline *outline = &site->rewrite->outline;
    TokenSpan statement = outline_statement(outline, site->token);
    TokenSpan type = {statement.first, site->token};
    TokenSpan value = {site->token + 1, statement.end};
    if (!outline_is(outline, value.first, "=") ||
        outline_find(outline, type, "auto constexpr &", false) != NO_TOKEN ||
        outline_find(outline, value, ",", false) != NO_TOKEN)
        return false;
    /* In `const int *p` it is not the variable that is constant. */
    for (size_t i = type.end; i > type.first && !outline_is(outline, i - 1, "* :"); i--)
        if (outline_is(outline, i - 1, "const"))
            rewrite_replace(site->rewrite, (TokenSpan){i - 1, i}, "");
    insert(site, value.first,
           arena_printf(site->rewrite->arena, "; %s ", spelling(site, site->token)));
    return true;
}

static bool allow_jump(const Problem *problem, const ErrorSite *sites)
{
    bool fixed = false;
    for (size_t i = 1; i < problem->count; i++)
        if (sites[i].rewrite &&
            text_equal(problem->items[i].message, "jump bypasses variable initialization"))
            fixed |= assign_instead_of_initialising(&sites[i]);
    return fixed;
}

/* nvcc ignores a #pragma unroll that no loop follows. The site is the statement that does. */
static bool drop_stray_pragma(const ErrorSite *site)
{
    const Token *tokens = site->rewrite->outline.tokens.items;
    Lexer lexer = lexer_new(&site->rewrite->source->text);
    bool fixed = false;
    for (Token token; lexer_next(&lexer, &token) && token.start < tokens[site->token].start;) {
        if (!token.opens_directive || site->token == 0 ||
            token.start < tokens[site->token - 1].start)
            continue;
        Token word;
        if (lexer_next_in_directive(&lexer, &word) && token_equals(&word, "pragma")) {
            rewrite_remove_directive(site->rewrite, token.line);
            fixed = true;
        }
    }
    return fixed;
}

/* nvcc takes a braced list for a grid or a block. The site is the first in its launch. */
static bool name_launch_dimensions(const ErrorSite *site)
{
    const Outline *outline = &site->rewrite->outline;
    TokenSpan statement = outline_statement(outline, site->token);
    if (!outline_is(outline, site->token, "{") ||
        outline_find_launch(outline, (TokenSpan){statement.first, site->token + 1}) == NO_TOKEN)
        return false;
    insert(site, site->token, "dim3");
    size_t after = outline->closer[site->token] + 1;
    if (outline_is(outline, after, ",") && outline_is(outline, after + 1, "{"))
        insert(site, after + 1, "dim3");
    return true;
}

/* The stand-in for PyTorch has only the common ones of its thousands of operators and helpers. */
static bool call_any_operator(const ErrorSite *site, const char *message)
{
    bool of_tensors = text_ends_with(message, " in 'at::Tensor'") ||
                      text_ends_with(message, " in namespace 'at'") ||
                      text_ends_with(message, " in namespace 'torch'") ||
                      text_ends_with(message, " in namespace 'torch::stable'");
    bool is_helper =
        strstr(message, " in namespace 'at::") || strstr(message, " in namespace 'c10");
    if (!(of_tensors || is_helper) || !outline_is(&site->rewrite->outline, site->token + 1, "(") ||
        !strstr(message, arena_printf(site->rewrite->arena, "'%s'", spelling(site, site->token))))
        return false;
    size_t first =
        is_helper ? qualified_name_start(&site->rewrite->outline, site->token) : site->token;
    rewrite_replace(site->rewrite, (TokenSpan){first, site->token + 1},
                    is_helper ? "::__warplint::any_helper" : "__any_operator");
    return true;
}

/* clang 19 refuses `__shared__ alignas(16) float`, but takes C's keyword among the specifiers. */
static bool align_as_in_c(const ErrorSite *site)
{
    if (!outline_is(&site->rewrite->outline, site->token, "alignas"))
        return false;
    rewrite_replace(site->rewrite, (TokenSpan){site->token, site->token + 1}, "_Alignas");
    return true;
}

/* nvcc ignores the qualifier in `T __restrict__ *p`, where T is a typedef or a parameter. */
static bool drop_restrict(const ErrorSite *site)
{
    const Outline *outline = &site->rewrite->outline;
    for (size_t at = site->token;
         at < outline->tokens.count && outline->tokens.items[at].kind == TOKEN_WORD; at++) {
        if (outline_is(outline, at, "__restrict__ __restrict")) {
            rewrite_replace(site->rewrite, (TokenSpan){at, at + 1}, "");
            return true;
        }
    }
    return false;
}

/* Whether the word before the qualifier is a parameter that "[with T = float]" makes no pointer. */
static bool qualifies_value(const ErrorSite *site, size_t qualifier, const char *note)
{
    size_t type = qualifier - 1 - outline_is(&site->rewrite->outline, qualifier - 1, "const");
    const char *given =
        strstr(note, arena_printf(site->rewrite->arena, " %s = ", spelling(site, type)));
    return given && given[strcspn(given, ",]") - 1] != '*';
}

/* The same in `T __restrict__ x`, which only keeps a template from matching. A note has its name.
 */
static bool drop_restrict_from_parameters(const Problem *problem, const ErrorSite *sites)
{
    bool fixed = false;
    for (size_t i = 1; i < problem->count; i++) {
        if (!sites[i].rewrite || !strstr(problem->items[i].message, ": restrict requires a"))
            continue;
        const Outline *outline = &sites[i].rewrite->outline;
        size_t open = sites[i].token + 1;
        for (size_t at = open; outline_is(outline, open, "(") && at < outline->closer[open]; at++) {
            if (outline_is(outline, at, "__restrict__ __restrict") &&
                qualifies_value(&sites[i], at, problem->items[i].message)) {
                rewrite_replace(sites[i].rewrite, (TokenSpan){at, at + 1}, "");
                fixed = true;
            }
        }
    }
    return fixed;
}

/* nvcc ignores the arguments in `void f<T>(T) {...}`, which defines a declared template. */
static bool drop_repeated_arguments(const ErrorSite *site)
{
    const Outline *outline = &site->rewrite->outline;
    TokenSpan rest = {site->token, outline_statement(outline, site->token).end};
    size_t open = outline_find(outline, rest, "(", false);
    if (open == NO_TOKEN || open == site->token + 1 ||
        outline_name_before(outline, open) != site->token ||
        outline_find(outline, (TokenSpan){site->token, open}, "* & [", true) != NO_TOKEN)
        return false;
    rewrite_replace(site->rewrite, (TokenSpan){site->token + 1, open}, "");
    return true;
}

/* nvcc lets device code read a class's constant whose definition stands outside the class. */
static bool share_class_constant(const Problem *problem, const ErrorSite *sites)
{
    for (size_t i = 1; i < problem->count; i++) {
        if (!sites[i].rewrite ||
            !text_starts_with(problem->items[i].message, "const variable cannot be emitted"))
            continue;
        const Outline *outline = &sites[i].rewrite->outline;
        if (outline_class_body(outline, outline_statement(outline, sites[i].token)) == NO_TOKEN ||
            has_specifier(&sites[i], "__device__"))
            return false;
        insert(&sites[i], sites[i].token, "__device__ ");
        return true;
    }
    return false;
}

/* To nvcc `threadIdx` is a uint3 and `blockDim` a dim3, which decides overloads and deductions. */
static bool read_builtins_whole(const Problem *problem, const ErrorSite *sites)
{
    bool is_involved = false;
    for (size_t i = 0; i < problem->count; i++)
        is_involved |= strstr(problem->items[i].message, "__warplint_") != NULL ||
                       text_ends_with(problem->items[i].message, " is ambiguous");
    const Outline *outline = &sites[0].rewrite->outline;
    TokenSpan statement = outline_statement(outline, sites[0].token);
    bool fixed = false;
    for (size_t at = statement.first + 2; is_involved && at < statement.end; at++) {
        if (outline_is(outline, at, "threadIdx blockIdx blockDim gridDim") &&
            !outline_is(outline, at + 1, ".") &&
            !outline_is(outline, at - 1, ". > dim3 uint3 int") &&
            !outline_is(outline, at - 2, "__warplint_whole")) {
            rewrite_replace(
                sites[0].rewrite, (TokenSpan){at, at + 1},
                arena_printf(sites[0].rewrite->arena, "__warplint_whole(%s)", spelling(sites, at)));
            fixed = true;
        }
    }
    return fixed;
}

/* CUDA 13 took these from CUB, and much code that is built with CUDA 12 still has them. */
static bool rename_cub_operator(const ErrorSite *site)
{
    static const char *const names[][2] = {{"Max", "maximum"},
                                           {"Min", "minimum"},
                                           {"Sum", "std::plus"},
                                           {"Equality", "std::equal_to"}};
    const Outline *outline = &site->rewrite->outline;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (outline_is(outline, site->token, names[i][0])) {
            rewrite_replace(
                site->rewrite,
                (TokenSpan){qualified_name_start(outline, site->token), site->token + 1},
                arena_printf(site->rewrite->arena, " ::cuda::%s<>", names[i][1]));
            return true;
        }
    }
    return false;
}

/* nvcc takes a dependent name for a type wherever it turns out to be one. */
static bool say_typename(const ErrorSite *site)
{
    const Outline *outline = &site->rewrite->outline;
    if (site->token == 0 || outline_is(outline, site->token - 1, "typename"))
        return false;
    insert(site, site->token, " typename ");
    return true;
}

/* nvcc takes `-1 << n` for a constant. One of the notes is at the operator. */
static bool shift_negative(const Problem *problem, const ErrorSite *sites)
{
    for (size_t i = 1; i < problem->count; i++) {
        if (sites[i].rewrite &&
            text_starts_with(problem->items[i].message, "left shift of negative") &&
            outline_is(&sites[i].rewrite->outline, sites[i].token, "<")) {
            insert(&sites[i], sites[i].token, "<< __warplint::bits() ");
            return true;
        }
    }
    return false;
}

/* Errors whose fix-up needs only their own place. */
static const struct {
    const char *message_start;
    bool (*apply)(const ErrorSite *site);
} local_fixups[] = {
    {"initialization is not supported for __shared__", skip_shared_constructor},
    {"an attribute list cannot appear here", align_as_in_c},
    {"__shared__ variable '", drop_extern},
    {"__constant__, __device__, and __managed__ are not allowed on non-static", drop_device},
    {"arithmetic on a pointer to void", count_in_bytes},
    {"explicit qualification required to use member", call_through_this},
    {"restrict requires a pointer or reference", drop_restrict},
    {"missing 'typename' prior to dependent type name", say_typename},
    {"function template partial specialization is not", drop_repeated_arguments},
    {"cannot use variable-length arrays", fold_lengths},
    {"reference to __global__ function", call_instead_of_launching},
    {"kernel launch from __", call_instead_of_launching},
    {"expected a for, while, or do-while loop to follow", drop_stray_pragma},
    {"expected expression", name_launch_dimensions},
    {"ordered comparison between pointer and zero", compare_with_null},
    {"comparison between pointer and integer", compare_with_null},
};

bool fixups_apply(const Prescan *prescan, const Problem *problem, const ErrorSite *sites)
{
    const char *message = problem->items[0].message;
    if (strstr(message, "' cannot overload __"))
        return merge_execution_spaces(problem, sites);
    if (!sites[0].rewrite)
        return text_starts_with(message, "reference to __host__ function") &&
               run_thrust_in_sequence(problem, sites);
    for (size_t i = 0; i < COUNT_OF(local_fixups); i++)
        if (text_starts_with(message, local_fixups[i].message_start))
            return local_fixups[i].apply(&sites[0]);
    if (text_starts_with(message, "no matching constructor for initialization") &&
        skip_shared_constructor(&sites[0]))
        return true;
    if (text_ends_with(message, " in namespace 'cub'"))
        return rename_cub_operator(&sites[0]);
    if (prescan->uses_stand_in && text_starts_with(message, "no member named '"))
        return call_any_operator(&sites[0], message);
    if (construct_on_host(problem, sites) || shift_negative(problem, sites) ||
        drop_restrict_from_parameters(problem, sites) || share_class_constant(problem, sites) ||
        read_builtins_whole(problem, sites) || merge_destructors(problem, sites))
        return true;
    if (text_starts_with(message, "no function template matches") ||
        text_starts_with(message, "explicit instantiation of '"))
        return match_template_spaces(problem, sites);
    if (text_starts_with(message, "cannot jump from switch"))
        return allow_jump(problem, sites);
    if (problem->count > 1 && strstr(problem->items[1].message, "call to __global__ function from"))
        return call_instead_of_launching(&sites[0]);
    return adopt_device_definition(prescan->sources, problem, sites);
}
