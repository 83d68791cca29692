/* Statements and expressions, from cursors to nodes.
 *
 * libclang lists only the children that exist, and shows implicit conversions, default arguments
 * and what it could not parse alike as "unexposed". What each is follows from its children. */
#include "front/host/tree.h"

#include "base/text.h"

/* Anything nested deeper is unknown, which bounds the interpreter's recursion too. */
enum { MAX_NESTING = 200, MAX_LIST_ITEMS = 64 };

typedef struct {
    Tree *tree;
    Function *function; /* NULL outside any */
    unsigned nesting;
} Lowering;

static Node *lower(Lowering *lowering, CXCursor cursor);

static bool is_code(CXCursor cursor)
{
    return clang_isExpression(cursor.kind) || clang_isStatement(cursor.kind) ||
           cursor.kind == CXCursor_VarDecl;
}

static bool is_function(CXCursor cursor)
{
    return cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_CXXMethod ||
           cursor.kind == CXCursor_Constructor || cursor.kind == CXCursor_ConversionFunction;
}

static Cursors code_in(Lowering *lowering, CXCursor cursor)
{
    Cursors children = tree_children(lowering->tree->arena, cursor);
    size_t kept = 0;
    for (size_t i = 0; i < children.count; i++)
        if (is_code(children.items[i]))
            children.items[kept++] = children.items[i];
    children.count = kept;
    return children;
}

static void add_part(Lowering *lowering, Node *node, CXCursor cursor)
{
    Node *part = lower(lowering, cursor);
    VEC_PUSH(lowering->tree->arena, &node->parts, part);
}

/* The node becomes `kind` if it has the number of parts that this needs. */
static void lower_parts(Lowering *lowering, Node *node, NodeKind kind, size_t needed)
{
    Cursors children = code_in(lowering, node->cursor);
    for (size_t i = 0; i < children.count; i++)
        add_part(lowering, node, children.items[i]);
    if (needed == 0 || children.count == needed)
        node->kind = kind;
}

static void lower_constant(Lowering *lowering, Node *node)
{
    node->constant = tree_fold(lowering->tree, node->cursor, node->type);
    if (node->constant)
        node->kind = NODE_CONSTANT;
}

static Function *note_callee(Lowering *lowering, CXCursor declaration)
{
    Function *callee = tree_function(lowering->tree, declaration);
    if (lowering->function && !callee->is_system)
        VEC_PUSH(lowering->tree->arena, &lowering->function->callees, callee);
    return callee;
}

static void lower_name(Lowering *lowering, Node *node, CXCursor named)
{
    if (named.kind == CXCursor_VarDecl || named.kind == CXCursor_ParmDecl) {
        node->variable = tree_variable(lowering->tree, named);
        const Type *declared = node->variable->type;
        if (declared->shape == SHAPE_REFERENCE)
            declared = declared->element;
        /* Only a lambda's copy makes a variable const. */
        node->kind = node->type->is_const && !declared->is_const ? NODE_CAPTURED : NODE_VARIABLE;
    } else if (is_function(named)) {
        node->kind = NODE_FUNCTION;
        node->function = note_callee(lowering, named);
    } else {
        lower_constant(lowering, node);
    }
}

/* The object of a member expression, which is `this` if none is written. */
static Node *lower_object(Lowering *lowering, CXCursor member)
{
    Cursors children = code_in(lowering, member);
    if (children.count > 0)
        return lower(lowering, children.items[0]);
    Node *node = ARENA_NEW(lowering->tree->arena, Node);
    *node = (Node){NODE_THIS, .cursor = member, .type = tree_pointer_to(lowering->tree, NULL)};
    return node;
}

