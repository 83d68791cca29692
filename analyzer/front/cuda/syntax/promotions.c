/* Where does float arithmetic turn double without anyone having asked for it?
 *
 * A largest expression of type double is a promotion if its operands are floats, integers and
 * constants, and its result is narrowed again or has its type deduced. A cast to double, a variable
 * or a parameter that is declared double, or a constant that no float can hold shows intent.
 *
 * The same walk says whether float would change more than the rounding. It errs towards yes. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "front/cuda/syntax/questions.h"

/* Factors beyond these scale a value up or down on purpose, as a finite difference does. */
static const double smallest_plain_factor = 1e-3, largest_plain_constant = 1e3;

/* These lose no more than the rounding of their arguments, and overflow only where those do. */
static const char well_conditioned[] = "sqrt rsqrt cbrt fabs abs fmin fmax min max copysign tanh "
                                       "erf atan";

typedef struct {
    Syntax *syntax;
    Promotion promotion;
    unsigned floats, operations;
    bool deliberate;
    bool exact; /* every constant is a float, and meets nothing but floats */
    VEC(unsigned) leaf_offsets, promoter_offsets; /* in the file */
} PromotionWalk;

/* The terms of one chain of additions and subtractions. */
typedef struct {
    unsigned terms, constants;
    bool subtracts;
} SumChain;

static void add_risk(PromotionWalk *walk, const char *risk)
{
    if (!walk->promotion.risk)
        walk->promotion.risk = risk;
}

static CXSourceLocation start_of(CXCursor cursor)
{
    return clang_getRangeStart(clang_getCursorExtent(cursor));
}

