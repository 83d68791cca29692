#include "project/make_flags.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "project/makefile.h"
#include "project/words.h"

/* nvcc's variable may be set in a file that configuring would write. */
static bool compiles_with_nvcc(const MakeCommand *made)
{
    static const char *const sources[] = {".cu", "\1<", "\1^", "\1*", "\1?", "\1@:"};
    const char *command = made->command;
    return (strstr(command, "nvcc ") || strstr(made->as_written, "NVCC")) &&
           !text_starts_with(command + strspn(command, "@"), "echo ") &&
           text_has_any(command, sources, COUNT_OF(sources));
}

static const MakeCommands *commands_in(Arena *arena, Map *makefiles, const char *folder,
                                       Strings *files)
{
    MakeCommands *commands = map_get(makefiles, folder);
    if (commands)
        return commands;
    map_put(arena, makefiles, folder, commands = ARENA_NEW(arena, MakeCommands));
    MakeCommands all = {0};
    Strings names = text_split(arena, MAKEFILE_NAMES, ' ');
    for (size_t i = 0; i < names.count && all.count == 0; i++)
        all = makefile_commands(arena, path_join(arena, folder, names.items[i]), files);
    for (size_t i = 0; i < all.count; i++)
        if (compiles_with_nvcc(&all.items[i]))
            VEC_PUSH(arena, commands, all.items[i]);
    return commands;
}

typedef enum { FIT_NONE, FIT_PATTERN, FIT_BASE_NAME, FIT_PATH } RuleFit;

/* `name` is relative to the Makefile. A rule that has only the base name finds it by VPATH. */
static RuleFit fit_of(Arena *arena, const MakeCommand *command, const char *name)
{
    static const char *const patterns[] = {"%.cu", "*.cu", ".cu.o"};
    Strings words =
        words_split(arena, arena_printf(arena, "%s %s", command->rule, command->command));
    RuleFit fit =
        text_has_any(command->rule, patterns, COUNT_OF(patterns)) ? FIT_PATTERN : FIT_NONE;
    for (size_t i = 0; i < words.count; i++) {
        const char *colon = strrchr(words.items[i], ':');
        const char *word = path_normalise(arena, colon ? colon + 1 : words.items[i]);
        if (text_is_one_of(word, "-M -MM -E"))
            return FIT_NONE;
        if (text_equal(word, name))
            fit = FIT_PATH;
        else if (fit != FIT_PATH && text_equal(word, path_basename(name)))
            fit = FIT_BASE_NAME;
    }
    return fit;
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
    bool is_past_nvcc = !strstr(command, "nvcc");
    for (size_t i = 0; i < words.count; i++) {
        is_past_nvcc |= strstr(words.items[i], "nvcc") != NULL;
        if (is_past_nvcc && text_is_one_of(words.items[i], "&& || ; |"))
            break;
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

/* A flag that both have with different values keeps the first. */
static Strings in_both(Arena *arena, const Strings *first, const Strings *second)
{
    Strings both = {0};
    for (size_t i = 0; i < first->count; i++) {
        const char *flag = first->items[i];
        bool is_shared = false;
        for (size_t k = 0; k < second->count; k++)
            is_shared |= strncmp(flag, second->items[k], strcspn(flag, "=") + 1) == 0;
        if (is_shared)
            VEC_PUSH(arena, &both, flag);
    }
    return both;
}

/* Several rules may build a file in different ways, and only what they agree on is known. */
Strings make_flags(Arena *arena, Map *makefiles, const char *top, const char *source,
                   Strings *files)
{
    Strings flags = {0};
    RuleFit best = FIT_NONE;
    for (const char *folder = source;
         best == FIT_NONE && !text_equal(folder, top) && strlen(folder) > 1;) {
        folder = path_directory(arena, folder);
        const MakeCommands *commands = commands_in(arena, makefiles, folder, files);
        for (size_t i = 0; i < commands->count; i++) {
            RuleFit fit = fit_of(arena, &commands->items[i], path_inside(folder, source));
            if (fit == FIT_NONE || fit < best)
                continue;
            Strings own = lasting_flags(arena, commands->items[i].command);
            flags = fit > best ? own : in_both(arena, &flags, &own);
            best = fit;
        }
    }
    return flags;
}