static void lower_member(Lowering *lowering, Node *node)
{
    CXCursor named = clang_getCursorReferenced(node->cursor);
    if (named.kind == CXCursor_VarDecl || named.kind == CXCursor_EnumConstantDecl) {
        lower_name(lowering, node, named);
        return;
    }
    Node *object = lower_object(lowering, node->cursor);
    VEC_PUSH(lowering->tree->arena, &node->parts, object);
    if (named.kind != CXCursor_FieldDecl || clang_Cursor_isBitField(named))
        return;
    Tree *tree = lowering->tree;
    /* libclang skips the unnamed structure or union between an object and its member. */
    CXCursor record = clang_getCursorSemanticParent(named);
    int64_t bits = clang_Cursor_getOffsetOfField(named);
    if (clang_Cursor_isAnonymousRecordDecl(record)) {
        const Type *outer =
            object->type->shape == SHAPE_POINTER ? object->type->element : object->type;
        bits = clang_Type_getOffsetOf(outer->handle,
                                      tree_text(tree->arena, clang_getCursorSpelling(named)));
    }
    if (bits < 0)
        return;
    node->kind = NODE_MEMBER;
    node->offset = bits / 8;
    node->through_reference = tree_type(tree, clang_getCursorType(named))->shape == SHAPE_REFERENCE;
}

static bool is_launch_configuration(Lowering *lowering, CXCursor cursor)
{
    if (cursor.kind != CXCursor_CallExpr || clang_Cursor_getNumArguments(cursor) != 4)
        return false;
    const char *name = tree_text(lowering->tree->arena, clang_getCursorSpelling(cursor));
    return text_equal(name, "__cudaPushCallConfiguration") || text_equal(name, "cudaConfigureCall");
}

/* libclang shows a default argument without its expression. */
static void add_argument(Lowering *lowering, Node *call, CXCursor argument, size_t param)
{
    add_part(lowering, call, argument);
    Node *given = *VEC_LAST(&call->parts);
    if (given->kind == NODE_UNKNOWN && given->parts.count == 0 && call->function &&
        argument.kind == CXCursor_UnexposedExpr && param < call->function->params.count) {
        Node *value =
            tree_initial_value(lowering->tree, call->function->params.items[param]->cursor);
        if (value)
            *VEC_LAST(&call->parts) = value;
    }
}

static CXCursor without_wrapping(Lowering *lowering, CXCursor cursor)
{
    while (cursor.kind == CXCursor_ParenExpr || cursor.kind == CXCursor_UnexposedExpr) {
        Cursors children = code_in(lowering, cursor);
        if (children.count != 1)
            break;
        cursor = children.items[0];
    }
    return cursor;
}

/* In pick(x)(y), libclang names `pick` as the function of the outer call too. */
static bool calls_a_result(CXCursor call, CXCursor named, const Cursors *children)
{
    return named.kind == CXCursor_FunctionDecl && children->count > 0 &&
           children->items[0].kind == CXCursor_CallExpr &&
           !clang_equalCursors(children->items[0], clang_Cursor_getArgument(call, 0));
}

static void lower_call(Lowering *lowering, Node *node)
{
    Cursors children = code_in(lowering, node->cursor);
    int count = clang_Cursor_getNumArguments(node->cursor);
    CXCursor named = clang_getCursorReferenced(node->cursor);
    if (count < 0 || (children.count == 0 && !is_function(named))) {
        lower_parts(lowering, node, NODE_UNKNOWN, 0);
        return;
    }
    node->kind = NODE_CALL;
    if (is_function(named) && !calls_a_result(node->cursor, named, &children))
        node->function = note_callee(lowering, named);
    if (children.count > 1 && is_launch_configuration(lowering, children.items[1]) &&
        node->type->shape == SHAPE_OPAQUE) {
        node->kind = NODE_LAUNCH;
        node->body = lower(lowering, children.items[1]);
    }
    size_t skipped = 0;
    if (!node->function || node->kind == NODE_LAUNCH) {
        node->callee = lower(lowering, children.items[0]);
    } else if (node->function->owner && !node->function->is_constructor) {
        CXCursor method = without_wrapping(lowering, children.items[0]);
        if (method.kind == CXCursor_MemberRefExpr &&
            is_function(clang_getCursorReferenced(method))) {
            Node *object = lower_object(lowering, method);
            VEC_PUSH(lowering->tree->arena, &node->parts, object);
        } else {
            skipped = 1; /* an operator's object is its first argument */
        }
        node->is_virtual = clang_Cursor_isDynamicCall(node->cursor);
    }
    for (size_t i = 0; i < (size_t)count; i++)
        add_argument(lowering, node, clang_Cursor_getArgument(node->cursor, (unsigned)i),
                     i - skipped);
    if (lowering->function)
        VEC_PUSH(lowering->tree->arena, &lowering->function->calls, node);
}

