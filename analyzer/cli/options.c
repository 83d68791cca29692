#include "cli/options.h"

#include <getopt.h>
#include <inttypes.h>
#include <string.h>

#include "base/text.h"

/* getopt_long returns this plus an option's place in the list. */
enum { FIRST_LONG_CODE = 256 };

typedef struct {
    VEC(const Option *) options;
    VEC(struct option) longs;
    Text letters;
} Grammar;

static Grammar build_grammar(Arena *arena, const Option *const *tables)
{
    Grammar grammar = {.letters = text_new(arena)};
    text_append(&grammar.letters, "-:"); /* operands in order; a missing value is reported as ':' */
    for (; *tables; tables++) {
        for (const Option *option = *tables; option->name; option++) {
            int code = FIRST_LONG_CODE + (int)grammar.options.count;
            VEC_PUSH(arena, &grammar.options, option);
            VEC_PUSH(arena, &grammar.longs,
                     (struct option){option->name, option->value != NULL, NULL, code});
            if (option->letter)
                text_printf(&grammar.letters, "%c%s", option->letter, option->value ? ":" : "");
        }
    }
    VEC_PUSH(arena, &grammar.longs, (struct option){0});
    return grammar;
}

static const Option *option_for_code(const Grammar *grammar, int code)
{
    for (size_t i = 0; i < grammar->options.count; i++)
        if (code == FIRST_LONG_CODE + (int)i || code == grammar->options.items[i]->letter)
            return grammar->options.items[i];
    return NULL;
}

static bool fail_unknown(Arena *arena, const Grammar *grammar, const char *word, Error *error)
{
    Strings names = {0};
    for (const struct option *known = grammar->longs.items; known->name; known++)
        VEC_PUSH(arena, &names, known->name);
    const char *given = arena_strndup(arena, word, strcspn(word, "="));
    const char *name = given + strspn(given, "-");
    const char *closest = text_closest(name, &names);
    if (text_equal(closest, name) && text_starts_with(word, "--"))
        return FAIL(error, "%s takes no value", given);
    if (closest)
        return FAIL(error, "unknown option %s; did you mean --%s?", given, closest);
    if (word[1] == 'I' || word[1] == 'D')
        return FAIL(error, "unknown option %s; compiler flags go after --", word);
    return FAIL(error, "unknown option %s", given);
}

static bool check_choice(Arena *arena, const Option *option, const char *value, Error *error)
{
    if (!option->value || !strchr(option->value, '|'))
        return true;
    Strings choices = text_split(arena, option->value, '|');
    return strings_contain(&choices, value) ||
           FAIL(error, "--%s takes one of %s, not '%s'", option->name,
                text_join(arena, &choices, ", "), value);
}

bool options_parse(Arena *arena, const Option *const *tables, int argc, char **argv,
                   Arguments *arguments, Error *error)
{
    Grammar grammar = build_grammar(arena, tables);
    *arguments = (Arguments){0};
    optind = 0; /* starts afresh */
    for (int word = 1;; word = optind) {
        int code = getopt_long(argc, argv, grammar.letters.chars, grammar.longs.items, NULL);
        if (code == -1)
            break;
        if (code == 1) {
            VEC_PUSH(arena, &arguments->operands, optarg);
            continue;
        }
        if (code == ':')
            return FAIL(error, "%s needs a value", argv[word]);
        const Option *option = option_for_code(&grammar, code);
        if (!option)
            return fail_unknown(arena, &grammar, argv[word], error);
        if (!check_choice(arena, option, optarg, error))
            return false;
        VEC_PUSH(arena, &arguments->given, (GivenOption){option, option->value ? optarg : ""});
    }
    for (int i = optind; i < argc; i++)
        VEC_PUSH(arena, &arguments->passed_on, argv[i]);
    return true;
}

const char *option_value(const Arguments *arguments, const char *name)
{
    for (size_t i = arguments->given.count; i-- > 0;)
        if (text_equal(arguments->given.items[i].option->name, name))
            return arguments->given.items[i].value;
    return NULL;
}

bool option_given(const Arguments *arguments, const char *name)
{
    return option_value(arguments, name) != NULL;
}

Strings option_values(Arena *arena, const Arguments *arguments, const char *name)
{
    Strings values = {0};
    for (size_t i = 0; i < arguments->given.count; i++)
        if (text_equal(arguments->given.items[i].option->name, name))
            VEC_PUSH(arena, &values, arguments->given.items[i].value);
    return values;
}

Strings option_list(Arena *arena, const Arguments *arguments, const char *name)
{
    Strings lists = option_values(arena, arguments, name);
    return lists.count > 0 ? text_split(arena, text_join(arena, &lists, ","), ',') : lists;
}

bool option_integer(const Arguments *arguments, const char *name, int64_t least, int64_t most,
                    int64_t *value, Error *error)
{
    const char *text = option_value(arguments, name);
    if (!text || (text_to_integer(text, value) && *value >= least && *value <= most))
        return true;
    return FAIL(error, "--%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'", name,
                least, most, text);
}
