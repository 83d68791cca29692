#include "base/source.h"

#include <iconv.h>
#include <string.h>

#include "base/file.h"

/* NULL if the bytes are not UTF-16. Without a mark, source starts with two ASCII characters. */
static const char *utf16_encoding(const Text *text)
{
    const unsigned char *bytes = (const unsigned char *)text->chars;
    if (text->length < 2 || text->length % 2 != 0)
        return NULL;
    bool has_two = text->length >= 4;
    if ((bytes[0] == 0xFF && bytes[1] == 0xFE) ||
        (has_two && bytes[0] && !bytes[1] && bytes[2] && !bytes[3]))
        return "UTF-16LE";
    if ((bytes[0] == 0xFE && bytes[1] == 0xFF) ||
        (has_two && !bytes[0] && bytes[1] && !bytes[2] && bytes[3]))
        return "UTF-16BE";
    return NULL;
}

bool source_is_utf16(const Text *bytes)
{
    return utf16_encoding(bytes) != NULL;
}

static bool convert_to_utf8(Arena *arena, const char *encoding, Text *text)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return false;
    size_t capacity = (2 * text->length) + 1;
    char *converted = arena_alloc(arena, capacity, 1);
    char *from = text->chars;
    char *to = converted;
    size_t from_left = text->length;
    size_t to_left = capacity - 1;
    bool ok = iconv(converter, &from, &from_left, &to, &to_left) != (size_t)-1;
    iconv_close(converter);
    *text = (Text){arena, converted, (size_t)(to - converted), capacity};
    return ok;
}

bool source_decode(Arena *arena, Text *text)
{
    static const char mark[] = "\xEF\xBB\xBF";
    const char *encoding = utf16_encoding(text);
    if (encoding && !convert_to_utf8(arena, encoding, text))
        return false;
    if (text_starts_with(text->chars, mark)) {
        text->chars += strlen(mark);
        text->length -= strlen(mark);
        text->capacity -= strlen(mark);
    }
    return true;
}

bool source_read(Arena *arena, const char *path, Text *text, Error *error)
{
    return file_read(arena, path, text, error) &&
           (source_decode(arena, text) ||
            FAIL(error, "%s: starts like UTF-16 text but is not valid as such", path));
}

Strings source_lines(Arena *arena, const Text *text)
{
    Strings lines = {0};
    const char *end = text->chars + text->length;
    for (const char *start = text->chars; start < end;) {
        const char *stop = start;
        while (stop < end && *stop != '\n' && *stop != '\r')
            stop++;
        VEC_PUSH(arena, &lines, arena_strndup(arena, start, (size_t)(stop - start)));
        start = stop + (stop < end && stop[0] == '\r' && stop[1] == '\n' ? 2 : 1);
    }
    return lines;
}
