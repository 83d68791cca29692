/* JSON read a value at a time, for a caller that knows what to expect. No tree is built: that would
 * be most of the time that an unchanged file takes.
 *
 * Each function first passes over white space. After one has failed, the place is undefined. */
#ifndef WARPLINT_RESULT_SCANNER_H
#define WARPLINT_RESULT_SCANNER_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

typedef struct {
    Arena *scratch;
    const char *at, *end; /* the text need not end in a NUL */
} Scanner;

/* Lies in the text or in the scratch arena, and has no NUL in it or after it. */
typedef struct {
    const char *chars;
    size_t length;
} Scanned;

/* The next character, which stays where it is; NUL at the end. */
char scanner_peek(Scanner *scanner);
/* Take the character, or the word, if it comes next. Otherwise they take nothing. */
bool scanner_take(Scanner *scanner, char expected);
bool scanner_take_word(Scanner *scanner, const char *word);

bool scanner_string(Scanner *scanner, Scanned *string);
/* Fails on a fraction, an exponent or more than 64 bits. */
bool scanner_integer(Scanner *scanner, int64_t *value);
/* Any finite number. */
bool scanner_number(Scanner *scanner, double *value);
/* Passes over one value of any kind. */
bool scanner_skip(Scanner *scanner);

#endif