static void lower_list(Lowering *lowering, Node *node)
{
    node->kind = NODE_LIST;
    Cursors items = code_in(lowering, node->cursor);
    node->is_cut_short = items.count > MAX_LIST_ITEMS;
    for (size_t i = 0; i < items.count && i < MAX_LIST_ITEMS; i++)
        add_part(lowering, node, items.items[i]);
}

static void lower_unexposed(Lowering *lowering, Node *node)
{
    Cursors children = tree_children(lowering->tree->arena, node->cursor);
    if (children.count == 2 && children.items[0].kind == CXCursor_MemberRef) {
        node->kind = NODE_NAMED;
        node->name = tree_text(lowering->tree->arena, clang_getCursorSpelling(children.items[0]));
    }
    for (size_t i = 0; i < children.count; i++)
        if (is_code(children.items[i]))
            add_part(lowering, node, children.items[i]);
    if (children.count == 0)
        lower_constant(lowering, node);
    else if (children.count == 1 && node->parts.count == 1 &&
             node->type->handle.kind != CXType_Dependent)
        node->kind = NODE_CAST;
}

/* Expressions within the written type come before the operand. */
static void lower_cast(Lowering *lowering, Node *node)
{
    Cursors children = code_in(lowering, node->cursor);
    if (children.count == 0)
        return;
    node->kind = NODE_CAST;
    add_part(lowering, node, *VEC_LAST(&children));
}

static void lower_lambda(Lowering *lowering, Node *node)
{
    lower_parts(lowering, node, NODE_LAMBDA, 0);
    if (node->parts.count > 0)
        node->body = node->parts.items[--node->parts.count];
}

static void lower_expression(Lowering *lowering, Node *node)
{
    CXCursor cursor = node->cursor;
    switch (cursor.kind) {
    case CXCursor_IntegerLiteral:
    case CXCursor_FloatingLiteral:
    case CXCursor_CharacterLiteral:
    case CXCursor_CXXBoolLiteralExpr:
    case CXCursor_UnaryExpr:
    case CXCursor_SizeOfPackExpr:
        lower_constant(lowering, node);
        break;
    case CXCursor_CXXNullPtrLiteralExpr:
    case CXCursor_GNUNullExpr:
        node->kind = NODE_CONSTANT;
        node->constant = term_integer(lowering->tree->terms, node->type->scalar, 0);
        break;
    case CXCursor_DeclRefExpr:
        lower_name(lowering, node, clang_getCursorReferenced(cursor));
        break;
    case CXCursor_CXXThisExpr:
        node->kind = NODE_THIS;
        break;
    case CXCursor_MemberRefExpr:
        lower_member(lowering, node);
        break;
    case CXCursor_ArraySubscriptExpr:
        lower_parts(lowering, node, NODE_INDEX, 2);
        break;
    case CXCursor_UnexposedExpr:
        lower_unexposed(lowering, node);
        break;
    case CXCursor_ParenExpr:
    case CXCursor_CStyleCastExpr:
    case CXCursor_CXXFunctionalCastExpr:
    case CXCursor_CXXStaticCastExpr:
    case CXCursor_CXXReinterpretCastExpr:
    case CXCursor_CXXConstCastExpr:
        lower_cast(lowering, node);
        break;
    case CXCursor_UnaryOperator:
        node->operation = (int)clang_getCursorUnaryOperatorKind(cursor);
        lower_parts(lowering, node, NODE_UNARY, 1);
        break;
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
        node->operation = (int)clang_getCursorBinaryOperatorKind(cursor);
        lower_parts(lowering, node, NODE_BINARY, 2);
        break;
    case CXCursor_ConditionalOperator:
        lower_parts(lowering, node, NODE_CHOICE, 3);
        break;
    case CXCursor_InitListExpr:
        lower_list(lowering, node);
        break;
    case CXCursor_CompoundLiteralExpr:
        lower_cast(lowering, node);
        break;
    case CXCursor_CXXNewExpr:
        lower_parts(lowering, node, NODE_NEW, 0);
        break;
    case CXCursor_LambdaExpr:
        lower_lambda(lowering, node);
        break;
    case CXCursor_CallExpr:
        lower_call(lowering, node);
        break;
    case CXCursor_CXXThrowExpr:
        node->kind = NODE_THROW;
        break;
    case CXCursor_CXXDeleteExpr:
    case CXCursor_StringLiteral:
        break;
    default:
        lower_parts(lowering, node, NODE_UNKNOWN, 0);
    }
}

