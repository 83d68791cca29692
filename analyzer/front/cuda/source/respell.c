/* Which tokens must be spelled otherwise for clang? Five kinds, all also found inside macros,
 * where a fix-up that starts from clang's error could not reach them:
 *
 * - Launch brackets with blanks in them, `k << <a, b >> >()`, as editors that format C++ leave
 * them.
 * - PTX registers with one percent sign, `%laneid`, in an asm statement that has operands.
 * - Operands of an asm statement with no comma between them.
 * - The constraint "C", of an operand that is text. It becomes "X", which only clang has.
 * - A macro that stands for a `#pragma`, which works as nvcc parses its preprocessor's output.
 */
#include "front/cuda/source/respell.h"

#include <ctype.h>
#include <string.h>

#include "base/lexer.h"

enum { CHEVRONS = 3 };

typedef struct {
    Text to;
    const char *copied; /* `to` holds everything before this */
} Respelling;

static void copy_up_to(Respelling *respelling, const char *end)
{
    text_append_bytes(&respelling->to, respelling->copied, (size_t)(end - respelling->copied));
    respelling->copied = end;
}

static bool finish(Respelling *respelling, Text *text)
{
    if (respelling->copied == text->chars)
        return false;
    copy_up_to(respelling, text->chars + text->length);
    *text = respelling->to;
    return true;
}

/* The end of three such characters on one line, with any blanks between them; else NULL. */
static const char *end_of_chevrons(const char *at, char chevron)
{
    for (int i = 0; i < CHEVRONS; i++) {
        at += strspn(at, " \t");
        if (*at++ != chevron)
            return NULL;
    }
    return at;
}

static void close_up(Respelling *respelling, const char *start, const char *end)
{
    if (end - start == CHEVRONS)
        return;
    copy_up_to(respelling, start);
    for (ptrdiff_t i = 0; i < end - start; i++)
        text_append_char(&respelling->to, i < CHEVRONS ? *start : ' ');
    respelling->copied = end;
}

static int depth_change(const Token *token)
{
    return token_is_any(token, "( [ {") - token_is_any(token, ") ] }");
}

/* `lexer` stands after the first of the opening chevrons. The closing ones are the last three
 * before the arguments, since a template's brackets may come just before them. */
static void respell_launch(Respelling *respelling, Lexer lexer, const char *opening)
{
    const char *opened = end_of_chevrons(opening, '<');
    int depth = 0;
    for (Token token; opened && lexer_next(&lexer, &token);) {
        depth += depth_change(&token);
        if (depth < 0 || token_equals(&token, ";"))
            return;
        const char *closed = depth == 0 ? end_of_chevrons(token.start, '>') : NULL;
        if (closed && closed[strspn(closed, " \t")] != '>') {
            close_up(respelling, opening, opened);
            close_up(respelling, token.start, closed);
            return;
        }
    }
}

static void double_register_signs(Respelling *respelling, const Token *string)
{
    for (const char *at = string->start; at + 1 < string->start + string->length; at++) {
        if (*at != '%')
            continue;
        at++;
        if (*at == '_' || ((*at | ' ') >= 'a' && (*at | ' ') <= 'z')) {
            copy_up_to(respelling, at);
            text_append_char(&respelling->to, '%');
        }
    }
}

/* `lexer` stands after the first colon. */
static void respell_operands(Respelling *respelling, Lexer lexer)
{
    int depth = 0;
    bool after_operand = false;
    for (Token token; depth >= 0 && lexer_next(&lexer, &token) && !token_equals(&token, ";");) {
        if (after_operand && *token.start == '"') {
            copy_up_to(respelling, token.start);
            text_append_char(&respelling->to, ',');
        }
        if (depth == 0 && token_equals(&token, "\"C\"")) {
            copy_up_to(respelling, token.start);
            text_append(&respelling->to, "\"X\"");
            respelling->copied += token.length;
        }
        depth += depth_change(&token);
        after_operand = depth == 0 && token_equals(&token, ")");
    }
}

/* `lexer` stands after the keyword. The text of a statement without operands is taken as it is. */
static void respell_asm(Respelling *respelling, Lexer lexer)
{
    Lexer ahead = lexer;
    Token colon;
    do {
        if (!lexer_next(&ahead, &colon) || token_equals(&colon, ";"))
            return;
    } while (!token_equals(&colon, ":"));
    for (Token token; lexer_next(&lexer, &token) && token.start < colon.start;)
        if (*token.start == '"')
            double_register_signs(respelling, &token);
    respell_operands(respelling, ahead);
}

/* `lexer` stands after a `#` that is inside a directive. */
static void respell_pragma(Respelling *respelling, Lexer lexer, const char *hash)
{
    Token token;
    if (!lexer_next_in_directive(&lexer, &token) || !token_equals(&token, "pragma") ||
        !lexer_next_in_directive(&lexer, &token) || token.kind != TOKEN_WORD)
        return;
    const char *start = token.start, *end = start + token.length;
    while (lexer_next_in_directive(&lexer, &token))
        end = token.start + token.length;
    copy_up_to(respelling, hash);
    text_printf(&respelling->to, "__WARPLINT_PRAGMA(%.*s)", (int)(end - start), start);
    respelling->copied = end;
}

bool respell_for_clang(Text *text)
{
    static const char *const signs[] = {"asm",       "< <",         "> >",          " #pragma",
                                        "\t#pragma", "\\\n#pragma", "\\\r\n#pragma"};
    if (!text_has_any(text->chars, signs, COUNT_OF(signs)))
        return false;
    Respelling respelling = {text_new(text->arena), text->chars};
    Lexer lexer = lexer_new(text);
    bool after_operator = false;
    for (Token token; lexer_next(&lexer, &token);
         after_operator = token_equals(&token, "operator")) {
        if (token.start < respelling.copied)
            continue;
        if (token_equals(&token, "<") && !after_operator)
            respell_launch(&respelling, lexer, token.start);
        else if (token_is_any(&token, "asm __asm __asm__"))
            respell_asm(&respelling, lexer);
        else if (token.in_directive && !token.opens_directive && token_equals(&token, "#"))
            respell_pragma(&respelling, lexer, token.start);
    }
    return finish(&respelling, text);
}

bool respell_line_directives(Text *text, const char *folder)
{
    if (!strstr(text->chars, "#line") && !strstr(text->chars, "# line") &&
        !strstr(text->chars, "# 1 \""))
        return false;
    Respelling respelling = {text_new(text->arena), text->chars};
    Lexer lexer = lexer_new(text);
    for (Token token; lexer_next(&lexer, &token);) {
        if (!token.opens_directive || !lexer_next_in_directive(&lexer, &token) ||
            (token_equals(&token, "line") && !lexer_next_in_directive(&lexer, &token)) ||
            !isdigit((unsigned char)*token.start) || !lexer_next_in_directive(&lexer, &token) ||
            token.start[0] != '"' || strchr("/<\"", token.start[1]))
            continue;
        copy_up_to(&respelling, token.start + 1);
        for (const char *at = folder; *at; at++) {
            if (strchr("\"\\\n", *at))
                text_append_char(&respelling.to, '\\');
            text_append_char(&respelling.to, *at == '\n' ? 'n' : *at);
        }
        text_append_char(&respelling.to, '/');
    }
    return finish(&respelling, text);
}

bool respell_for_host_compiler(Text *text)
{
    char *first = strstr(text->chars, "__CUDACC__");
    for (char *at = first; at; at = strstr(at, "__CUDACC__"))
        memcpy(at, "__NOT_CU", sizeof "__NOT_CU" - 1);
    return first != NULL;
}
