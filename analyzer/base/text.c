#include "base/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 64, LONGEST_SUGGESTION = 64 };

Text text_new(Arena *arena)
{
    return (Text){arena, arena_alloc(arena, FIRST_CAPACITY, 1), 0, FIRST_CAPACITY};
}

static void reserve(Text *text, size_t more)
{
    size_t needed = text->length + more + 1;
    if (needed <= text->capacity)
        return;
    text->capacity = needed > 2 * text->capacity ? needed : 2 * text->capacity;
    text->chars = memcpy(arena_alloc(text->arena, text->capacity, 1), text->chars, text->length);
}

void text_append_bytes(Text *text, const void *bytes, size_t length)
{
    reserve(text, length);
    if (length > 0)
        memcpy(text->chars + text->length, bytes, length);
    text->length += length;
    text->chars[text->length] = '\0';
}

void text_append(Text *text, const char *more)
{
    text_append_bytes(text, more, strlen(more));
}

void text_append_char(Text *text, char c)
{
    text_append_bytes(text, &c, 1);
}

void text_vprintf(Text *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    size_t room = text->capacity - text->length;
    int printed = vsnprintf(text->chars + text->length, room, format, arguments);
    size_t length = printed > 0 ? (size_t)printed : 0;
    if (length >= room) {
        reserve(text, length);
        vsnprintf(text->chars + text->length, length + 1, format, again);
    }
    text->length += length;
    va_end(again);
}

void text_printf(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

int text_compare(const char *a, const char *b)
{
    if (a && b)
        return strcmp(a, b);
    return COMPARE(a != NULL, b != NULL);
}

bool text_equal(const char *a, const char *b)
{
    return text_compare(a, b) == 0;
}

bool text_bytes_are_one_of(const char *bytes, size_t length, const char *words)
{
    for (const char *at = words; *at; at += *at == ' ') {
        const char *word = at;
        while (*at && *at != ' ')
            at++;
        if ((size_t)(at - word) == length && memcmp(word, bytes, length) == 0)
            return true;
    }
    return false;
}

bool text_is_one_of(const char *text, const char *words)
{
    return text_bytes_are_one_of(text, strlen(text), words);
}

const char *text_after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return text_after(text, prefix) != NULL;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    size_t tail = strlen(suffix);
    return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

bool text_has_any(const char *text, const char *const *pieces, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strstr(text, pieces[i]))
            return true;
    return false;
}

const char *text_trim(Arena *arena, const char *text)
{
    static const char blanks[] = " \t\r\n\f\v";
    text += strspn(text, blanks);
    size_t length = strlen(text);
    while (length > 0 && strchr(blanks, text[length - 1]))
        length--;
    return arena_strndup(arena, text, length);
}

Strings text_split(Arena *arena, const char *text, char separator)
{
    Strings pieces = {0};
    for (const char *end; (end = strchr(text, separator)); text = end + 1)
        VEC_PUSH(arena, &pieces, arena_strndup(arena, text, (size_t)(end - text)));
    VEC_PUSH(arena, &pieces, arena_strdup(arena, text));
    return pieces;
}

const char *text_join(Arena *arena, const Strings *pieces, const char *separator)
{
    Text text = text_new(arena);
    for (size_t i = 0; i < pieces->count; i++)
        text_printf(&text, "%s%s", i > 0 ? separator : "", pieces->items[i]);
    return text.chars;
}

bool text_to_integer(const char *text, int64_t *value)
{
    char *end;
    errno = 0;
    long long parsed = strtoll(text, &end, 10);
    if (errno != 0 || end == text || *end != '\0')
        return false;
    *value = parsed;
    return true;
}

size_t text_utf8_length(const char *text)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4)
        return 0;
    size_t length = 2U + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    uint32_t code = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code >= smallest[length] && code <= 0x10FFFF && !surrogate ? length : 0;
}

const char *text_valid_utf8(Arena *arena, const char *text)
{
    const char *at = text;
    for (size_t length; *at && (length = text_utf8_length(at)) > 0;)
        at += length;
    if (!*at)
        return text;

    Text valid = text_new(arena);
    for (at = text; *at;) {
        size_t length = text_utf8_length(at);
        if (length > 0) {
            text_append_bytes(&valid, at, length);
            at += length;
        } else {
            unsigned byte = (unsigned char)*at++;
            text_append_char(&valid, (char)(0xC0 | byte >> 6));
            text_append_char(&valid, (char)(0x80 | (byte & 0x3F)));
        }
    }
    return valid.chars;
}

/* What follows the spaces, Unicode's among them, at the start of valid UTF-8. */
static const char *after_spaces(const char *text)
{
    static const char spaces[] = " \u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007"
                                 "\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000";
    while (*text && memmem(spaces, sizeof spaces - 1, text, text_utf8_length(text)))
        text += text_utf8_length(text);
    return text;
}

/* A CI runner obeys a line of its log that starts with "::", or has "##[" or "##vso[" anywhere. */
static bool starts_command(const char *at, const char *line_start)
{
    return (at == line_start && text_starts_with(at, "::")) ||
           (*at == '#' && (text_starts_with(at, "##[") || text_starts_with(at, "##vso[")));
}

const char *text_printable(Arena *arena, const char *text)
{
    Text safe = text_new(arena);
    text = text_valid_utf8(arena, text);
    const char *start = after_spaces(text);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (at[0] == 0xC2 && at[1] < 0xA0) /* the C1 controls, which some terminals obey */
            text_printf(&safe, "\\x%02x", *++at);
        else if (*at < ' ' || *at == 0x7F || starts_command((const char *)at, start))
            text_printf(&safe, "\\x%02x", *at);
        else
            text_append_char(&safe, (char)*at);
    }
    return safe.chars;
}

size_t text_width(const char *text)
{
    size_t width = 0;
    for (; *text; text++)
        width += ((unsigned char)*text & 0xC0) != 0x80;
    return width;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Levenshtein distance; `b` has at most LONGEST_SUGGESTION characters. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t row[LONGEST_SUGGESTION + 1] = {0};
    size_t columns = strlen(b);
    for (size_t j = 0; j <= columns; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= columns; j++) {
            size_t best = smaller(smaller(row[j], row[j - 1]) + 1, diagonal + (*a != b[j - 1]));
            diagonal = row[j];
            row[j] = best;
        }
    }
    return row[columns];
}

const char *text_closest(const char *word, const Strings *candidates)
{
    const char *closest = NULL;
    size_t to_beat = (strlen(word) / 3) + 2;
    for (size_t i = 0; i < candidates->count; i++) {
        const char *candidate = candidates->items[i];
        if (strlen(candidate) > LONGEST_SUGGESTION)
            continue;
        size_t distance = edit_distance(word, candidate);
        if (distance < to_beat) {
            to_beat = distance;
            closest = candidate;
        }
    }
    return closest;
}

const char *text_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

Strings text_split_arguments(Arena *arena, const char *text)
{
    Strings pieces = {0};
    int depth = 0;
    for (const char *start = text, *at = text; *text; at++) {
        if (*at == '\0' || (*at == ',' && depth <= 0)) {
            VEC_PUSH(arena, &pieces,
                     text_trim(arena, arena_strndup(arena, start, (size_t)(at - start))));
            start = at + 1;
        }
        if (*at == '\0')
            break;
        if (at[0] == '<' && at[1] == '<')
            at++;
        else
            depth += (strchr("([{<", *at) != NULL) - (depth > 0 && strchr(")]}>", *at));
    }
    return pieces;
}
