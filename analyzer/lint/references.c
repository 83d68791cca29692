#include "lint/references.h"

#include <ctype.h>
#include <string.h>

#include "base/lexer.h"

#define NO_NAME SIZE_MAX

/* `name` is the first word of a statement that stands before a <. */
typedef struct {
    Token name, last;
} LaunchWatch;

typedef struct {
    References *references;
    Arena *scratch;
    Lexer lexer;
    bool is_public;
    VEC(Token) head;  /* of the declaration that is being read */
    VEC(bool) scopes; /* the open namespaces and classes: whether each offers what it holds */
    bool is_lost;     /* its braces do not match, as the branches of an #if can make them */
    FileDefinitions definitions;
    LaunchWatch launches;
} ReferenceScan;

/* A string counts as the word that it holds, since functions are also looked up by name. */
static WordUses *uses_of(ReferenceScan *scan, const Token *token)
{
    bool is_string = token->kind == TOKEN_QUOTED && token->length > 2;
    if (token->kind != TOKEN_WORD && !is_string)
        return NULL;
    References *references = scan->references;
    const char *word = is_string ? arena_strndup(scan->scratch, token->start + 1, token->length - 2)
                                 : token_text(scan->scratch, token);
    WordUses *uses = map_get(&references->words, word);
    if (!uses) {
        uses = ARENA_NEW(references->arena, WordUses);
        map_put(references->arena, &references->words, arena_strdup(references->arena, word), uses);
    }
    return uses;
}

/* A NULL user stands for the outside. */
static WordUses *note_use(ReferenceScan *scan, const Token *token, const char *user)
{
    WordUses *uses = uses_of(scan, token);
    if (!uses)
        return NULL;
    uses->is_quoted |= token->kind == TOKEN_QUOTED;
    if (!user)
        uses->is_used_outside = true;
    else if (uses->users.count == 0 || *VEC_LAST(&uses->users) != user)
        VEC_PUSH(scan->references->arena, &uses->users, user);
    return uses;
}

static void note_pasted(ReferenceScan *scan, const Token *token, const Strings *parameters)
{
    References *references = scan->references;
    if (token->kind == TOKEN_WORD && !strings_contain(parameters, token_text(scan->scratch, token)))
        map_add(references->arena, &references->pasted, token_text(references->arena, token));
}

static void read_directive(ReferenceScan *scan)
{
    Strings parameters = {0};
    bool in_parameters = false;
    Token before = {0}, token;
    for (unsigned count = 0, hashes = 0; lexer_next_in_directive(&scan->lexer, &token); count++) {
        in_parameters =
            count == 2 ? token_equals(&token, "(") && token.start == before.start + before.length
                       : in_parameters && !token_equals(&token, ")");
        if (in_parameters)
            VEC_PUSH(scan->scratch, &parameters, token_text(scan->scratch, &token));
        note_use(scan, &token, NULL);
        if (hashes == 2) {
            note_pasted(scan, &before, &parameters);
            note_pasted(scan, &token, &parameters);
        }
        hashes = token_equals(&token, "#") ? hashes + 1 : 0;
        if (hashes == 0)
            before = token;
    }
}

/* The uses of the kernel whose launch this token opens, or NULL. */
static WordUses *watch_launches(ReferenceScan *scan, LaunchWatch *watch, const Token *token)
{
    if (token_is_any(token, "; ( ) { }"))
        watch->name = (Token){0};
    else if (token_equals(token, "<") && watch->last.kind == TOKEN_WORD && !watch->name.start)
        watch->name = watch->last;
    watch->last = *token;
    return text_starts_with(token->start, "<<<") ? uses_of(scan, &watch->name) : NULL;
}

static void read_comment(ReferenceScan *scan, const Token *comment)
{
    if (!memmem(comment->start, comment->length, "<<<", 3))
        return;
    Text inside = text_new(scan->scratch);
    text_printf(&inside, "%.*s", (int)comment->length - 2, comment->start + 2);
    Lexer lexer = lexer_new(&inside);
    LaunchWatch watch = {0};
    for (Token token; lexer_next(&lexer, &token);) {
        WordUses *launched = watch_launches(scan, &watch, &token);
        if (launched)
            launched->is_launched_in_comment = true;
    }
}

static bool next_code(ReferenceScan *scan, Token *token)
{
    while (lexer_next(&scan->lexer, token)) {
        if (token->opens_directive) {
            read_directive(scan);
        } else if (token->kind == TOKEN_COMMENT) {
            read_comment(scan, token);
        } else {
            WordUses *launched = watch_launches(scan, &scan->launches, token);
            if (launched)
                launched->is_launched = true;
            return true;
        }
    }
    return false;
}

static void read_body(ReferenceScan *scan, const char *user)
{
    int depth = 1, parentheses = 0;
    int loop_depth = 0; /* at which the outermost open loop began, or 0 */
    for (Token token; depth > 0 && next_code(scan, &token);) {
        depth += token_equals(&token, "{") - token_equals(&token, "}");
        parentheses += token_equals(&token, "(") - token_equals(&token, ")");
        if (loop_depth == 0 && token_is_any(&token, "for while do"))
            loop_depth = depth;
        else if (depth <= loop_depth && parentheses <= 0 && token_is_any(&token, "; }"))
            loop_depth = 0;
        WordUses *uses = note_use(scan, &token, user);
        if (uses)
            uses->is_used_in_loop |= loop_depth > 0;
    }
    scan->is_lost |= depth > 0;
}

static bool head_has(const ReferenceScan *scan, const char *spellings)
{
    for (size_t i = 0; i < scan->head.count; i++)
        if (token_is_any(&scan->head.items[i], spellings))
            return true;
    return false;
}

