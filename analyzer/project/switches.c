/* A project that also builds without a GPU puts its CUDA code under an #if. No build file is run or
 * parsed: a macro counts if the source tests it, its name says no more than "with CUDA", and a
 * build file has that name too. */
#include "project/switches.h"

#include <string.h>

#include "base/text.h"
#include "project/build_files.h"

static bool ends_in_words(const Token *word, const char *ending)
{
    size_t length = strlen(ending);
    const char *tail = word->start + word->length - length;
    return word->length >= length && memcmp(tail, ending, length) == 0 &&
           (tail == word->start || tail[-1] == '_');
}

bool switches_is_one(const Token *word)
{
    static const char *const endings[] = {
        "CUDA",         "USE_GPU",      "WITH_GPU",       "HAVE_GPU",    "ENABLE_GPU",
        "CUDA_ENABLED", "CUDA_SUPPORT", "CUDA_AVAILABLE", "GPU_ENABLED", "GPU_SUPPORT"};
    static const char *const others[] = {"NO",    "DONT",    "DISABLE", "WITHOUT", "DEBUG",
                                         "CHECK", "PROFILE", "EMULATE", "OLD"};
    if (word->kind != TOKEN_WORD || *word->start == '_')
        return false;
    bool says_cuda = token_equals(word, "GPU");
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        says_cuda |= ends_in_words(word, endings[i]);
    for (size_t i = 0; says_cuda && i < COUNT_OF(others); i++)
        says_cuda = !memmem(word->start, word->length, others[i], strlen(others[i]));
    return says_cuda;
}

/* The short names are also plain words, so they count only as a flag. */
static bool mentions(Arena *arena, const char *text, const char *name)
{
    return build_file_has_word(text, strchr(name, '_') ? name : arena_printf(arena, "-D%s", name));
}

Strings switches_flags(Arena *arena, Map *texts, const char *top, const char *source,
                       const Strings *names)
{
    Strings flags = {0};
    Strings files = names->count ? build_files_above(arena, texts, top, source) : (Strings){0};
    for (size_t i = 0; i < names->count; i++) {
        bool is_mentioned = false;
        for (size_t k = 0; k < files.count; k++)
            is_mentioned |= mentions(arena, files.items[k], names->items[i]);
        if (is_mentioned)
            VEC_PUSH(arena, &flags, arena_printf(arena, "-D%s", names->items[i]));
    }
    return flags;
}