static unsigned offset_of(CXSourceLocation location)
{
    unsigned offset = 0;
    clang_getFileLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

/* What the file holds where the node starts: for a macro's body, the macro's name. */
static Token first_token(const PromotionWalk *walk, CXCursor cursor)
{
    Lexer lexer = syntax_text(walk->syntax, start_of(cursor), clang_getNullLocation());
    Token token = {.start = ""};
    lexer_next(&lexer, &token);
    return token;
}

static bool is_from_macro_body(CXCursor cursor)
{
    CXFile written = NULL;
    CXFile used = NULL;
    unsigned written_offset = 0;
    unsigned used_offset = 0;
    clang_getSpellingLocation(start_of(cursor), &written, NULL, NULL, &written_offset);
    clang_getFileLocation(start_of(cursor), &used, NULL, NULL, &used_offset);
    return written_offset != used_offset || !clang_File_isEqual(written, used);
}

static void add_promoter(PromotionWalk *walk, CXCursor cursor, PromoterKind kind)
{
    Syntax *syntax = walk->syntax;
    Token token = first_token(walk, cursor);
    Lexer whole =
        syntax_text(syntax, start_of(cursor), clang_getRangeEnd(clang_getCursorExtent(cursor)));
    const char *text = token_text(syntax->arena, &token);
    size_t length = whole.at ? (size_t)(whole.end - whole.at) : 0;
    if (is_from_macro_body(cursor))
        kind = kind == PROMOTER_CALL || length != token.length ? PROMOTER_FIXED : PROMOTER_CONSTANT;
    else if (kind == PROMOTER_LITERAL && token.kind != TOKEN_NUMBER)
        kind = PROMOTER_CONSTANT; /* a template's parameter */
    else if (length > token.length && strcspn(whole.at, "\r\n") >= length)
        text = arena_strndup(syntax->arena, whole.at, length);
    if (kind == PROMOTER_CALL && strchr(text, ':'))
        kind = PROMOTER_FIXED;

    /* In a macro's argument, the text is not where the IR places it, and may be used twice. */
    Loc at = syntax_extent(syntax, cursor).first;
    unsigned line = 0;
    unsigned expansion_line = 0;
    unsigned expansion = 0;
    clang_getFileLocation(start_of(cursor), NULL, &line, &at.column, NULL);
    clang_getExpansionLocation(start_of(cursor), NULL, &expansion_line, NULL, &expansion);
    if (expansion != offset_of(start_of(cursor)))
        add_risk(walk, "a macro may use its argument elsewhere too");
    if (at.line != expansion_line)
        kind = PROMOTER_FIXED; /* under #line */
    at.line += line - expansion_line;
    VEC_PUSH(syntax->arena, &walk->promotion.promoters, (Promoter){kind, at, text});
    VEC_PUSH(syntax->arena, &walk->promoter_offsets, offset_of(start_of(cursor)));
}

static void add_leaf(PromotionWalk *walk, CXCursor cursor)
{
    VEC_PUSH(walk->syntax->arena, &walk->leaf_offsets, offset_of(start_of(cursor)));
}

/* A macro that gives several operands cannot be cast as a whole. */
static bool shares_its_place(const PromotionWalk *walk, unsigned offset)
{
    unsigned count = 0;
    for (size_t i = 0; i < walk->leaf_offsets.count; i++)
        count += walk->leaf_offsets.items[i] == offset;
    return count > 1;
}

static void check_magnitude(PromotionWalk *walk, double value, SumChain *sum)
{
    double size = fabs(value);
    walk->deliberate |= size != 0 && (size < FLT_MIN || size > FLT_MAX);
    walk->exact &= size <= FLT_MAX && (double)(float)value == value;
    if (size > largest_plain_constant || (!sum && size != 0 && size < smallest_plain_factor))
        add_risk(walk, "a very large or small constant may need the digits of a double");
    if (sum)
        sum->constants++;
}

/* A name, an element of a table or a call that stands for a constant. NAN if its value varies. */
static bool is_named_constant(const PromotionWalk *walk, CXCursor cursor, double *value)
{
    if (syntax_number(cursor, value))
        return true;
    CXCursor named = clang_getCursorReferenced(cursor);
    if (cursor.kind == CXCursor_DeclRefExpr)
        return syntax_number(named, value) && syntax_is_only_read(named, clang_getNullCursor());
    *value = NAN;
    if (cursor.kind == CXCursor_CallExpr)
        return clang_Cursor_getNumArguments(cursor) == 0 &&
               (named.kind == CXCursor_FunctionDecl || clang_CXXMethod_isStatic(named));
    if (cursor.kind != CXCursor_ArraySubscriptExpr)
        return false;
    Arena *arena = walk->syntax->arena;
    CXCursor table = syntax_without_conversions(arena, cursor_children(arena, cursor).items[0]);
    return table.kind == CXCursor_DeclRefExpr && syntax_type(table) == CXType_ConstantArray &&
           clang_isConstQualifiedType(clang_getCanonicalType(clang_getCursorType(cursor)));
}

static void walk_constant(PromotionWalk *walk, CXCursor cursor, double value, SumChain *sum)
{
    add_leaf(walk, cursor);
    if (isnan(value))
        add_risk(walk, "the constant's value is not known here");
    else
        check_magnitude(walk, value, sum);
    add_promoter(walk, cursor,
                 cursor.kind == CXCursor_FloatingLiteral ? PROMOTER_LITERAL : PROMOTER_CONSTANT);
}

/* An operand that is not a double. */
static void walk_narrow(PromotionWalk *walk, CXCursor cursor, SumChain *sum)
{
    enum CXTypeKind type = syntax_type(cursor);
    double value;
    add_leaf(walk, cursor);
    if (type != CXType_Float && type != CXType_Enum && (type < CXType_Bool || type > CXType_Int128))
        walk->deliberate = true;
    else if (syntax_number(cursor, &value))
        check_magnitude(walk, value, sum);
    else if (type == CXType_Float)
        walk->floats++;
    else if (sum)
        add_risk(walk, "a float may not hold all the digits of the integer");
    else
        walk->exact = false;
}

static void walk_operand(PromotionWalk *walk, CXCursor cursor, SumChain *sum);

/* Whether the function gives a double only because its arguments make it so. */
static bool is_generic(Arena *arena, CXCursor function)
{
    if (syntax_is_system(function))
        return !text_starts_with(cursor_text(arena, clang_getCursorSpelling(function)), "__");
    CXCursor pattern = clang_getSpecializedCursorTemplate(function);
    return !clang_Cursor_isNull(pattern) &&
           clang_getCanonicalType(clang_getCursorResultType(pattern)).kind != CXType_Double;
}

static void walk_call(PromotionWalk *walk, CXCursor call)
{
    Arena *arena = walk->syntax->arena;
    CXCursor function = clang_getCursorReferenced(call);
    walk->deliberate |= function.kind != CXCursor_FunctionDecl || !is_generic(arena, function);
    size_t promoters = walk->promotion.promoters.count;
    unsigned floats = walk->floats;
    for (int i = 0; i < clang_Cursor_getNumArguments(call); i++)
        walk_operand(walk, clang_Cursor_getArgument(call, (unsigned)i), NULL);
    if (walk->deliberate)
        return;
    const char *name = cursor_text(arena, clang_getCursorSpelling(function));
    double ignored;
    bool is_power = text_equal(name, "pow") && walk->floats == floats + 1 &&
                    syntax_number(clang_Cursor_getArgument(call, 1), &ignored);
    if (!syntax_is_system(function) ||
        !(text_is_one_of(name, well_conditioned) || is_power || syntax_number(call, &ignored)))
        add_risk(walk, arena_printf(arena, "%s() may magnify the error of a float", name));
    walk->operations++;
    walk->exact = false;
    if (walk->promotion.promoters.count == promoters)
        add_promoter(walk, syntax_without_conversions(arena, cursor_children(arena, call).items[0]),
                     PROMOTER_CALL);
}

static void walk_arithmetic(PromotionWalk *walk, CXCursor cursor, const Cursors *parts,
                            SumChain *sum)
{
    enum CXBinaryOperatorKind operation = clang_getCursorBinaryOperatorKind(cursor);
    bool adds = operation == CXBinaryOperator_Add || operation == CXBinaryOperator_Sub;
    walk->deliberate |=
        !adds && operation != CXBinaryOperator_Mul && operation != CXBinaryOperator_Div;
    double value;
    if (syntax_number(cursor, &value)) {
        check_magnitude(walk, value, sum);
        walk->exact = false;
        if (adds)
            add_risk(walk, "a sum of constants may cancel");
    }
    walk->operations++;
    SumChain own = {.terms = 1};
    SumChain *chain = sum ? sum : &own;
    for (size_t i = 0; i < parts->count; i++)
        walk_operand(walk, parts->items[i], adds ? chain : NULL);
    chain->terms += adds;
    chain->subtracts |= operation == CXBinaryOperator_Sub;
    if (own.constants > 1 || (own.constants == 1 && own.terms > 2 && own.subtracts))
        add_risk(walk, "the terms of the sum may cancel");
}

static void walk_operand(PromotionWalk *walk, CXCursor cursor, SumChain *sum)
{
    if (walk->deliberate)
        return;
    if (syntax_type(cursor) != CXType_Double) {
        walk_narrow(walk, cursor, sum);
        return;
    }
    Cursors parts = cursor_children(walk->syntax->arena, cursor);
    enum CXUnaryOperatorKind sign = clang_getCursorUnaryOperatorKind(cursor);
    bool wraps = cursor.kind == CXCursor_UnexposedExpr || cursor.kind == CXCursor_ParenExpr ||
                 sign == CXUnaryOperator_Minus || sign == CXUnaryOperator_Plus;
    bool is_library_call = cursor.kind == CXCursor_CallExpr &&
                           clang_Cursor_getNumArguments(cursor) > 0 &&
                           syntax_is_system(clang_getCursorReferenced(cursor));
    bool may_be_named =
        cursor.kind == CXCursor_FloatingLiteral || cursor.kind == CXCursor_DeclRefExpr ||
        cursor.kind == CXCursor_MemberRefExpr || cursor.kind == CXCursor_ArraySubscriptExpr ||
        (cursor.kind == CXCursor_CallExpr && !is_library_call);
    double value;
    if ((may_be_named && is_named_constant(walk, cursor, &value)) ||
        (cursor.kind == CXCursor_ParenExpr && is_from_macro_body(cursor) &&
         syntax_number(cursor, &value))) {
        walk_constant(walk, cursor, value, sum);
    } else if (wraps && parts.count > 0) {
        walk_operand(walk, *VEC_LAST(&parts), sum);
    } else if (cursor.kind == CXCursor_BinaryOperator) {
        walk_arithmetic(walk, cursor, &parts, sum);
    } else if (cursor.kind == CXCursor_ConditionalOperator && parts.count == 3) {
        walk_operand(walk, parts.items[1], sum);
        walk_operand(walk, parts.items[2], sum);
    } else if (cursor.kind == CXCursor_CallExpr) {
        walk_call(walk, cursor);
    } else if (cursor.kind == CXCursor_DeclRefExpr &&
               clang_getCursorType(clang_getCursorReferenced(cursor)).kind == CXType_Auto) {
        walk->floats++;
        add_risk(walk, "a variable takes its type from a double");
    } else {
        walk->deliberate = true;
    }
}

static bool has_deduced_result(const SyntaxNode *statement)
{
    while (statement->parent && statement->cursor.kind != CXCursor_LambdaExpr)
        statement = statement->parent;
    return statement->cursor.kind == CXCursor_LambdaExpr ||
           clang_getCursorResultType(statement->cursor).kind == CXType_Auto;
}

/* Looks at what takes the expression's value. */
static void walk_user(PromotionWalk *walk, const SyntaxNode *user)
{
    CXCursor cursor = user->cursor;
    if ((cursor.kind == CXCursor_VarDecl && clang_getCursorType(cursor).kind == CXType_Auto) ||
        (cursor.kind == CXCursor_ReturnStmt && has_deduced_result(user))) {
        add_risk(walk, "other code takes its type from this expression");
    } else if (cursor.kind == CXCursor_CallExpr) {
        /* The conversion to a half, say. */
        walk->deliberate |= !syntax_is_system(clang_getCursorReferenced(cursor)) ||
                            syntax_type(cursor) != CXType_Record ||
                            clang_Type_getSizeOf(clang_getCursorType(cursor)) > 2;
    } else if (!clang_isExpression(cursor.kind) || cursor.kind == CXCursor_InitListExpr) {
        walk->deliberate = true;
    } else if (syntax_type(cursor) != CXType_Float) {
        add_risk(walk, "the result is compared or becomes an integer");
    } else if (cursor.kind == CXCursor_CompoundAssignOperator) {
        walk->floats++;
        walk->operations++;
    } else if (user->parent->cursor.kind == CXCursor_CStyleCastExpr ||
               user->parent->cursor.kind == CXCursor_CXXStaticCastExpr ||
               user->parent->cursor.kind == CXCursor_CXXFunctionalCastExpr) {
        add_risk(walk, "the cast to float suggests that the double is meant");
    }
}

typedef struct {
    Syntax *syntax;
    Promotions found;
    bool any;
} PromotionSearch;

static bool is_double_expression(const SyntaxNode *node)
{
    return clang_isExpression(node->cursor.kind) && syntax_type(node->cursor) == CXType_Double;
}

static void check_expression(const SyntaxNode *node, void *context)
{
    PromotionSearch *search = context;
    if (!is_double_expression(node) || is_double_expression(node->parent))
        return;
    SyntaxExtent extent = syntax_extent(search->syntax, node->cursor);
    PromotionWalk walk = {search->syntax, {extent.first, extent.last.line}, .exact = true};
    walk_user(&walk, node->parent);
    walk_operand(&walk, node->cursor, NULL);
    if (walk.deliberate || walk.floats == 0 || walk.operations == 0 ||
        walk.promotion.promoters.count == 0)
        return;
    for (size_t i = 0; i < walk.promoter_offsets.count; i++)
        if (shares_its_place(&walk, walk.promoter_offsets.items[i]))
            walk.promotion.promoters.items[i].kind = PROMOTER_FIXED;
    if (!walk.exact && types_may_vary(search->syntax, node))
        add_risk(&walk, "another build or instantiation may have doubles here");
    VEC_PUSH(search->syntax->arena, &search->found, walk.promotion);
    search->any = true;
}

Promotions promotions_on_line(Syntax *syntax, Loc line)
{
    PromotionSearch search = {syntax};
    syntax_visit_line(syntax, line, check_expression, &search, &search.any);
    return search.found;
}
