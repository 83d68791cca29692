#include "front/cuda/syntax/syntax.h"

#include "front/cuda/requests.h"

typedef struct {
    CXCursor cursor;
    uint32_t first_line, last_line;
} IndexedFunction;

typedef VEC(IndexedFunction) IndexedFunctions;

SyntaxExtent syntax_extent(const Syntax *syntax, CXCursor cursor)
{
    CXSourceRange range = clang_getCursorExtent(cursor);
    Definitions *definitions = &syntax->front->definitions;
    return (SyntaxExtent){definitions_place(definitions, clang_getRangeStart(range)),
                          definitions_place(definitions, clang_getRangeEnd(range))};
}

enum CXTypeKind syntax_type(CXCursor cursor)
{
    return clang_getCanonicalType(clang_getCursorType(cursor)).kind;
}

bool syntax_is_system(CXCursor declaration)
{
    return clang_Location_isInSystemHeader(clang_getCursorLocation(declaration));
}

static bool is_function(CXCursor cursor)
{
    return cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_CXXMethod ||
           cursor.kind == CXCursor_Constructor || cursor.kind == CXCursor_Destructor ||
           cursor.kind == CXCursor_ConversionFunction;
}

/* Templates are passed over, since the tree lists each instantiated function by itself. */
static enum CXChildVisitResult index_declaration(CXCursor cursor, CXCursor parent,
                                                 CXClientData data)
{
    (void)parent;
    Syntax *syntax = data;
    if (!clang_isDeclaration(cursor.kind) || cursor.kind == CXCursor_FunctionTemplate ||
        cursor.kind == CXCursor_ClassTemplate ||
        cursor.kind == CXCursor_ClassTemplatePartialSpecialization || syntax_is_system(cursor))
        return CXChildVisit_Continue;
    if (!is_function(cursor))
        return CXChildVisit_Recurse;
    if (!clang_isCursorDefinition(cursor))
        return CXChildVisit_Continue;
    SyntaxExtent extent = syntax_extent(syntax, cursor);
    IndexedFunctions *functions = map_get(&syntax->functions_by_file, extent.last.file);
    if (!functions) {
        functions = ARENA_NEW(syntax->arena, IndexedFunctions);
        map_put(syntax->arena, &syntax->functions_by_file, extent.last.file, functions);
    }
    VEC_PUSH(syntax->arena, &syntax->functions, cursor);
    VEC_PUSH(syntax->arena, functions,
             (IndexedFunction){cursor, extent.first.line, extent.last.line});
    return CXChildVisit_Continue;
}

static void index_tree(Syntax *syntax, bool with_requests)
{
    syntax->tree = with_requests ? syntax->front->fuller_tree : syntax->front->tree;
    syntax->has_requests = with_requests;
    syntax->functions_by_file = (Map){0};
    syntax->functions.count = 0;
    if (with_requests)
        clang_visitChildren(clang_getTranslationUnitCursor(syntax->tree), index_declaration,
                            syntax);
    else
        requests_visit_own(syntax->tree, index_declaration, syntax);
}

typedef struct {
    const SyntaxNode *parent;
    uint32_t line; /* 0: any */
    SyntaxVisitor visit;
    void *context;
} SyntaxWalk;

static uint32_t line_of(CXSourceLocation location)
{
    unsigned line = 0;
    clang_getPresumedLocation(location, NULL, &line, NULL);
    return line;
}

static enum CXChildVisitResult walk_node(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    SyntaxWalk walk = *(const SyntaxWalk *)data;
    if (walk.line > 0) {
        CXSourceRange range = clang_getCursorExtent(cursor);
        if (line_of(clang_getRangeStart(range)) > walk.line ||
            line_of(clang_getRangeEnd(range)) < walk.line)
            return CXChildVisit_Continue;
    }
    SyntaxNode node = {cursor, walk.parent};
    walk.visit(&node, walk.context);
    walk.parent = &node;
    clang_visitChildren(cursor, walk_node, &walk);
    return CXChildVisit_Continue;
}

void syntax_visit_all(const SyntaxNode *node, SyntaxVisitor visit, void *context)
{
    walk_node(node->cursor, node->cursor, &(SyntaxWalk){node->parent, 0, visit, context});
}

static bool visit_covering(const Syntax *syntax, Loc line, SyntaxWalk *walk, const bool *done)
{
    const IndexedFunctions *functions = map_get(&syntax->functions_by_file, line.file);
    bool covered = false;
    for (size_t i = 0; functions && i < functions->count && !*done; i++) {
        const IndexedFunction *function = &functions->items[i];
        if (function->first_line > line.line || function->last_line < line.line)
            continue;
        covered = true;
        walk_node(function->cursor, function->cursor, walk);
    }
    return covered;
}

/* Says whether any function covers the line. If none does, it may lie in a template that only our
 * own requests instantiate. */
static bool visit_functions(Syntax *syntax, Loc line, SyntaxWalk *walk, const bool *done)
{
    if (!line.file || line.line == 0 || !syntax->front->tree)
        return false;
    if (!syntax->tree)
        index_tree(syntax, false);
    if (visit_covering(syntax, line, walk, done))
        return true;
    if (syntax->has_requests || !syntax->front->fuller_tree)
        return false;
    index_tree(syntax, true);
    return visit_covering(syntax, line, walk, done);
}

