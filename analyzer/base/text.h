/* A growable string, and small operations on C strings. None of them depends on the locale. */
#ifndef WARPLINT_BASE_TEXT_H
#define WARPLINT_BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

/* `chars` always ends in a NUL, and may hold others. */
typedef struct {
    Arena *arena;
    char *chars;
    size_t length, capacity;
} Text;

Text text_new(Arena *arena);
void text_append(Text *text, const char *more);
void text_append_bytes(Text *text, const void *bytes, size_t length);
void text_append_char(Text *text, char c);
void text_printf(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_vprintf(Text *text, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* NULL equals only NULL. */
bool text_equal(const char *a, const char *b);
/* Like strcmp; NULL sorts first. */
int text_compare(const char *a, const char *b);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
bool text_has_any(const char *text, const char *const *pieces, size_t count);
/* Whether the whole text is one of the words, which spaces separate. */
bool text_is_one_of(const char *text, const char *words);
bool text_bytes_are_one_of(const char *bytes, size_t length, const char *words);
/* What follows `prefix`, or NULL if the text starts otherwise. */
const char *text_after(const char *text, const char *prefix);
const char *text_trim(Arena *arena, const char *text);
/* Keeps empty pieces. */
Strings text_split(Arena *arena, const char *text, char separator);
/* Splits at the commas outside brackets and angle brackets, and trims. No text gives no pieces. */
Strings text_split_arguments(Arena *arena, const char *text);
const char *text_join(Arena *arena, const Strings *pieces, const char *separator);
/* The whole text as a decimal integer. */
bool text_to_integer(const char *text, int64_t *value);

/* The length of the UTF-8 character at `text`; 0 if its bytes are not valid UTF-8. */
size_t text_utf8_length(const char *text);
/* Valid UTF-8: stray bytes are read as Latin-1. */
const char *text_valid_utf8(Arena *arena, const char *text);
/* Safe for a terminal and a CI's log: valid UTF-8 on one line, with control characters, and the
 * start of what a runner would take for a command, spelled as \xNN. */
const char *text_printable(Arena *arena, const char *text);
/* The number of characters in valid UTF-8. */
size_t text_width(const char *text);

/* The candidate that `word` is most likely a misspelling of, or NULL if none is close. */
const char *text_closest(const char *word, const Strings *candidates);

/* "s" unless the count is one. */
const char *text_plural(size_t count);

#endif
