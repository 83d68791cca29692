/* Expressions, from cursors to nodes. */
#include "base/text.h"
#include "front/cuda/host/tree/lower.h"

enum { MAX_LIST_ITEMS = 64, MAX_TABLE_ITEMS = 256 };

static bool is_function(CXCursor cursor)
{
    return cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_CXXMethod ||
           cursor.kind == CXCursor_Constructor || cursor.kind == CXCursor_ConversionFunction;
}

static void lower_constant(HostLowering *lowering, Node *node)
{
    node->constant = tree_fold(lowering->tree, node->cursor, node->type);
    if (node->constant)
        node->kind = NODE_CONSTANT;
}

static Function *note_callee(HostLowering *lowering, CXCursor declaration)
{
    Function *callee = tree_function(lowering->tree, declaration);
    if (lowering->function && !callee->is_system)
        VEC_PUSH(lowering->tree->arena, &lowering->function->callees, callee);
    return callee;
}

static void lower_name(HostLowering *lowering, Node *node, CXCursor named)
{
    if (named.kind == CXCursor_OverloadedDeclRef && node->type->handle.kind == CXType_Overload) {
        named = lower_resolve_overload(lowering, node->cursor, lowering->listed);
        node->type = tree_type(lowering->tree, clang_getCursorType(named));
    }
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
static Node *lower_object(HostLowering *lowering, CXCursor member)
{
    Cursors children = lower_code_in(lowering, member);
    if (children.count > 0)
        return lower_cursor(lowering, children.items[0]);
    Node *node = ARENA_NEW(lowering->tree->arena, Node);
    *node = (Node){NODE_THIS, .cursor = member, .type = tree_pointer_to(lowering->tree, NULL)};
    return node;
}

/* libclang checks the whole record, and those within it, each time that it is asked. */
static int64_t offset_bits(Tree *tree, CXCursor field)
{
    const uint64_t *known = intmap_find(&tree->offsets, (uintptr_t)field.data[0]);
    int64_t bits = known ? (int64_t)*known : clang_Cursor_getOffsetOfField(field);
    if (!known)
        *intmap_slot(tree->arena, &tree->offsets, (uintptr_t)field.data[0]) = (uint64_t)bits;
    return bits;
}

static void lower_member(HostLowering *lowering, Node *node)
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
    int64_t bits = offset_bits(tree, named);
    if (clang_Cursor_isAnonymousRecordDecl(record)) {
        const Type *outer =
            object->type->shape == SHAPE_POINTER ? object->type->element : object->type;
        bits = clang_Type_getOffsetOf(outer->handle,
                                      cursor_text(tree->arena, clang_getCursorSpelling(named)));
    }
    if (bits < 0)
        return;
    node->kind = NODE_MEMBER;
    node->offset = bits / 8;
    node->through_reference = tree_type(tree, clang_getCursorType(named))->shape == SHAPE_REFERENCE;
}

static bool is_launch_configuration(HostLowering *lowering, CXCursor cursor)
{
    if (cursor.kind != CXCursor_CallExpr || clang_Cursor_getNumArguments(cursor) != 4)
        return false;
    const char *name = cursor_text(lowering->tree->arena, clang_getCursorSpelling(cursor));
    return text_equal(name, "__cudaPushCallConfiguration") || text_equal(name, "cudaConfigureCall");
}

/* libclang shows a default argument without its expression. */
static void add_argument(HostLowering *lowering, Node *call, CXCursor argument, size_t param)
{
    lower_add_part(lowering, call, argument);
    Node *given = *VEC_LAST(&call->parts);
    if (given->kind == NODE_UNKNOWN && given->parts.count == 0 && call->function &&
        argument.kind == CXCursor_UnexposedExpr && param < call->function->params.count) {
        Node *value =
            tree_initial_value(lowering->tree, call->function->params.items[param]->cursor);
        if (value)
            *VEC_LAST(&call->parts) = value;
    }
}

static CXCursor without_wrapping(HostLowering *lowering, CXCursor cursor)
{
    while (cursor.kind == CXCursor_ParenExpr || cursor.kind == CXCursor_UnexposedExpr) {
        Cursors children = lower_code_in(lowering, cursor);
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

static void lower_call(HostLowering *lowering, Node *node)
{
    Cursors children = lower_code_in(lowering, node->cursor);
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
        node->body = lower_cursor(lowering, children.items[1]);
    }
    size_t skipped = 0;
    if (!node->function || node->kind == NODE_LAUNCH) {
        node->callee = lower_cursor(lowering, children.items[0]);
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

static void lower_list(HostLowering *lowering, Node *node)
{
    node->kind = NODE_LIST;
    Cursors items = lower_code_in(lowering, node->cursor);
    const Type *outer = lowering->listed, *element = node->type;
    while (element->shape == SHAPE_ARRAY)
        element = element->element;
    lowering->listed = type_points_to_function(element) ? element : NULL;
    size_t most = type_may_be_kernel(element) ? MAX_TABLE_ITEMS : MAX_LIST_ITEMS;
    node->is_cut_short = items.count > most;
    for (size_t i = 0; i < items.count && i < most; i++) {
        lower_add_part(lowering, node, items.items[i]);
        Node *item = *VEC_LAST(&node->parts);
        if (item->type->shape == SHAPE_FUNCTION || item->type->handle.kind == CXType_Overload)
            item->type = tree_pointer_to(lowering->tree, NULL);
    }
    lowering->listed = outer;
}

static void lower_unexposed(HostLowering *lowering, Node *node)
{
    Cursors children = cursor_children(lowering->scratch, node->cursor);
    if (children.count == 2 && children.items[0].kind == CXCursor_MemberRef) {
        node->kind = NODE_NAMED;
        node->name = cursor_text(lowering->tree->arena, clang_getCursorSpelling(children.items[0]));
    }
    for (size_t i = 0; i < children.count; i++)
        if (lower_is_code(children.items[i]))
            lower_add_part(lowering, node, children.items[i]);
    if (children.count == 0)
        lower_constant(lowering, node);
    else if (children.count == 1 && node->parts.count == 1 &&
             node->type->handle.kind != CXType_Dependent)
        node->kind = NODE_CAST;
}

/* Expressions within the written type come before the operand. */
static void lower_cast(HostLowering *lowering, Node *node)
{
    Cursors children = lower_code_in(lowering, node->cursor);
    if (children.count == 0)
        return;
    node->kind = NODE_CAST;
    lower_add_part(lowering, node, *VEC_LAST(&children));
}

static void lower_lambda(HostLowering *lowering, Node *node)
{
    lower_parts(lowering, node, NODE_LAMBDA, 0);
    if (node->parts.count > 0)
        node->body = node->parts.items[--node->parts.count];
}

void lower_expression(HostLowering *lowering, Node *node)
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
    case CXCursor_CompoundLiteralExpr:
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
