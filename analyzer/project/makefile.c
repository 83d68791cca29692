/* Reads variables, conditionals, includes and rules, as GNU make's manual has them. Functions are
 * not evaluated, and what a conditional on an unknown value sets is unknown. */
#include "project/makefile.h"

#include <string.h>

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "base/source.h"

/* Variables that name each other twice over would double with each line. */
enum { MOST_EXPANDED_BYTES = 16 << 20, BYTES_OF_A_REFERENCE = 64 };
enum { DEEPEST_EXPANSION = 32, MOST_INCLUDES = 32 };

typedef enum { BRANCH_TAKEN, BRANCH_AWAITED, BRANCH_PAST, BRANCH_UNKNOWN } BranchState;

typedef struct {
    Text value; /* expanded already if it is simple */
    bool is_simple, is_overridden;
} MakeVariable;

typedef struct {
    Arena *arena;
    const char *folder;
    Map variables;
    VEC(BranchState) branches;
    const char *rule; /* that lines with a tab belong to, or NULL */
    bool in_define;
    size_t expanded_bytes;
    Strings *files; /* that were read */
    size_t includes;
    MakeCommands commands;
} Makefile;

/* The first of `stops` outside brackets, or the end of the text. */
static const char *find_outside_brackets(const char *at, const char *stops)
{
    for (int depth = 0; *at && (depth > 0 || !strchr(stops, *at)); at++)
        depth += (*at == '(' || *at == '{') - (*at == ')' || *at == '}');
    return at;
}

static const char *expand(Makefile *file, const char *text, unsigned depth);

/* `reference` is what stood between the brackets. */
static const char *value_of(Makefile *file, const char *reference, unsigned depth)
{
    const char *name = expand(file, reference, depth + 1);
    if (text_starts_with(name, "strip "))
        return text_trim(file->arena, name + strlen("strip "));
    if (text_equal(name, "shell uname") || text_equal(name, "shell uname -s"))
        return "Linux";
    if (text_is_one_of(name, "CURDIR PWD"))
        return file->folder;
    const MakeVariable *variable = map_get(&file->variables, name);
    if (!strpbrk(name, " \t:@<^*?\1"))
        return variable ? expand(file, variable->value.chars, depth + 1) : "";
    char *word = arena_printf(file->arena, "%c%s", MAKE_UNKNOWN, name);
    for (char *at = word; (at = strpbrk(at, " \t\"'"));)
        *at = MAKE_UNKNOWN;
    return word;
}

static const char *expand(Makefile *file, const char *text, unsigned depth)
{
    Text result = text_new(file->arena);
    for (const char *at = text; *at && file->expanded_bytes++ < MOST_EXPANDED_BYTES; at++) {
        bool follows_dollar = *at == '$' && at[1];
        at += follows_dollar;
        if (!follows_dollar || *at == '$') {
            text_append_char(&result, *at);
            continue;
        }
        const char *start = at, *end = at + 1;
        if (*at == '(' || *at == '{')
            at = end = find_outside_brackets(++start, ")}");
        if (!*at || depth > DEEPEST_EXPANSION)
            break;
        const char *reference = arena_strndup(file->arena, start, (size_t)(end - start));
        text_append(&result, value_of(file, reference, depth));
        file->expanded_bytes += strlen(reference) + BYTES_OF_A_REFERENCE;
    }
    return result.chars;
}

static const char *expand_between(Makefile *file, const char *start, const char *end)
{
    const char *text = arena_strndup(file->arena, start, (size_t)(end - start));
    return text_trim(file->arena, expand(file, text, 0));
}

static BranchState test_condition(Makefile *file, const char *directive, const char *operands)
{
    const char *left, *right = "";
    bool wants_equal = text_is_one_of(directive, "ifeq ifndef");
    if (text_ends_with(directive, "def")) {
        left = value_of(file, operands, 0);
    } else if (*operands == '(' && *find_outside_brackets(operands + 1, ",")) {
        const char *comma = find_outside_brackets(operands + 1, ",");
        left = expand_between(file, operands + 1, comma);
        right = expand_between(file, comma + 1, find_outside_brackets(comma + 1, ")"));
    } else {
        Strings pieces = text_split(file->arena, operands, *operands == '"' ? '"' : '\'');
        if (pieces.count < 5)
            return BRANCH_PAST;
        left = expand(file, pieces.items[1], 0);
        right = expand(file, pieces.items[3], 0);
    }
    if (strchr(left, MAKE_UNKNOWN) || strchr(right, MAKE_UNKNOWN))
        return BRANCH_UNKNOWN;
    return text_equal(left, right) == wants_equal ? BRANCH_TAKEN : BRANCH_AWAITED;
}

static BranchState present_branch(const Makefile *file)
{
    return file->branches.count > 0 ? *VEC_LAST(&file->branches) : BRANCH_TAKEN;
}

/* Takes the first word off a trimmed line. */
static const char *take_word(Arena *arena, const char **line)
{
    const char *word = arena_strndup(arena, *line, strcspn(*line, " \t("));
    *line += strlen(word);
    *line += strspn(*line, " \t");
    return word;
}

