#include "project/make_flags.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "project/makefile.h"
#include "project/words.h"

/* Those of nvcc alone. Its variable may be set in a file that configuring would write. */
static const MakeCommands *commands_in(Arena *arena, Map *makefiles, const char *folder)
{
    MakeCommands *commands = map_get(makefiles, folder);
    if (commands)
        return commands;
    map_put(arena, makefiles, folder, commands = ARENA_NEW(arena, MakeCommands));
    MakeCommands all = {0};
    Strings names = text_split(arena, MAKEFILE_NAMES, ' ');
    for (size_t i = 0; i < names.count && all.count == 0; i++)
        all = makefile_commands(arena, path_join(arena, folder, names.items[i]));
    for (size_t i = 0; i < all.count; i++)
        if ((strstr(all.items[i].command, "nvcc") || strstr(all.items[i].as_written, "NVCC")) &&
            !text_starts_with(all.items[i].command + strspn(all.items[i].command, "@"), "echo "))
            VEC_PUSH(arena, commands, all.items[i]);
    return commands;
}

/* `name` is relative to the Makefile. A rule that has only the base name finds it by VPATH. */
static bool names_file(Arena *arena, const MakeCommand *command, const char *name)
{
    Strings words =
        words_split(arena, arena_printf(arena, "%s %s", command->rule, command->command));
    for (size_t i = 0; i < words.count; i++) {
        const char *colon = strrchr(words.items[i], ':');
        const char *word = path_normalise(arena, colon ? colon + 1 : words.items[i]);
        if (text_equal(word, name) || text_equal(word, path_basename(name)))
            return true;
    }
    return false;
}

static const MakeCommand *command_for(Arena *arena, const MakeCommands *commands, const char *name)
{
    static const char *const patterns[] = {"%.cu", "*.cu", ".cu.o"};
    for (size_t i = 0; i < commands->count; i++)
        if (names_file(arena, &commands->items[i], name))
            return &commands->items[i];
    for (size_t i = 0; i < commands->count; i++)
        if (text_has_any(commands->items[i].rule, patterns, COUNT_OF(patterns)))
            return &commands->items[i];
    return NULL;
}

/* A macro without a value waits for one from make's command line, and the target decides
 * __CUDA_ARCH__. */
static bool is_settled_macro(const char *macro)
{
    return macro[0] && macro[0] != '-' && !text_ends_with(macro, "=") && !strpbrk(macro, "\1$`") &&
           !text_starts_with(macro, "__CUDA_ARCH__");
}

/* Its architectures and folders are those of its author's machine, and -G is for debugging. */
static Strings lasting_flags(Arena *arena, const char *command)
{
    Strings words = words_split(arena, command), flags = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i], *next = i + 1 < words.count ? words.items[i + 1] : "";
        const char *name = word + strspn(word, "-");
        if (text_is_one_of(word, "-D -U -fmad --fmad -maxrregcount --maxrregcount"))
            word = arena_printf(arena, word[2] ? "%s=%s" : "%s%s", word, next);
        if (name == word || !is_settled_macro(word + 2))
            continue;
        if (word[1] == 'D' || word[1] == 'U' || text_starts_with(name, "fmad") ||
            text_starts_with(name, "maxrregcount") || text_equal(name, "use_fast_math"))
            VEC_PUSH(arena, &flags, word);
    }
    return flags;
}

Strings make_flags(Arena *arena, Map *makefiles, const char *top, const char *source)
{
    for (const char *folder = source; !text_equal(folder, top) && strlen(folder) > 1;) {
        folder = path_directory(arena, folder);
        const MakeCommand *command =
            command_for(arena, commands_in(arena, makefiles, folder), path_inside(folder, source));
        if (command)
            return lasting_flags(arena, command->command);
    }
    return (Strings){0};
}
