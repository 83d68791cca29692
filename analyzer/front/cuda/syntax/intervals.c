/* Interval arithmetic on the syntax tree. It knows the thread index, constants, variables that
 * are never changed and the counters of plain loops. It ignores conditions, and so errs by being
 * wide.
 */
#include "front/cuda/syntax/intervals.h"

#include <math.h>

enum { DEEPEST_EXPRESSION = 24 };

static const ValueRange unbounded = {{-INFINITY}, {INFINITY}};

static ValueRange between(double low, double high)
{
    return (ValueRange){{low}, {high}};
}

static bool is_fixed(BlockFormula formula)
{
    return formula.per_thread[0] == 0 && formula.per_thread[1] == 0 && formula.per_thread[2] == 0 &&
           isfinite(formula.constant);
}

static bool is_number(ValueRange interval)
{
    return is_fixed(interval.low) && is_fixed(interval.high) &&
           interval.low.constant == interval.high.constant;
}

BlockFormula block_formula_add(BlockFormula a, BlockFormula b, double factor)
{
    a.constant += b.constant * factor;
    for (int axis = 0; axis < 3; axis++)
        a.per_thread[axis] += b.per_thread[axis] * factor;
    return a;
}

/* a + b * factor */
static ValueRange combine(ValueRange a, ValueRange b, double factor)
{
    if (factor == 0)
        return a;
    return (ValueRange){block_formula_add(a.low, factor > 0 ? b.low : b.high, factor),
                        block_formula_add(a.high, factor > 0 ? b.high : b.low, factor)};
}

static ValueRange quotient(ValueRange a, double divisor)
{
    ValueRange result = combine(between(0, 0), a, 1 / divisor);
    if (is_fixed(result.high))
        result.high.constant = trunc(result.high.constant);
    result.low = (BlockFormula){block_formula_least(&a.low) >= 0 ? 0 : -INFINITY};
    return result;
}

static ValueRange operate(enum CXBinaryOperatorKind operation, ValueRange a, ValueRange b)
{
    bool commutes = operation == CXBinaryOperator_Mul || operation == CXBinaryOperator_And;
    if (commutes && is_number(a) && !is_number(b))
        return operate(operation, b, a);
    if (operation == CXBinaryOperator_Add || operation == CXBinaryOperator_Sub)
        return combine(a, b, operation == CXBinaryOperator_Add ? 1 : -1);
    double number = b.low.constant;
    if (!is_number(b) || number <= 0)
        return unbounded;
    switch (operation) {
    case CXBinaryOperator_Mul:
        return combine(between(0, 0), a, number);
    case CXBinaryOperator_Shl:
        return combine(between(0, 0), a, exp2(number));
    case CXBinaryOperator_Div:
        return quotient(a, number);
    case CXBinaryOperator_Shr:
        return quotient(a, exp2(number));
    case CXBinaryOperator_Rem: /* nobody subscripts with a negative remainder */
        return between(0, number - 1);
    case CXBinaryOperator_And:
        return between(0, number);
    default:
        return unbounded;
    }
}

/* libclang does not name the property that is read, so that comes from where it is spelled. */
static ValueRange of_builtin(const Syntax *syntax, CXCursor object)
{
    CXCursor variable = clang_getCursorReferenced(object);
    const char *name = cursor_text(syntax->arena, clang_getCursorSpelling(variable));
    if (!syntax_is_system(variable) || !text_is_one_of(name, "threadIdx blockDim"))
        return unbounded;
    CXFile file = NULL;
    unsigned offset = 0;
    clang_getSpellingLocation(clang_getCursorLocation(object), &file, NULL, NULL, &offset);
    Lexer lexer = syntax_text(syntax, clang_getLocationForOffset(syntax->tree, file, offset),
                              clang_getNullLocation());
    Token tokens[3];
    for (size_t i = 0; i < COUNT_OF(tokens); i++)
        if (!lexer_next(&lexer, &tokens[i]))
            return unbounded;
    if (!token_equals(&tokens[1], ".") || !token_is_any(&tokens[2], "x y z"))
        return unbounded;
    BlockFormula last = {text_equal(name, "blockDim")};
    last.per_thread[*tokens[2].start - 'x'] = 1;
    return (ValueRange){text_equal(name, "blockDim") ? last : (BlockFormula){0}, last};
}

static ValueRange evaluate(const Syntax *syntax, CXCursor cursor, const SyntaxNode *place,
                           unsigned depth);

static bool names(const Syntax *syntax, CXCursor expression, CXCursor variable)
{
    CXCursor bare = syntax_without_conversions(syntax->arena, expression);
    return bare.kind == CXCursor_DeclRefExpr &&
           clang_equalCursors(clang_getCursorReferenced(bare), variable);
}

