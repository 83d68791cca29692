#include "lint/repeats.h"

#include "base/digest.h"
#include "result/job.h"
#include "rules/rule.h"

enum { MOST_REPEATS_NAMED = 8 };

/* The verdicts with one key are one fault. NULL for a verdict that is not of this kind. */
typedef const char *RepeatKey(Listings *listings, const Verdict *verdict);

static const char *barrier_key(Listings *listings, const Verdict *verdict)
{
    const Hazard *race = verdict->race;
    if (!race || !race->barrier_before.file ||
        loc_same_line(race->barrier_after, race->barrier_before))
        return NULL;
    return arena_printf(listings->arena, "%s\n%u\n%u\n%s", race->barrier_before.file,
                        race->barrier_after.line, race->barrier_before.line,
                        verdict->kernel->family);
}

static bool defines_macro_once(Listings *listings, const char *path, const char *name)
{
    const Tokens *code = &listings_get(listings, path)->code;
    size_t count = 0;
    for (size_t i = 1; i < code->count; i++)
        count += token_is(&code->items[i], name) && token_is(&code->items[i - 1], "define");
    return count == 1;
}

/* The name of the call that is a whole statement and makes the code at the place, or NULL. What a
 * macro makes stands at its name, or at an argument that is one word. */
static const ListedToken *statement_call_at(Listings *listings, Loc at)
{
    TokenRange line = listings_tokens(listings, at.file, at.line, at.line);
    const ListedToken *name = line.first;
    while (name != line.end && name->at.column != at.column)
        name++;
    if (name == line.end)
        return NULL;
    if (text_is_one_of(name[-1].text, "( ,") && text_is_one_of(name[1].text, ", )")) {
        const ListedToken *argument = name;
        while (name != line.first &&
               !(token_is(name + 1, "(") && token_closing(name + 1) > argument))
            name--;
    }
    const ListedToken *last = token_is(name + 1, "(") ? token_closing(name + 1) : name;
    bool is_statement = name->kind == TOKEN_WORD && last->kind != TOKEN_NONE &&
                        (name == line.first || text_is_one_of(name[-1].text, "; { } )")) &&
                        (last[1].kind != TOKEN_PUNCTUATOR || text_is_one_of(last[1].text, "; }"));
    return is_statement ? name : NULL;
}

/* A macro that only gives an element does not hold the fault, and neither may one whose arguments
 * decide a stride, a mask or which elements are read. */
static const char *macro_key(Listings *listings, const Verdict *verdict)
{
    Loc at = verdict->finding.at;
    const ListedToken *macro = statement_call_at(listings, at);
    bool holds_fault = verdict->race
                           ? statement_call_at(listings, verdict->race->cause) == macro
                           : verdict->priced && rules_find(verdict->finding.rule)->has_local_remedy;
    if (!macro || !holds_fault || !defines_macro_once(listings, at.file, macro->text))
        return NULL;
    return arena_printf(listings->arena, "%s\n%s", at.file, macro->text);
}

static void digest_lines(Digest *digest, Listings *listings, Loc first, uint32_t last_line)
{
    TokenRange range = listings_tokens(listings, first.file, first.line, last_line);
    for (const ListedToken *token = range.first; token != range.end; token++)
        digest_add_text(digest, token->text);
}

/* The same kernel in another file, but for its layout and comments. */
static const char *copy_key(Listings *listings, const Verdict *verdict)
{
    const Kernel *kernel = verdict->kernel;
    Loc at = verdict->finding.at;
    if (kernel->last_line == 0 || path_is_ptx(kernel->unit))
        return NULL;
    bool is_inside = text_equal(at.file, kernel->at.file) && at.line >= kernel->first_line &&
                     at.line <= kernel->last_line;
    Digest digest = {0};
    digest_add_text(&digest, kernel->family);
    digest_add_text(&digest, verdict->topic);
    digest_lines(&digest, listings, kernel->at, kernel->last_line);
    digest_lines(&digest, listings, is_inside ? kernel->at : at, at.line);
    return digest_hex(listings->arena, digest);
}

static const struct {
    RepeatKey *key_of;
    const char *reason; /* that the place of the warning follows */
    const char *remark;
} repeat_kinds[] = {
    {barrier_key, "one barrier cures this and the race at", "the same barrier cures a race here"},
    {macro_key, "it is the same fault of this macro as at", "the macro is expanded here too"},
    {copy_key, "this code is a copy of that at", "a copy of this code has the same fault"},
};

/* A barrier for the block also orders a warp's lanes. */
static bool goes_before(const Verdict *a, const Verdict *b)
{
    if (a->race && b->race && a->race->within_warp != b->race->within_warp)
        return b->race->within_warp;
    return finding_order(&a->finding, &b->finding) < 0;
}

static void mark_kind(Listings *listings, Verdicts *verdicts, size_t kind)
{
    Arena *arena = listings->arena;
    const char **keys = ARENA_ARRAY(arena, const char *, verdicts->count);
    Map firsts = {0};
    for (size_t i = 0; i < verdicts->count; i++) {
        Verdict *verdict = &verdicts->items[i];
        const char *key =
            verdict_is_plain_warning(verdict) ? repeat_kinds[kind].key_of(listings, verdict) : NULL;
        if (!key)
            continue;
        keys[i] = arena_printf(arena, "%s\n%s", verdict->finding.rule, key);
        const Verdict *first = map_get(&firsts, keys[i]);
        if (!first || goes_before(verdict, first))
            map_put(arena, &firsts, keys[i], verdict);
    }
    for (size_t i = 0; i < verdicts->count; i++) {
        Verdict *verdict = &verdicts->items[i], *first = keys[i] ? map_get(&firsts, keys[i]) : NULL;
        if (!first || first == verdict)
            continue;
        verdict->is_minor = true;
        verdict->finding.message =
            arena_printf(arena, "%s; %s %s:%u", verdict->finding.message, repeat_kinds[kind].reason,
                         first->finding.at.file, first->finding.at.line);
        if (first->finding.remarks.count < MOST_REPEATS_NAMED)
            VEC_PUSH(arena, &first->finding.remarks,
                     (Remark){verdict->finding.at, repeat_kinds[kind].remark});
    }
}

void repeats_mark(Listings *listings, Verdicts *verdicts)
{
    for (size_t kind = 0; kind < COUNT_OF(repeat_kinds); kind++)
        mark_kind(listings, verdicts, kind);
}