/* Takes the declarations and statements before the condition of an if, while or switch, and then
 * the condition. Returns the number of children used. */
static size_t lower_head(Lowering *lowering, Node *node, const Cursors *children)
{
    node->start = ARENA_NEW(lowering->tree->arena, Node);
    node->start->kind = NODE_BLOCK;
    size_t i = 0;
    for (; i + 2 < children->count && !clang_isExpression(children->items[i].kind); i++)
        add_part(lowering, node->start, children->items[i]);
    node->condition = lower(lowering, children->items[i]);
    return i + 1;
}

static void lower_if(Lowering *lowering, Node *node, const Cursors *children)
{
    size_t next = lower_head(lowering, node, children);
    node->kind = NODE_IF;
    node->body = lower(lowering, children->items[next]);
    if (next + 1 < children->count)
        node->otherwise = lower(lowering, children->items[next + 1]);
}

static void lower_while(Lowering *lowering, Node *node, const Cursors *children)
{
    node->kind = NODE_LOOP;
    node->body = lower(lowering, children->items[lower_head(lowering, node, children)]);
    node->renew = node->start;
    node->start = NULL;
}

/* Any of the three clauses may be missing. The condition is the one whose type is bool; a lone
 * expression is the step unless it is a plain assignment. */
static void lower_for(Lowering *lowering, Node *node, const Cursors *children)
{
    node->kind = NODE_LOOP;
    size_t clauses = children->count - 1;
    for (size_t i = 0; i < clauses; i++) {
        Node *clause = lower(lowering, children->items[i]);
        bool assigns = clause->kind == NODE_BINARY && clause->operation == CXBinaryOperator_Assign;
        if (clause->kind == NODE_DECLARE)
            node->renew = clause;
        else if (!node->condition && !assigns && clause->type->scalar.bits == 1)
            node->condition = clause;
        else if (i == 0 && (clauses > 1 || clause->kind == NODE_BLOCK))
            node->start = clause;
        else
            node->step = clause;
    }
    node->body = lower(lowering, *VEC_LAST(children));
}

static void add_case_or_statement(Lowering *lowering, Node *node, CXCursor cursor)
{
    while (cursor.kind == CXCursor_CaseStmt || cursor.kind == CXCursor_DefaultStmt) {
        Cursors children = code_in(lowering, cursor);
        if (children.count == 0)
            return;
        Node *label = ARENA_NEW(lowering->tree->arena, Node);
        label->kind = NODE_CASE;
        if (cursor.kind == CXCursor_CaseStmt) {
            /* A range of cases, or one that cannot be folded, might match anything. */
            label->constant = children.count == 2 ? tree_fold(lowering->tree, children.items[0],
                                                              node->condition->type)
                                                  : NULL;
            if (!label->constant)
                label->constant = term_input(lowering->tree->terms, SCALAR_LONG, FROM_CALL);
        }
        VEC_PUSH(lowering->tree->arena, &node->parts, label);
        cursor = *VEC_LAST(&children);
    }
    add_part(lowering, node, cursor);
}

static void lower_switch(Lowering *lowering, Node *node, const Cursors *children)
{
    CXCursor body = children->items[lower_head(lowering, node, children)];
    node->kind = NODE_SWITCH;
    Cursors statements = {&body, 1, 1};
    if (body.kind == CXCursor_CompoundStmt)
        statements = code_in(lowering, body);
    for (size_t i = 0; i < statements.count; i++)
        add_case_or_statement(lowering, node, statements.items[i]);
}

static void lower_control(Lowering *lowering, Node *node)
{
    Cursors children = code_in(lowering, node->cursor);
    enum CXCursorKind kind = node->cursor.kind;
    if (children.count < (kind == CXCursor_ForStmt ? 1 : 2))
        return;
    if (kind == CXCursor_IfStmt) {
        lower_if(lowering, node, &children);
    } else if (kind == CXCursor_WhileStmt) {
        lower_while(lowering, node, &children);
    } else if (kind == CXCursor_ForStmt) {
        lower_for(lowering, node, &children);
    } else if (kind == CXCursor_SwitchStmt) {
        lower_switch(lowering, node, &children);
    } else if (kind == CXCursor_DoStmt) {
        node->kind = NODE_DO;
        node->body = lower(lowering, children.items[0]);
        node->condition = lower(lowering, children.items[1]);
    } else if (children.count == 3 && children.items[0].kind == CXCursor_VarDecl) {
        node->kind = NODE_RANGE;
        node->variable = tree_variable(lowering->tree, children.items[0]);
        node->start = lower(lowering, children.items[1]);
        node->body = lower(lowering, children.items[2]);
    } else {
        lower_parts(lowering, node, NODE_BLOCK, 0);
    }
}