/* Of `i++`, `i--`, `i += step` and `i -= step`. */
static ValueRange step_of(const Syntax *syntax, CXCursor step, const SyntaxNode *loop,
                          unsigned depth)
{
    enum CXUnaryOperatorKind unary = clang_getCursorUnaryOperatorKind(step);
    enum CXBinaryOperatorKind binary = clang_getCursorBinaryOperatorKind(step);
    if (unary == CXUnaryOperator_PostInc || unary == CXUnaryOperator_PreInc)
        return between(1, 1);
    if (unary == CXUnaryOperator_PostDec || unary == CXUnaryOperator_PreDec)
        return between(-1, -1);
    if (binary != CXBinaryOperator_AddAssign && binary != CXBinaryOperator_SubAssign)
        return unbounded;
    return combine(between(0, 0),
                   evaluate(syntax, cursor_children(syntax->arena, step).items[1], loop, depth),
                   binary == CXBinaryOperator_AddAssign ? 1 : -1);
}

/* In the body of `for (int i = first; i < end; i += step)`, or of one that counts down. */
static ValueRange of_counter(const Syntax *syntax, CXCursor variable, const SyntaxNode *loop,
                             const Cursors *parts, unsigned depth)
{
    Cursors sides = cursor_children(syntax->arena, parts->items[1]);
    if (sides.count != 2 || !names(syntax, sides.items[0], variable) ||
        !syntax_is_only_read(variable, parts->items[2]))
        return unbounded;
    ValueRange first = evaluate(syntax, clang_Cursor_getVarDeclInitializer(variable), loop, depth);
    ValueRange end = evaluate(syntax, sides.items[1], loop->parent, depth);
    ValueRange step = step_of(syntax, parts->items[2], loop->parent, depth);
    enum CXBinaryOperatorKind test = clang_getCursorBinaryOperatorKind(parts->items[1]);
    if ((test == CXBinaryOperator_GT || test == CXBinaryOperator_GE) && is_fixed(step.high) &&
        step.high.constant < 0) {
        end.low.constant += test == CXBinaryOperator_GT;
        return (ValueRange){end.low, first.high};
    }
    if ((test != CXBinaryOperator_LT && test != CXBinaryOperator_LE) ||
        block_formula_least(&step.low) < 0)
        return unbounded;
    end.high.constant -= test == CXBinaryOperator_LT;
    if (is_number(first) && is_number(step) && is_fixed(end.high) && step.low.constant > 0)
        end.high.constant -= fmod(end.high.constant - first.low.constant, step.low.constant);
    return (ValueRange){first.low, end.high};
}

static ValueRange of_variable(const Syntax *syntax, CXCursor variable, const SyntaxNode *place,
                              unsigned depth)
{
    if (variable.kind != CXCursor_VarDecl)
        return unbounded;
    if (syntax_is_only_read(variable, clang_getNullCursor()))
        return evaluate(syntax, clang_Cursor_getVarDeclInitializer(variable), place, depth);
    for (; place; place = place->parent) {
        Cursors parts = place->cursor.kind == CXCursor_ForStmt
                            ? cursor_children(syntax->arena, place->cursor)
                            : (Cursors){0};
        if (parts.count == 4 && parts.items[0].kind == CXCursor_DeclStmt &&
            clang_equalLocations(
                clang_getCursorLocation(cursor_children(syntax->arena, parts.items[0]).items[0]),
                clang_getCursorLocation(variable)))
            return of_counter(syntax, variable, place, &parts, depth);
    }
    return unbounded;
}

static ValueRange evaluate(const Syntax *syntax, CXCursor cursor, const SyntaxNode *place,
                           unsigned depth)
{
    double number;
    if (++depth > DEEPEST_EXPRESSION || !clang_isExpression(cursor.kind) ||
        syntax_type(cursor) == CXType_Float || syntax_type(cursor) == CXType_Double)
        return unbounded;
    if (syntax_number(cursor, &number))
        return between(number, number);
    cursor = syntax_without_conversions(syntax->arena, cursor);
    Cursors parts = cursor_children(syntax->arena, cursor);
    if (cursor.kind == CXCursor_DeclRefExpr)
        return of_variable(syntax, clang_getCursorReferenced(cursor), place, depth);
    if (parts.count == 0)
        return unbounded;
    switch (cursor.kind) {
    case CXCursor_MemberRefExpr:
        return of_builtin(syntax, syntax_without_conversions(syntax->arena, parts.items[0]));
    case CXCursor_CStyleCastExpr:
    case CXCursor_CXXStaticCastExpr:
    case CXCursor_CXXFunctionalCastExpr:
        return evaluate(syntax, *VEC_LAST(&parts), place, depth);
    case CXCursor_BinaryOperator:
        return operate(clang_getCursorBinaryOperatorKind(cursor),
                       evaluate(syntax, parts.items[0], place, depth),
                       evaluate(syntax, *VEC_LAST(&parts), place, depth));
    default:
        return unbounded;
    }
}

ValueRange interval_of(const Syntax *syntax, const SyntaxNode *expression)
{
    return evaluate(syntax, expression->cursor, expression, 0);
}
