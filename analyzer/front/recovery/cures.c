#include "front/recovery/cures.h"

#include <string.h>

static const char *spelling(const Site *site, size_t token)
{
    return token_text(site->rewrite->arena, &site->rewrite->outline.tokens.items[token]);
}

static void insert(const Site *site, size_t before, const char *text)
{
    rewrite_replace(site->rewrite, (Span){before, before}, text);
}

/* An attribute may stand anywhere among the specifiers, so it goes just before the name. */
static bool add_spaces(const Site *site, const char *spaces)
{
    const Outline *outline = &site->rewrite->outline;
    size_t name = site->token;
    if (!outline_is(outline, name + 1, "( <") && !outline_is(outline, name, "operator"))
        return false;
    while (outline_is(outline, name - 1, ":") && outline_is(outline, name - 2, ":"))
        name -= outline->tokens.items[name - 3].kind == TOKEN_WORD ? 3 : 2;
    insert(site, name, spaces);
    return true;
}

/* nvcc gives a function the execution spaces of all its declarations together. The message reads
 * "SPACES function 'f' cannot overload SPACES function 'f'", and its note has the earlier one. */
static bool merge_execution_spaces(const Problem *problem, const Site *sites)
{
    const char *message = problem->items[0].message;
    const char *spaces = strstr(message, "__global__") ? "__global__ " : "__host__ __device__ ";
    const char *sides[] = {message,
                           strstr(message, "cannot overload ") + strlen("cannot overload ")};
    bool cured = false;
    for (size_t i = 0; i < COUNT_OF(sides) && i < problem->count; i++)
        if (sites[i].rewrite && !text_starts_with(sides[i], spaces))
            cured |= add_spaces(&sites[i], spaces);
    return cured;
}

/* To nvcc a plain prototype and a __device__ definition are one function. To clang they are two,
 * and device code that comes between them sees only the host's. */
static bool adopt_device_definition(const Problem *problem, const Site *sites)
{
    for (size_t i = 1; i < problem->count; i++) {
        if (!sites[i].rewrite || !strstr(problem->items[i].message, "call to __host__ function"))
            continue;
        const Outline *outline = &sites[i].rewrite->outline;
        Span prototype = outline_statement(outline, sites[i].token);
        const char *name = spelling(&sites[i], sites[i].token);
        for (size_t t = prototype.end; t < outline->tokens.count; t++) {
            if (!outline_is(outline, t, name) || outline_function_body(outline, t) != NO_TOKEN ||
                outline_find(outline, outline_statement(outline, t), "__device__", false) > t)
                continue;
            return outline_is(outline, prototype.end - 1, ";") &&
                   add_spaces(&sites[i], "__host__ __device__ ");
        }
    }
    return false;
}

/* nvcc runs no constructor for a __shared__ variable. The declaration becomes a typedef, the memory
 * a union that constructs nothing, and the name a reference into it. */
static bool skip_shared_constructor(const Site *site)
{
    Rewrite *rewrite = site->rewrite;
    const Outline *outline = &rewrite->outline;
    Span statement = outline_statement(outline, site->token);
    size_t shared = outline_find(outline, statement, "__shared__", false);
    Span after_name = {site->token + 1, statement.end};
    if (shared == NO_TOKEN || !outline_is(outline, statement.end - 1, ";") ||
        outline_find(outline, after_name, "= ( {", false) != NO_TOKEN)
        return false;
    for (size_t i = statement.first; i < site->token; i++)
        if (outline_is(outline, i, "static __device__ __shared__"))
            rewrite_replace(rewrite, (Span){i, i + 1}, i == shared ? "typedef" : "");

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
    rewrite_replace(rewrite, (Span){site->token, site->token + 1}, type);
    rewrite_append(rewrite, statement.end - 1, reference);
    return true;
}

/* A launch from a kernel becomes an outside call that takes the same operands. */
static bool call_instead_of_launching(const Site *site)
{
    const Outline *outline = &site->rewrite->outline;
    Span statement = outline_statement(outline, site->token);
    size_t open = outline_find_launch(outline, (Span){site->token, statement.end});
    for (size_t close = open; close < statement.end; close = outline->closer[close] + 1) {
        if (strncmp(outline->tokens.items[close].start, ">>>", 3) != 0 ||
            !outline_is(outline, close + 3, "("))
            continue;
        size_t name = site->token;
        while (outline_is(outline, name - 1, ":") && outline_is(outline, name - 2, ":"))
            name -= 3;
        rewrite_replace(site->rewrite, (Span){name, open + 3}, "__warplint::launch_from_device(");
        rewrite_replace(site->rewrite, (Span){close, close + 4},
                        outline_is(outline, close + 4, ")") ? "" : ",");
        return true;
    }
    return false;
}

bool cures_apply(const Problem *problem, const Site *sites)
{
    const char *message = problem->items[0].message;
    if (strstr(message, "' cannot overload __"))
        return merge_execution_spaces(problem, sites);
    if (!sites[0].rewrite)
        return false;
    if (text_starts_with(message, "initialization is not supported for __shared__"))
        return skip_shared_constructor(&sites[0]);
    if (text_starts_with(message, "reference to __global__ function") ||
        text_starts_with(message, "kernel launch from __") ||
        (problem->count > 1 &&
         strstr(problem->items[1].message, "call to __global__ function from")))
        return call_instead_of_launching(&sites[0]);
    return text_starts_with(message, "no matching function") &&
           adopt_device_definition(problem, sites);
}