static void lower_statement(Lowering *lowering, Node *node)
{
    switch (node->cursor.kind) {
    case CXCursor_VarDecl:
        node->kind = NODE_DECLARE;
        node->variable = tree_variable(lowering->tree, node->cursor);
        if (!clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(node->cursor)))
            add_part(lowering, node, clang_Cursor_getVarDeclInitializer(node->cursor));
        break;
    case CXCursor_IfStmt:
    case CXCursor_WhileStmt:
    case CXCursor_ForStmt:
    case CXCursor_SwitchStmt:
    case CXCursor_DoStmt:
    case CXCursor_CXXForRangeStmt:
        lower_control(lowering, node);
        break;
    case CXCursor_BreakStmt:
        node->kind = NODE_BREAK;
        break;
    case CXCursor_ContinueStmt:
        node->kind = NODE_CONTINUE;
        break;
    case CXCursor_ReturnStmt:
        lower_parts(lowering, node, NODE_RETURN, 0);
        break;
    case CXCursor_GotoStmt:
    case CXCursor_IndirectGotoStmt:
        node->kind = NODE_GOTO;
        break;
    case CXCursor_LabelStmt:
        lower_parts(lowering, node, NODE_LABEL, 0);
        break;
    case CXCursor_CXXCatchStmt:
        node->kind = NODE_BLOCK;
        break; /* we follow the normal path */
    case CXCursor_GCCAsmStmt:
        lower_parts(lowering, node, NODE_UNKNOWN, 0);
        break;
    default:
        lower_parts(lowering, node, NODE_BLOCK, 0);
    }
}

static Node *lower(Lowering *lowering, CXCursor cursor)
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
    Loc first = tree_loc(tree->arena, clang_getRangeStart(extent));
    Loc last = tree_loc(tree->arena, clang_getRangeEnd(extent));
    for (size_t i = 0; i < tree->errors.count; i++)
        if (loc_compare(first, tree->errors.items[i]) <= 0 &&
            loc_compare(tree->errors.items[i], last) <= 0)
            return true;
    return false;
}

static void lower_initialiser(Lowering *lowering, CXCursor target, CXCursor value)
{
    Tree *tree = lowering->tree;
    Function *function = lowering->function;
    Initialiser initialiser = {"", lower(lowering, value)};
    if (target.kind == CXCursor_MemberRef)
        initialiser.member = tree_text(tree->arena, clang_getCursorSpelling(target));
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
    Lowering lowering = {tree, function};
    Cursors children = tree_children(tree->arena, function->cursor);
    for (size_t i = 0; i < children.count; i++) {
        CXCursor child = children.items[i];
        if (child.kind == CXCursor_CompoundStmt || child.kind == CXCursor_CXXTryStmt)
            function->body = lower(&lowering, child);
        else if (function->is_constructor && i > 0 && clang_isExpression(child.kind))
            lower_initialiser(&lowering, children.items[i - 1], child);
    }
    return function->body;
}

Node *tree_initial_value(Tree *tree, CXCursor declaration)
{
    Lowering lowering = {tree};
    CXCursor value = clang_Cursor_getVarDeclInitializer(declaration);
    Type *type = tree_type(tree, clang_getCursorType(declaration));
    if (declaration.kind == CXCursor_FieldDecl && !clang_Cursor_isBitField(declaration)) {
        /* The last expression may also be an array's length or a template argument. */
        Cursors children = code_in(&lowering, declaration);
        if (children.count > 0)
            value = *VEC_LAST(&children);
        if (children.count > 0 && !type_is_scalar(type) &&
            tree_type(tree, clang_getCursorType(value))->shape != type->shape)
            return NULL;
    }
    return clang_isExpression(value.kind) ? lower(&lowering, value) : NULL;
}