static bool read_conditional(Makefile *file, const char *line)
{
    const char *word = take_word(file->arena, &line);
    if (text_is_one_of(word, "ifeq ifneq ifdef ifndef")) {
        BranchState state = present_branch(file);
        state = state == BRANCH_TAKEN     ? test_condition(file, word, line)
                : state == BRANCH_AWAITED ? BRANCH_PAST
                                          : state;
        VEC_PUSH(file->arena, &file->branches, state);
    } else if (file->branches.count > 0 && text_equal(word, "else")) {
        BranchState *state = VEC_LAST(&file->branches);
        word = take_word(file->arena, &line);
        if (*state == BRANCH_TAKEN)
            *state = BRANCH_PAST;
        else if (*state == BRANCH_AWAITED)
            *state = word[0] ? test_condition(file, word, line) : BRANCH_TAKEN;
    } else if (file->branches.count > 0 && text_equal(word, "endif")) {
        file->branches.count--;
    } else {
        return false;
    }
    return true;
}

static void assign(Makefile *file, const char *line, const char *equals)
{
    Arena *arena = file->arena;
    const char *sign = equals, *value = text_trim(arena, equals + 1);
    while (sign > line && strchr(":+?!", sign[-1]))
        sign--;
    const char *name = expand_between(file, line, sign), *blank = strrchr(name, ' ');
    bool overrides = text_starts_with(name, "override ");
    name = blank ? blank + 1 : name; /* after `export` or `override` */
    MakeVariable *variable = map_get(&file->variables, name);
    if (variable && (*sign == '?' || (variable->is_overridden && !overrides)))
        return;
    if (variable && *sign == '+') {
        text_append(&variable->value, variable->value.length > 0 ? " " : "");
    } else {
        variable = ARENA_NEW(arena, MakeVariable);
        *variable = (MakeVariable){text_new(arena), *sign == ':', overrides};
    }
    if (*sign == '!' || present_branch(file) == BRANCH_UNKNOWN)
        value = arena_printf(arena, "$(unknown %s)", value);
    text_append(&variable->value, variable->is_simple ? expand(file, value, 0) : value);
    map_put(arena, &file->variables, name, variable);
}

static void read_file(Makefile *file, const char *path);

static void read_statement(Makefile *file, const char *line)
{
    const char *rest = line, *word = take_word(file->arena, &rest);
    const char *equals = find_outside_brackets(line, "=;"),
               *colon = find_outside_brackets(line, ":");
    bool is_certain = present_branch(file) == BRANCH_TAKEN;
    file->rule = NULL;
    if (text_is_one_of(word, "include -include sinclude")) {
        Strings names = text_split(file->arena, expand(file, rest, 0), ' ');
        for (size_t i = 0; is_certain && i < names.count; i++)
            if (makefile_may_be_included(names.items[i]) && file->includes++ < MOST_INCLUDES)
                read_file(file, path_join(file->arena, file->folder, names.items[i]));
    } else if (*equals == '=' && colon + strspn(colon, ":") >= equals) {
        assign(file, line, equals);
    } else if (is_certain && colon < equals && *equals != '=') {
        file->rule = expand_between(file, line, equals);
        if (*equals)
            VEC_PUSH(file->arena, &file->commands, (MakeCommand){file->rule, NULL, equals + 1});
    }
}

static void read_line(Makefile *file, const char *line)
{
    Arena *arena = file->arena;
    const char *statement = text_trim(arena, arena_strndup(arena, line, strcspn(line, "#")));
    const char *rest = statement, *word = take_word(arena, &rest);
    if (file->in_define || text_equal(word, "define") || text_starts_with(rest, "define ")) {
        file->in_define = !text_equal(statement, "endef");
    } else if (line[0] == '\t' && file->rule) {
        if (present_branch(file) == BRANCH_TAKEN)
            VEC_PUSH(arena, &file->commands, (MakeCommand){file->rule, NULL, statement});
    } else if (statement[0] && !read_conditional(file, statement) &&
               (present_branch(file) == BRANCH_TAKEN || present_branch(file) == BRANCH_UNKNOWN)) {
        read_statement(file, statement);
    }
}

static void read_file(Makefile *file, const char *path)
{
    Text text;
    if (!file_is_regular(path) || !source_read(file->arena, path, &text, NULL))
        return;
    if (file->files)
        VEC_PUSH(file->arena, file->files, path_normalise(file->arena, path));
    Strings lines = source_lines(file->arena, &text);
    for (size_t i = 0; i < lines.count && file->expanded_bytes < MOST_EXPANDED_BYTES; i++) {
        Text line = text_new(file->arena);
        text_append(&line, lines.items[i]);
        while (text_ends_with(lines.items[i], "\\") && i + 1 < lines.count) {
            line.chars[line.length - 1] = ' ';
            text_append(&line, lines.items[++i]);
        }
        read_line(file, line.chars);
    }
}

bool makefile_may_be_included(const char *path)
{
    const char *name = path_basename(path);
    size_t stem = strcspn(name, ".");
    return text_is_one_of(path_extension(name), ".mk .mak") ||
           text_bytes_are_one_of(name, stem, MAKEFILE_NAMES) ||
           (text_bytes_are_one_of(name, stem, "make Make") &&
            !text_is_one_of(path_extension(name), ".sh .py .bat .c .h .cpp .cu"));
}

MakeCommands makefile_commands(Arena *arena, const char *path, Strings *files)
{
    Makefile file = {.arena = arena, .folder = path_directory(arena, path), .files = files};
    read_file(&file, path);
    /* A recipe sees the variables as they are at the end of the file. */
    for (size_t i = 0; i < file.commands.count; i++)
        file.commands.items[i].command = expand(&file, file.commands.items[i].as_written, 0);
    return file.expanded_bytes < MOST_EXPANDED_BYTES ? file.commands : (MakeCommands){0};
}
