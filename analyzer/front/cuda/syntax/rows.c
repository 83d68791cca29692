/* Can anything tell how long the rows of a shared array are?
 *
 * Not if every use names one element, which is then only read or written, and the last subscript
 * stays within its row. In doubt, something can. */
#include <math.h>

#include "front/cuda/syntax/intervals.h"
#include "front/cuda/syntax/questions.h"

typedef struct {
    Syntax *syntax;
    const IrVariable *variable;
    ArrayRows rows;
    bool used;
} RowSearch;

static const SyntaxNode *user_of(const SyntaxNode *node)
{
    do
        node = node->parent;
    while (node->cursor.kind == CXCursor_ParenExpr);
    return node;
}

static bool is_library_call(const SyntaxNode *node)
{
    return node->cursor.kind == CXCursor_CallExpr &&
           syntax_is_system(clang_getCursorReferenced(node->cursor));
}

/* Whether the element's address goes no further than this use. */
static bool keeps_address(const Syntax *syntax, const SyntaxNode *element)
{
    const SyntaxNode *user = user_of(element);
    CXType type = clang_getCanonicalType(clang_getCursorType(user->cursor));
    switch (user->cursor.kind) {
    case CXCursor_UnexposedExpr: /* a read, unless it adds a const for a reference to bind to */
        return clang_isConstQualifiedType(type) || type.kind == CXType_Record
                   ? keeps_address(syntax, user)
                   : type.kind != CXType_Pointer;
    case CXCursor_ConditionalOperator:
    case CXCursor_MemberRefExpr:
        return keeps_address(syntax, user);
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
        return true;
    case CXCursor_UnaryOperator:
        if (clang_getCursorUnaryOperatorKind(user->cursor) != CXUnaryOperator_AddrOf)
            return true;
        user = user_of(user);
        return is_library_call(user) &&
               text_starts_with(cursor_text(syntax->arena, clang_getCursorSpelling(user->cursor)),
                                "atomic");
    case CXCursor_CallExpr:
        return is_library_call(user) || syntax_is_copy(user->cursor);
    default:
        return false;
    }
}

static void require(RowSearch *search, BlockFormula margin)
{
    ArrayRows *rows = &search->rows;
    if (block_formula_least(&margin) >= 0)
        return;
    if (!isfinite(margin.constant)) {
        rows->unbounded = true;
        return;
    }
    for (size_t i = 0; i < rows->margins.count; i++) {
        BlockFormula lead = block_formula_add(margin, rows->margins.items[i], -1);
        if (block_formula_least(&lead) >= 0)
            return;
    }
    VEC_PUSH(search->syntax->arena, &rows->margins, margin);
}

static void check_column(RowSearch *search, const SyntaxNode *element, double columns)
{
    Cursors parts = cursor_children(search->syntax->arena, element->cursor);
    ValueRange column = interval_of(search->syntax, &(SyntaxNode){parts.items[1], element});
    require(search, column.low);
    require(search, block_formula_add((BlockFormula){columns - 1}, column.high, -1));
    search->rows.exposed |= block_formula_least(&column.low) >= columns;
}

static void check_use(const SyntaxNode *node, void *context)
{
    RowSearch *search = context;
    if (node->cursor.kind != CXCursor_DeclRefExpr ||
        syntax_type(node->cursor) != CXType_ConstantArray)
        return;
    CXCursor array = clang_getCursorReferenced(node->cursor);
    CXType type = clang_getCanonicalType(clang_getCursorType(array));
    Loc declared =
        definitions_place(&search->syntax->front->definitions, clang_getCursorLocation(array));
    if (clang_Type_getSizeOf(type) != (long long)search->variable->bytes ||
        loc_compare(declared, search->variable->declared) != 0)
        return;
    if (!search->used) {
        unsigned line = 0;
        clang_getFileLocation(clang_getCursorLocation(array), NULL, &line, NULL, NULL);
        search->rows.exposed |= line != declared.line; /* under #line */
        search->rows.unbounded |=
            syntax_other_builds_mention(search->syntax, node->cursor, search->variable->name);
    }
    search->used = true;
    double columns = 0;
    for (search->rows.dimensions = 0; type.kind == CXType_ConstantArray;
         type = clang_getArrayElementType(type)) {
        search->rows.dimensions++;
        columns = (double)clang_getArraySize(type);
        node = user_of(node);
        bool decays = node->cursor.kind == CXCursor_UnexposedExpr;
        node = decays ? user_of(node) : node;
        if (!decays || node->cursor.kind != CXCursor_ArraySubscriptExpr) {
            search->rows.exposed = true;
            return;
        }
    }
    search->rows.exposed |= !keeps_address(search->syntax, node);
    if (!search->rows.exposed)
        check_column(search, node, columns);
}

ArrayRows rows_of_array(Syntax *syntax, const IrVariable *variable)
{
    RowSearch search = {syntax, variable, {variable->declared}};
    syntax_visit_scope(syntax, variable->declared, check_use, &search);
    return search.used && !search.rows.exposed ? search.rows
                                               : (ArrayRows){variable->declared, .exposed = true};
}