static bool is_in_capitals(const Token *token)
{
    for (size_t i = 0; i < token->length; i++)
        if (islower((unsigned char)token->start[i]))
            return false;
    return token->kind == TOKEN_WORD;
}

/* As in __launch_bounds__(256). */
static bool is_attribute(const Token *word)
{
    return token_equals(word, "__declspec") ||
           (word->length > 2 && text_starts_with(word->start + word->length - 2, "__"));
}

/* The word before the parameters, if the head plainly declares a function with a result. */
static size_t declared_name(const ReferenceScan *scan)
{
    const Token *head = scan->head.items;
    size_t name = NO_NAME;
    int parentheses = 0, angles = 0;
    for (size_t i = 0; i < scan->head.count; i++) {
        bool is_outermost = parentheses == 0 && angles == 0;
        if (is_outermost && token_is_any(&head[i], "= operator"))
            return NO_NAME;
        if (is_outermost && head[i].kind == TOKEN_WORD)
            name = i;
        if (is_outermost && token_equals(&head[i], "(") && name != NO_NAME &&
            !is_attribute(&head[name]))
            return name > 0 && !is_in_capitals(&head[name]) ? name : NO_NAME;
        parentheses += token_equals(&head[i], "(") - token_equals(&head[i], ")");
        if (parentheses == 0)
            angles += token_equals(&head[i], "<") - token_equals(&head[i], ">");
    }
    return NO_NAME;
}

static bool marks_export(const Token *token)
{
    return token_is_any(
               token,
               "virtual override final dllexport visibility constructor destructor used \"C\"") ||
           (is_in_capitals(token) && (memmem(token->start, token->length, "EXPORT", 6) ||
                                      memmem(token->start, token->length, "API", 3)));
}

/* A framework may call any method of a class that is derived from one of its own. */
static bool is_offered(const ReferenceScan *scan, const Token *name)
{
    bool offered = scan->is_public || (scan->scopes.count > 0 && *VEC_LAST(&scan->scopes)) ||
                   token_is_any(name, "main wmain _tmain WinMain mexFunction begin end");
    for (size_t i = 0; i < scan->head.count; i++)
        offered |= marks_export(&scan->head.items[i]);
    return offered;
}

static void end_head(ReferenceScan *scan, size_t name)
{
    for (size_t i = 0; i < scan->head.count; i++)
        if (i != name || is_offered(scan, &scan->head.items[i]))
            note_use(scan, &scan->head.items[i], NULL);
    scan->head.count = 0;
}

static void read_definition(ReferenceScan *scan, size_t name)
{
    Arena *arena = scan->references->arena;
    const char *function = token_text(arena, &scan->head.items[name]);
    uses_of(scan, &scan->head.items[name])->definitions++;
    scan->definitions.has_main |= text_equal(function, "main");
    if (head_has(scan, "__global__"))
        VEC_PUSH(arena, &scan->definitions.kernels, function);
    end_head(scan, name);
    read_body(scan, function);
}

static void read_declaration(ReferenceScan *scan)
{
    size_t name = declared_name(scan);
    const Token *head = scan->head.items;
    if (name != NO_NAME && (!token_equals(&head[0], "template") || token_equals(&head[1], "<")))
        uses_of(scan, &head[name])->is_declared = true;
    end_head(scan, name);
}

/* A class with a base, or extern "C", whose names other languages look up. */
static bool scope_offers(const ReferenceScan *scan)
{
    return (head_has(scan, ":") && !head_has(scan, "namespace")) || head_has(scan, "extern");
}

static void open_brace(ReferenceScan *scan)
{
    size_t name = declared_name(scan);
    if (name != NO_NAME) {
        read_definition(scan, name);
        return;
    }
    bool is_scope = head_has(scan, "namespace class struct extern") && !head_has(scan, "(");
    if (is_scope)
        VEC_PUSH(scan->scratch, &scan->scopes, scope_offers(scan));
    end_head(scan, NO_NAME);
    if (!is_scope)
        read_body(scan, NULL);
}

FileDefinitions references_add(References *references, const Text *text, bool is_public)
{
    ReferenceScan scan = {references, arena_new(), lexer_new(text), is_public};
    for (Token token; next_code(&scan, &token);) {
        if (token_equals(&token, "{")) {
            open_brace(&scan);
        } else if (token_equals(&token, ";")) {
            read_declaration(&scan);
        } else if (token_equals(&token, "}")) {
            end_head(&scan, NO_NAME);
            scan.is_lost |= scan.scopes.count == 0;
            scan.scopes.count -= scan.scopes.count > 0;
        } else if (token_equals(&token, ":") && scan.head.count > 0 &&
                   token_is_any(VEC_LAST(&scan.head), "public protected private")) {
            end_head(&scan, NO_NAME);
        } else {
            VEC_PUSH(scan.scratch, &scan.head, token);
        }
    }
    end_head(&scan, NO_NAME);
    if (scan.is_lost || scan.scopes.count > 0) {
        scan.lexer = lexer_new(text);
        for (Token token; next_code(&scan, &token);)
            note_use(&scan, &token, NULL);
    }
    arena_free(scan.scratch);
    return scan.definitions;
}

bool references_may_paste(const References *references, const char *name)
{
    Arena *scratch = arena_new();
    bool may = false;
    for (size_t i = 1; name[0] && name[i] && !may; i++)
        may = map_get(&references->pasted, name + i) ||
              map_get(&references->pasted, arena_strndup(scratch, name, i));
    arena_free(scratch);
    return may || map_get(&references->pasted, name);
}
