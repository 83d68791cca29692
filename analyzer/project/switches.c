/* A project that also builds without a GPU puts its CUDA code under an #if. No build file is run or
 * parsed: a macro counts if the source tests it, its name says no more than "with CUDA", and a
 * build file has that name too. */
#include "project/switches.h"

#include <ctype.h>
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

static bool says_with_cuda(const Token *word)
{
    static const char *const endings[] = {
        "USE_CUDA",     "WITH_CUDA",      "HAVE_CUDA",   "HAS_CUDA",
        "ENABLE_CUDA",  "BUILD_CUDA",     "USE_GPU",     "WITH_GPU",
        "HAVE_GPU",     "ENABLE_GPU",     "GOOGLE_CUDA", "CUDA_ENABLED",
        "CUDA_SUPPORT", "CUDA_AVAILABLE", "GPU_ENABLED", "GPU_SUPPORT"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (ends_in_words(word, endings[i]))
            return true;
    return token_is_any(word, "GPU CUDA");
}

static bool is_negated(const Token *word)
{
    static const char *const negations[] = {"NO", "DONT", "DISABLE", "WITHOUT"};
    for (const char *at = word->start; at < word->start + word->length; at++)
        for (size_t i = 0; (at == word->start || at[-1] == '_') && i < COUNT_OF(negations); i++)
            if (text_starts_with(at, negations[i]))
                return true;
    return false;
}

bool switches_is_one(const Token *word)
{
    return word->kind == TOKEN_WORD && *word->start != '_' &&
           (says_with_cuda(word) || ends_in_words(word, "CUDA")) && !is_negated(word);
}

static bool continues_word(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* The short names are also plain words, so they count only as a flag. */
static bool mentions(const char *text, const char *name)
{
    for (const char *at = text; (at = strstr(at, name)); at++) {
        bool is_flag = at - text >= 2 && at[-2] == '-' && at[-1] == 'D';
        if (!continues_word(at[strlen(name)]) &&
            (is_flag || (strchr(name, '_') && !continues_word(at[-1]))))
            return true;
    }
    return false;
}

/* Any other XY_CUDA must be a choice among back ends, beside XY_ROCM or XY_HIP. */
static bool switches_on(Arena *arena, const char *text, const char *name)
{
    int prefix = (int)strlen(name) - (int)strlen("CUDA");
    return mentions(text, name) &&
           (says_with_cuda(
                &(Token){.kind = TOKEN_WORD, .start = name, .length = (unsigned)strlen(name)}) ||
            mentions(text, arena_printf(arena, "%.*sROCM", prefix, name)) ||
            mentions(text, arena_printf(arena, "%.*sHIP", prefix, name)));
}

Strings switches_flags(Arena *arena, Map *texts, const char *top, const char *source,
                       const Strings *names)
{
    Strings flags = {0};
    Strings files = names->count ? build_files_above(arena, texts, top, source) : (Strings){0};
    for (size_t i = 0; i < names->count; i++) {
        bool is_mentioned = false;
        for (size_t k = 0; k < files.count; k++)
            is_mentioned |= switches_on(arena, files.items[k], names->items[i]);
        if (is_mentioned)
            VEC_PUSH(arena, &flags, arena_printf(arena, "-D%s", names->items[i]));
    }
    return flags;
}
