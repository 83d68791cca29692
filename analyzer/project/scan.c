#include "project/scan.h"

#include <string.h>

#include "base/source.h"

#define BLANKS " \t"

/* Whether the word occurs outside a line comment, and is followed by a body and not a semicolon. */
static bool has_definition(const char *text, const char *word)
{
    for (const char *at = strstr(text, word); at; at = strstr(at + 1, word)) {
        const char *line = at;
        while (line > text && line[-1] != '\n' && at - line < 200)
            line--;
        line += strspn(line, BLANKS);
        if (line[0] == '*' || line[0] == '#' || text_starts_with(line, "//"))
            continue;
        at += strcspn(at, ";{");
        if (*at != ';')
            return *at == '{';
    }
    return false;
}

static Strings find_includes(Arena *arena, const char *text)
{
    Strings names = {0};
    for (const char *mark = strchr(text, '#'); mark; mark = strchr(mark + 1, '#')) {
        const char *before = mark;
        while (before > text && strchr(BLANKS, before[-1]))
            before--;
        const char *name = text_after(mark + 1 + strspn(mark + 1, BLANKS), "include");
        if (!name || (before > text && before[-1] != '\n' && before[-1] != '\r'))
            continue;
        name += strspn(name, BLANKS);
        if (*name != '"' && *name != '<')
            continue;
        size_t length = strcspn(++name, "\">\r\n");
        if (length > 0)
            VEC_PUSH(arena, &names, arena_strndup(arena, name, length));
    }
    return names;
}

const Scan *scan_file(Arena *arena, Map *cache, const char *path)
{
    Scan *scan = map_get(cache, path);
    if (scan)
        return scan;
    scan = ARENA_NEW(arena, Scan);
    map_put(arena, cache, path, scan);
    Arena *scratch = arena_new();
    Text text;
    if (source_read(scratch, path, &text, NULL)) {
        scan->includes = find_includes(arena, text.chars);
        scan->defines_kernel = has_definition(text.chars, "__global__");
        scan->defines_main = has_definition(text.chars, " main(");
    }
    arena_free(scratch);
    return scan;
}

void scan_list_under(Arena *arena, Map *map, const char *name, const char *path)
{
    Strings *paths = map_get(map, name);
    if (!paths) {
        paths = ARENA_NEW(arena, Strings);
        map_put(arena, map, name, paths);
    }
    VEC_PUSH(arena, paths, path);
}
