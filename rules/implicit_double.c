#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "rules/rule.h"
#include "rules/support/price.h"

enum { MOST_REMARKS = 3 };

/* A line on which float arithmetic turns double, and the token to blame. */
typedef struct {
    const LineWork *work;
    const Token *culprit;
} Promotion;

typedef VEC(Promotion) Promotions;

static bool is_double_function(const Token *token)
{
    static const char *const names[] = {"pow",  "sqrt",  "rsqrt", "cbrt", "exp",  "exp2",  "log",
                                        "log2", "log10", "sin",   "cos",  "tan",  "atan2", "tanh",
                                        "erf",  "fmod",  "fmin",  "fmax", "hypot"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (token_is(token, names[i]))
            return token_is(token + 1, "(") && !token_is(token - 1, ":") &&
                   !token_is(token - 1, ".");
    return false;
}

/* M_PI and its kin, or a macro that this file defines as a double literal. */
static bool is_double_macro(const Subject *subject, const Token *token)
{
    static const char *const names[] = {"M_PI",    "M_PI_2",    "M_PI_4",    "M_1_PI",  "M_2_PI",
                                        "M_E",     "M_LN2",     "M_LN10",    "M_LOG2E", "M_LOG10E",
                                        "M_SQRT2", "M_SQRT1_2", "M_2_SQRTPI"};
    if (token->kind != TOKEN_WORD)
        return false;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (token_is(token, names[i]))
            return true;
    for (const Token *at = listings_get(subject->listings, token->at.file)->code.items; at < token;
         at++)
        if (token_is(at, "define") && token_is(at + 1, token->text) && at + 2 < token)
            return token_is_double(at + 2) && at[3].at.line != at->at.line;
    return false;
}

static bool is_cast_to_float(const Token *token)
{
    return token[-1].kind != TOKEN_END && token_is(token - 2, "float") &&
           (token_is(token - 1, ")") || (token_is(token - 1, "(") && token_is(token + 1, ")")));
}

static bool fits_a_float(const Token *literal)
{
    double value = fabs(strtod(literal->text, NULL));
    return value == 0 || (value >= FLT_MIN && value <= FLT_MAX);
}

static void replace(const Subject *subject, Edits *edits, const Token *token, const char *format)
{
    VEC_PUSH(subject->arena, edits,
             (Edit){token->at, (uint32_t)strlen(token->text),
                    arena_printf(subject->arena, format, token->text)});
}

/* Adds the edits that keep the line in float, and returns the first token that needs one. A call
 * is blamed only where no constant is, since its float overload is then chosen by itself. */
static const Token *blame(const Subject *subject, TokenRange line, Edits *edits)
{
    const Token *first = NULL;
    for (const Token *token = line.first; token != line.end; token++) {
        bool literal = token_is_double(token) && fits_a_float(token);
        if ((!literal && !is_double_macro(subject, token)) || is_cast_to_float(token))
            continue;
        replace(subject, edits, token, literal ? "%sf" : "(float)%s");
        first = first ? first : token;
    }
    for (const Token *token = line.first; token != line.end && !first; token++) {
        if (is_double_function(token)) {
            replace(subject, edits, token, "%sf");
            first = token;
        }
    }
    return first;
}

static int busier_first(const void *a, const void *b)
{
    return COMPARE(((const Promotion *)b)->work->flops_fp64,
                   ((const Promotion *)a)->work->flops_fp64);
}

/* In float, the lines need no conversions, which run on the special-function units. With no moves
 * of register pairs and far shorter routines, they are taken to need half their instructions. */
static double price_in_float(const Subject *subject, const LineWork *promoted)
{
    Work work = subject->launch->traffic.work;
    double moved = work.pipes.fp64 * fmin(promoted->flops_fp64 / work.flops_fp64, 1);
    double share = fmin(promoted->warp_instructions / work.warp_instructions, 1);
    work.pipes.special *= 1 - share;
    work.pipes.fp64 -= moved;
    work.pipes.fp32 += moved / 2;
    double *const counts[] = {&work.warp_instructions, &work.pipes.integer,
                              &work.chain.instructions, &work.chain.arithmetic_depth};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        *counts[i] *= 1 - (share / 2);
    return price_of_facts(subject, NULL, NULL, &work);
}

static void check(const Subject *subject, Verdicts *out)
{
    Arena *arena = subject->arena;
    const Traffic *traffic = &subject->launch->traffic;
    Promotions promotions = {0};
    Edits edits = {0};
    LineWork promoted = {0};
    for (size_t i = 0; i < traffic->lines.count; i++) {
        const LineWork *work = &traffic->lines.items[i];
        if (!work->promotes_float || work->flops_fp64 <= 0)
            continue;
        TokenRange line =
            listings_tokens(subject->listings, work->at.file, work->at.line, work->at.line);
        if (token_find(line, "double")) /* then it is meant */
            continue;
        promoted.flops_fp64 += work->flops_fp64;
        promoted.warp_instructions += work->warp_instructions;
        const Token *culprit = blame(subject, line, &edits);
        if (culprit)
            VEC_PUSH(arena, &promotions, (Promotion){work, culprit});
    }
    if (promotions.count == 0)
        return;

    VEC_SORT(&promotions, busier_first);
    const Token *worst = promotions.items[0].culprit;
    const Arch *arch = subject->gpu->arch;
    Verdict *verdict =
        verdict_add(subject, out, worst->at,
                    "'%s' turns this float arithmetic into FP64, which %s runs at 1/%u of the rate",
                    worst->text, subject->gpu->name, arch->fp32_lanes / arch->fp64_lanes);
    verdict->finding.remedy = "write float constants with an f, and call the float functions";
    verdict->change = (Change){CHANGE_FLOAT_SUFFIX, .edits = edits};
    verdict_price(subject, verdict, price_in_float(subject, &promoted));
    for (size_t i = 1; i < promotions.count && i <= MOST_REMARKS; i++)
        verdict_remark(subject, verdict, promotions.items[i].culprit->at,
                       arena_printf(arena, "so does '%s'", promotions.items[i].culprit->text));
}

const Rule rule_implicit_double = {
    .name = "implicit-double",
    .severity = SEVERITY_WARNING,
    .summary = "A literal or call that drags float code into FP64",
    .why = "`0.5` and `M_PI` are doubles, so a float that meets one is widened, computed in FP64 "
           "and narrowed again. That runs at half the rate on an A100 or H100, and at 1/64 on most "
           "other cards, so the same line can be free on one target and dominate on another. Lines "
           "that mention `double`, or that work on double data, are taken to mean it.",
    .fix = "Add the `f` suffix, cast the constant, or call the float function.",
    .before = "y[i] = 0.5 * x[i] * (1.0 + erf(x[i] * M_SQRT1_2));\n",
    .after = "y[i] = 0.5f * x[i] * (1.0f + erf(x[i] * (float)M_SQRT1_2));\n",
    .check = check,
};
