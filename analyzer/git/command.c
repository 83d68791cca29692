#include "git/command.h"

#include <stdlib.h>
#include <string.h>

#include "base/path.h"

Command git_command(Arena *arena, const char *root, const char *const *arguments)
{
    /* Without optional locks, asking for the status does not rewrite the index. */
    static const char *const common[] = {
        "git", "--no-pager", "--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor="};
    Command command = {.directory = root};
    for (size_t i = 0; i < COUNT_OF(common); i++)
        VEC_PUSH(arena, &command.arguments, common[i]);
    for (; *arguments; arguments++)
        VEC_PUSH(arena, &command.arguments, *arguments);
    return command;
}

bool git_run(Arena *arena, const Command *command, Text *output, Error *error)
{
    Process process;
    if (!process_run(arena, command, &process, error))
        return false;
    *output = process.output;
    if (process.exit_code == 0)
        return true;
    const char *message = process.errors.chars;
    return FAIL(error, "git: %.*s", (int)strcspn(message, "\n"), *message ? message : "it failed");
}

Strings git_records(Arena *arena, const Text *output, char terminator)
{
    Strings records = {0};
    const char *end = output->chars + output->length;
    for (const char *next = output->chars; next < end;) {
        const char *stop = memchr(next, terminator, (size_t)(end - next));
        size_t length = (size_t)((stop ? stop : end) - next);
        VEC_PUSH(arena, &records, arena_strndup(arena, next, length));
        next += length + 1;
    }
    return records;
}

bool git_list(Arena *arena, const char *root, const char *const *arguments, char terminator,
              Strings *records, Error *error)
{
    Command command = git_command(arena, root, arguments);
    Text output;
    if (!git_run(arena, &command, &output, error))
        return false;
    *records = git_records(arena, &output, terminator);
    return true;
}

/* Each answer is "SIZE\nCONTENT\n", or "NAME missing\n". */
static bool read_answer(Arena *arena, char **next, const char *end, Text *content)
{
    char *newline = memchr(*next, '\n', (size_t)(end - *next));
    if (!newline)
        return false;
    char *digits_end = NULL;
    size_t size = strtoull(*next, &digits_end, 10);
    *next = newline + 1;
    if (digits_end != newline)
        return true;
    if (size >= (size_t)(end - *next))
        return false;
    *content = (Text){arena, *next, size, size + 1};
    content->chars[size] = '\0';
    *next += size + 1;
    return true;
}

Text *git_read_objects(Arena *arena, const char *root, const Strings *objects, Error *error)
{
    Text *contents = ARENA_ARRAY(arena, Text, objects->count);
    if (objects->count == 0)
        return contents;
    Text request = text_new(arena);
    for (size_t i = 0; i < objects->count; i++) /* a name of two lines cannot be asked for */
        text_printf(&request, "%s\n", strchr(objects->items[i], '\n') ? ":0:" : objects->items[i]);
    Command command = git_command(arena, root, GIT_ARGUMENTS("cat-file", "--batch=%(objectsize)"));
    command.input = request.chars;
    Text output;
    if (!git_run(arena, &command, &output, error))
        return NULL;
    char *next = output.chars;
    for (size_t i = 0; i < objects->count; i++) {
        if (!read_answer(arena, &next, output.chars + output.length, &contents[i])) {
            error_set(error, "git: the content of %s is cut short", objects->items[i]);
            return NULL;
        }
    }
    return contents;
}

bool git_is_source(const char *path)
{
    static const char *const extensions[] = {".cu",  ".cuh", ".c",   ".cc",  ".cpp", ".cxx",
                                             ".h",   ".hh",  ".hpp", ".hxx", ".inc", ".inl",
                                             ".ipp", ".tcc", ".tpp", ".def"};
    const char *extension = path_extension(path);
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (text_equal(extension, extensions[i]))
            return true;
    return false;
}
