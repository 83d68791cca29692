#include "result/scanner.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* Far more than any record has, and far less than would overflow the stack. */
enum { DEEPEST_NESTING = 200 };

enum { HIGH_SURROGATES = 0xD800, LOW_SURROGATES = 0xDC00, SURROGATES_OF_A_KIND = 0x400 };

char scanner_peek(Scanner *scanner)
{
    for (; scanner->at < scanner->end; scanner->at++) {
        char c = *scanner->at;
        if (c > ' ' || (c != ' ' && c != '\n' && c != '\r' && c != '\t'))
            return c;
    }
    return '\0';
}

bool scanner_take(Scanner *scanner, char expected)
{
    if (scanner_peek(scanner) != expected)
        return false;
    scanner->at++;
    return true;
}

/* Without passing over white space. */
static bool take_bytes(Scanner *scanner, const char *bytes)
{
    size_t length = strlen(bytes);
    if ((size_t)(scanner->end - scanner->at) < length || memcmp(scanner->at, bytes, length) != 0)
        return false;
    scanner->at += length;
    return true;
}

bool scanner_take_word(Scanner *scanner, const char *word)
{
    return scanner_peek(scanner) == word[0] && take_bytes(scanner, word);
}

/* The four digits after "\u"; 0, which no text may hold, if they are not there. */
static uint32_t read_code_unit(Scanner *scanner)
{
    char digits[5] = {0};
    if (scanner->end - scanner->at < 4)
        return 0;
    memcpy(digits, scanner->at, 4);
    scanner->at += 4;
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? (uint32_t)strtoul(digits, NULL, 16) : 0;
}

static void append_utf8(Text *text, uint32_t code)
{
    static const unsigned char leads[] = {0, 0xC0, 0xE0, 0xF0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    text_append_char(text, (char)(leads[more] | code >> (6 * more)));
    while (more-- > 0)
        text_append_char(text, (char)(0x80 | (code >> (6 * more) & 0x3F)));
}

static bool read_code_point(Scanner *scanner, Text *text)
{
    uint32_t code = read_code_unit(scanner);
    if (code == 0 || code - LOW_SURROGATES < SURROGATES_OF_A_KIND)
        return false;
    if (code - HIGH_SURROGATES < SURROGATES_OF_A_KIND) {
        uint32_t low = take_bytes(scanner, "\\u") ? read_code_unit(scanner) : 0;
        if (low - LOW_SURROGATES >= SURROGATES_OF_A_KIND)
            return false;
        code = 0x10000 + ((code - HIGH_SURROGATES) * SURROGATES_OF_A_KIND) + (low - LOW_SURROGATES);
    }
    append_utf8(text, code);
    return true;
}

/* What follows a backslash. */
static bool read_escape(Scanner *scanner, Text *text)
{
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    if (scanner->at == scanner->end)
        return false;
    char letter = *scanner->at++;
    if (letter == 'u')
        return read_code_point(scanner, text);
    const char *known = letter ? strchr(letters, letter) : NULL;
    if (known)
        text_append_char(text, meanings[known - letters]);
    return known != NULL;
}

/* The characters that stand for themselves. */
static Scanned read_plain(Scanner *scanner)
{
    const char *start = scanner->at;
    const char *at = start;
    while (at < scanner->end && *at != '"' && *at != '\\' && (unsigned char)*at >= ' ')
        at++;
    scanner->at = at;
    return (Scanned){start, (size_t)(at - start)};
}

bool scanner_string(Scanner *scanner, Scanned *string)
{
    if (!scanner_take(scanner, '"'))
        return false;
    *string = read_plain(scanner);
    if (take_bytes(scanner, "\""))
        return true;
    Text text = text_new(scanner->scratch);
    text_append_bytes(&text, string->chars, string->length);
    while (take_bytes(scanner, "\\")) {
        if (!read_escape(scanner, &text))
            return false;
        Scanned plain = read_plain(scanner);
        text_append_bytes(&text, plain.chars, plain.length);
    }
    *string = (Scanned){text.chars, text.length};
    return take_bytes(scanner, "\"");
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_part_of_number(char c)
{
    return is_digit(c) || c == '.' || c == 'e' || c == 'E' || c == '+' || c == '-';
}

bool scanner_integer(Scanner *scanner, int64_t *value)
{
    int sign = scanner_take(scanner, '-') ? -1 : 1;
    const char *at = scanner->at;
    int64_t sum = 0;
    for (; at < scanner->end && is_digit(*at); at++)
        if (__builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, sign * (*at - '0'), &sum))
            return false;
    if (at == scanner->at || (at < scanner->end && is_part_of_number(*at)))
        return false;
    scanner->at = at;
    *value = sum;
    return true;
}

bool scanner_number(Scanner *scanner, double *value)
{
    char first = scanner_peek(scanner);
    const char *start = scanner->at;
    int64_t integer;
    if (scanner_integer(scanner, &integer)) {
        *value = (double)integer;
        return true;
    }
    if (first != '-' && !is_digit(first))
        return false;
    while (scanner->at < scanner->end && is_part_of_number(*scanner->at))
        scanner->at++;
    char *rest;
    *value = strtod(arena_strndup(scanner->scratch, start, (size_t)(scanner->at - start)), &rest);
    return *rest == '\0' && isfinite(*value);
}

static bool skip(Scanner *scanner, unsigned depth)
{
    Scanned string;
    double number;
    char first = scanner_peek(scanner);
    if (first == '"')
        return scanner_string(scanner, &string);
    if (first != '[' && first != '{')
        return scanner_take_word(scanner, "true") || scanner_take_word(scanner, "false") ||
               scanner_take_word(scanner, "null") || scanner_number(scanner, &number);
    scanner->at++;
    char last = first == '[' ? ']' : '}';
    if (scanner_take(scanner, last))
        return true;
    do {
        if (first == '{' && !(scanner_string(scanner, &string) && scanner_take(scanner, ':')))
            return false;
        if (depth == DEEPEST_NESTING || !skip(scanner, depth + 1))
            return false;
    } while (scanner_take(scanner, ','));
    return scanner_take(scanner, last);
}

bool scanner_skip(Scanner *scanner)
{
    return skip(scanner, 0);
}