void syntax_visit_line(Syntax *syntax, Loc line, SyntaxVisitor visit, void *context,
                       const bool *done)
{
    visit_functions(syntax, line, &(SyntaxWalk){NULL, line.line, visit, context}, done);
}

void syntax_visit_scope(Syntax *syntax, Loc line, SyntaxVisitor visit, void *context)
{
    SyntaxWalk walk = {NULL, 0, visit, context};
    if (!visit_functions(syntax, line, &walk, &(bool){false}))
        for (size_t i = 0; i < syntax->functions.count; i++)
            walk_node(syntax->functions.items[i], syntax->functions.items[i], &walk);
}

CXCursor syntax_without_conversions(Arena *arena, CXCursor cursor)
{
    for (Cursors parts;
         (cursor.kind == CXCursor_UnexposedExpr || cursor.kind == CXCursor_ParenExpr) &&
         (parts = cursor_children(arena, cursor)).count == 1;)
        cursor = parts.items[0];
    return cursor;
}

bool syntax_is_copy(CXCursor call)
{
    CXCursor callee = clang_getCursorReferenced(call);
    return clang_CXXConstructor_isCopyConstructor(callee) ||
           clang_CXXConstructor_isMoveConstructor(callee) ||
           clang_CXXMethod_isCopyAssignmentOperator(callee) ||
           clang_CXXMethod_isMoveAssignmentOperator(callee);
}

bool syntax_number(CXCursor cursor, double *value)
{
    CXEvalResult result = clang_Cursor_Evaluate(cursor);
    if (!result)
        return false;
    CXEvalResultKind kind = clang_EvalResult_getKind(result);
    if (kind == CXEval_Int)
        *value = (double)clang_EvalResult_getAsLongLong(result);
    else if (kind == CXEval_Float)
        *value = clang_EvalResult_getAsDouble(result);
    clang_EvalResult_dispose(result);
    return kind == CXEval_Int || kind == CXEval_Float;
}

typedef struct {
    CXCursor variable, except;
    bool only_read;
} UseSearch;

/* A read is an implicit conversion, which libclang does not expose. So is the binding of a const
 * reference, which cannot write either. */
static void check_use(const SyntaxNode *node, void *context)
{
    UseSearch *search = context;
    if (node->cursor.kind != CXCursor_DeclRefExpr ||
        !clang_equalCursors(clang_getCursorReferenced(node->cursor), search->variable))
        return;
    const SyntaxNode *user = node->parent;
    while (user->cursor.kind == CXCursor_ParenExpr)
        user = user->parent;
    if (user->cursor.kind == CXCursor_UnexposedExpr)
        return;
    /* Cursors of one expression differ with the way to it, but for this pointer. */
    while (user && !(clang_isExpression(user->cursor.kind) &&
                     user->cursor.data[1] == search->except.data[1]))
        user = user->parent;
    search->only_read &= user != NULL;
}

bool syntax_is_only_read(CXCursor variable, CXCursor except)
{
    SyntaxNode function = {clang_getCursorSemanticParent(variable)};
    UseSearch search = {variable, except, variable.kind == CXCursor_VarDecl};
    if (!search.only_read || !is_function(function.cursor))
        return false;
    if (!clang_isConstQualifiedType(clang_getCursorType(variable)))
        syntax_visit_all(&function, check_use, &search);
    return search.only_read;
}

Lexer syntax_text(const Syntax *syntax, CXSourceLocation from, CXSourceLocation to)
{
    CXFile file = NULL;
    CXFile last_file = NULL;
    unsigned first = 0;
    unsigned end = 0;
    clang_getFileLocation(from, &file, NULL, NULL, &first);
    clang_getFileLocation(to, &last_file, NULL, NULL, &end);
    size_t size = 0;
    const char *contents = file ? clang_getFileContents(syntax->tree, file, &size) : NULL;
    if (!contents || first > size)
        return (Lexer){0};
    size_t stop = clang_File_isEqual(file, last_file) && end <= size ? end : size;
    return (Lexer){contents + first, contents + (stop > first ? stop : first), contents + first};
}

bool syntax_other_builds_mention(const Syntax *syntax, CXCursor cursor, const char *word)
{
    CXFile file = NULL;
    clang_getFileLocation(clang_getCursorLocation(cursor), &file, NULL, NULL, NULL);
    if (!file)
        return false;
    CXSourceRangeList *ranges = clang_getSkippedRanges(syntax->tree, file);
    bool found = false;
    for (unsigned i = 0; i < ranges->count && !found; i++) {
        Lexer lexer = syntax_text(syntax, clang_getRangeStart(ranges->ranges[i]),
                                  clang_getRangeEnd(ranges->ranges[i]));
        for (Token token; !found && lexer_next(&lexer, &token);)
            found = token_equals(&token, word);
    }
    clang_disposeSourceRangeList(ranges);
    return found;
}
