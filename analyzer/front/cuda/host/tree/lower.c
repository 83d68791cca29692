/* Bodies and initial values, from cursors to nodes.
 *
 * libclang lists only the children that exist, and shows implicit conversions, default arguments
 * and what it could not parse alike as "unexposed". What each is follows from its children. */
#include "front/cuda/host/tree/lower.h"

/* Anything nested deeper is unknown, which bounds the interpreter's recursion too. */
enum { MAX_NESTING = 200 };

bool lower_is_decomposition(CXCursor cursor)
{
    return cursor.kind == CXCursor_UnexposedDecl &&
           !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(cursor));
}

bool lower_is_code(CXCursor cursor)
{
    return clang_isExpression(cursor.kind) || clang_isStatement(cursor.kind) ||
           cursor.kind == CXCursor_VarDecl || lower_is_decomposition(cursor);
}

Cursors lower_code_in(HostLowering *lowering, CXCursor cursor)
{
    Cursors children = cursor_children(lowering->scratch, cursor);
    size_t kept = 0;
    for (size_t i = 0; i < children.count; i++)
        if (lower_is_code(children.items[i]))
            children.items[kept++] = children.items[i];
    children.count = kept;
    return children;
}

void lower_add_part(HostLowering *lowering, Node *node, CXCursor cursor)
{
    Node *part = lower_cursor(lowering, cursor);
    VEC_PUSH(lowering->tree->arena, &node->parts, part);
}

void lower_parts(HostLowering *lowering, Node *node, NodeKind kind, size_t needed)
{
    Cursors children = lower_code_in(lowering, node->cursor);
    for (size_t i = 0; i < children.count; i++)
        lower_add_part(lowering, node, children.items[i]);
    if (needed == 0 || children.count == needed)
        node->kind = kind;
}

Node *lower_cursor(HostLowering *lowering, CXCursor cursor)
{
    Node *node = ARENA_NEW(lowering->tree->arena, Node);
    node->cursor = cursor;
    bool is_expression = clang_isExpression(cursor.kind);
    node->type =
        tree_type(lowering->tree, is_expression ? clang_getCursorType(cursor) : (CXType){0});
    if (lowering->nesting >= MAX_NESTING) {
        if (lowering->function)
            lowering->function->has_errors = true;
        return node;
    }
    lowering->nesting++;
    if (is_expression)
        lower_expression(lowering, node);
    else
        lower_statement(lowering, node);
    lowering->nesting--;
    /* Most casts only read a variable, add const or are brackets. */
    if (node->kind == NODE_CAST && node->parts.items[0]->type == node->type)
        return node->parts.items[0];
    return node;
}

static bool holds_error(Tree *tree, CXCursor cursor)
{
    if (tree->errors.count == 0)
        return false;
    CXSourceRange extent = clang_getCursorExtent(cursor);
    Loc first = cursor_loc(tree->arena, clang_getRangeStart(extent));
    Loc last = cursor_loc(tree->arena, clang_getRangeEnd(extent));
    for (size_t i = 0; i < tree->errors.count; i++)
        if (loc_compare(first, tree->errors.items[i]) <= 0 &&
            loc_compare(tree->errors.items[i], last) <= 0)
            return true;
    return false;
}

static void lower_initialiser(HostLowering *lowering, CXCursor target, CXCursor value)
{
    Tree *tree = lowering->tree;
    Function *function = lowering->function;
    Initialiser initialiser = {"", lower_cursor(lowering, value)};
    if (target.kind == CXCursor_MemberRef)
        initialiser.member = cursor_text(tree->arena, clang_getCursorSpelling(target));
    else if (initialiser.value->type == function->owner)
        initialiser.member = NULL;
    VEC_PUSH(tree->arena, &function->initialisers, initialiser);
}

Node *tree_body(Tree *tree, Function *function)
{
    if (function->has_tree || !clang_isCursorDefinition(function->cursor))
        return function->body;
    function->has_tree = true;
    function->has_errors = holds_error(tree, function->cursor);
    HostLowering lowering = {tree, arena_new(), function};
    Cursors children = cursor_children(lowering.scratch, function->cursor);
    for (size_t i = 0; i < children.count; i++) {
        CXCursor child = children.items[i];
        if (child.kind == CXCursor_CompoundStmt || child.kind == CXCursor_CXXTryStmt)
            function->body = lower_cursor(&lowering, child);
        else if (function->is_constructor && i > 0 && clang_isExpression(child.kind))
            lower_initialiser(&lowering, children.items[i - 1], child);
    }
    arena_free(lowering.scratch);
    return function->body;
}

Node *tree_initial_value(Tree *tree, CXCursor declaration)
{
    HostLowering lowering = {tree, tree->arena};
    CXCursor value = clang_Cursor_getVarDeclInitializer(declaration);
    Type *type = tree_type(tree, clang_getCursorType(declaration));
    if (declaration.kind == CXCursor_FieldDecl && !clang_Cursor_isBitField(declaration)) {
        /* The last expression may also be an array's length or a template argument. */
        Cursors children = lower_code_in(&lowering, declaration);
        if (children.count > 0)
            value = *VEC_LAST(&children);
        if (children.count > 0 && !type_is_scalar(type) &&
            tree_type(tree, clang_getCursorType(value))->shape != type->shape)
            return NULL;
    }
    return clang_isExpression(value.kind) ? lower_cursor(&lowering, value) : NULL;
}
