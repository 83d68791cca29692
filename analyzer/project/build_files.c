#include "project/build_files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

static const char *build_files_in(Arena *arena, Map *texts, const char *folder)
{
    static const char *const names[] = {"Makefile", "makefile",    "Makefile.in",  "CMakeLists.txt",
                                        "setup.py", "meson.build", "configure.ac", "configure.in"};
    if (!map_get(texts, folder)) {
        Text all = text_new(arena), one;
        for (size_t i = 0; i < COUNT_OF(names); i++)
            if (file_is_regular(path_join(arena, folder, names[i])) &&
                file_read(arena, path_join(arena, folder, names[i]), &one, NULL))
                text_printf(&all, "\n%s", one.chars);
        map_put(arena, texts, folder, all.chars);
    }
    return map_get(texts, folder);
}

Strings build_files_above(Arena *arena, Map *texts, const char *top, const char *source)
{
    Strings files = {0};
    for (const char *folder = source; !text_equal(folder, top) && strlen(folder) > 1;) {
        folder = path_directory(arena, folder);
        VEC_PUSH(arena, &files, build_files_in(arena, texts, folder));
    }
    return files;
}

typedef struct {
    unsigned long newest_virtual, newest_real;
    bool is_open; /* as in sm_$(ARCH), or where CMake or nvcc chooses */
} NamedArchs;

static void note_arch(NamedArchs *named, unsigned long *newest, const char *digits)
{
    if (!digits)
        return;
    unsigned long number = strtoul(digits, NULL, 10);
    named->is_open |= number == 0;
    *newest = number > *newest ? number : *newest;
}

static NamedArchs archs_named_in(const char *text)
{
    NamedArchs named = {0};
    for (const char *at = text; *at; at += *at == '#' ? strcspn(at, "\n") : 1) {
        named.is_open |= text_starts_with(at, "CUDA_ARCHITECTURES") ||
                         text_starts_with(at, "-arch=native") ||
                         text_starts_with(at, "-arch=all") || text_starts_with(at, "?= sm_");
        if (text_starts_with(at, "-arch=") || text_starts_with(at, "-arch "))
            note_arch(&named, &named.newest_virtual, text_after(at + strlen("-arch="), "sm_"));
        if (at > text && strchr("=;,[ \t\"'", at[-1])) {
            note_arch(&named, &named.newest_virtual, text_after(at, "compute_"));
            note_arch(&named, &named.newest_real, text_after(at, "sm_"));
        }
    }
    return named;
}

unsigned build_files_newest_arch(const Strings *files)
{
    for (size_t i = 0; i < files->count; i++) {
        NamedArchs named = archs_named_in(files->items[i]);
        if (named.is_open)
            return 0;
        if (named.newest_virtual || named.newest_real)
            return (unsigned)(named.newest_virtual ? named.newest_virtual : named.newest_real);
    }
    return 0;
}

/* An object's name may have a prefix. */
static bool has_word_ending(const char *text, const char *ending)
{
    for (const char *at = text; (at = strstr(at, ending)); at++)
        if (!isalnum((unsigned char)at[strlen(ending)]) && at[strlen(ending)] != '_')
            return true;
    return false;
}

static bool may_gather_sources(Arena *arena, const char *text)
{
    static const char *const signs[] = {"*.c",     "%.cu",    "glob",      "(GLOB",
                                        " GLOB ",  "GLOB_",   "wildcard",  "}.cu",
                                        "listdir", "os.walk", "aux_source"};
    Strings lines = text_split(arena, text, '\n');
    for (size_t i = 0; i < lines.count; i++)
        if (text_has_any(lines.items[i], signs, COUNT_OF(signs)) &&
            !strstr(lines.items[i], "(GLOBAL") &&
            (!strstr(lines.items[i], "*.py") || strstr(lines.items[i], "*.c")))
            return true;
    return false;
}

bool build_files_leave_out(Arena *arena, const Strings *files, const char *source)
{
    const char *name = path_basename(source);
    const char *all = text_join(arena, files, "");
    if (!text_ends_with(name, ".cu") ||
        has_word_ending(all, arena_strndup(arena, name, strlen(name) - strlen(".cu"))) ||
        may_gather_sources(arena, all) || strstr(all, "\ninclude ") || strstr(all, "-include "))
        return false;
    Strings siblings = file_glob(arena, path_directory(arena, source), "*.cu");
    for (size_t k = 0; k < files->count; k++)
        for (size_t i = 0; i < siblings.count; i++)
            if (strstr(files->items[k], path_basename(siblings.items[i])))
                return !strstr(files->items[k], ".cmake");
    return false;
}
