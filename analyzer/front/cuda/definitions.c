/* Line tables give a function's line and nothing of its variables, so the rest comes from the
 * syntax tree. Places obey #line, as they do in the IR. */
#include "front/cuda/definitions.h"

#include <string.h>

#include "base/lexer.h"
#include "base/path.h"
#include "front/cuda/cursors.h"
#include "front/cuda/requests.h"

Loc definitions_place(Definitions *definitions, CXSourceLocation location)
{
    CXString file;
    Loc at = {0};
    clang_getPresumedLocation(location, &file, &at.line, &at.column);
    const char *path = cursor_text(definitions->arena, file);
    at.file = map_get(&definitions->resolved_paths, path);
    if (!at.file) {
        at.file = path_resolve(definitions->arena, path);
        map_put(definitions->arena, &definitions->resolved_paths, path, (void *)at.file);
    }
    return at;
}

typedef struct {
    bool global, device, shared;
} Spaces;

static enum CXChildVisitResult visit_attribute(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    Spaces *spaces = data;
    spaces->global |= cursor.kind == CXCursor_CUDAGlobalAttr;
    spaces->device |= cursor.kind == CXCursor_CUDADeviceAttr;
    spaces->shared |= cursor.kind == CXCursor_CUDASharedAttr;
    return CXChildVisit_Continue;
}

static Spaces spaces_of(CXCursor cursor)
{
    Spaces spaces = {0};
    clang_visitChildren(cursor, visit_attribute, &spaces);
    return spaces;
}

static const char *qualified_name(Arena *arena, CXCursor cursor, const char *name)
{
    for (CXCursor scope = clang_getCursorSemanticParent(cursor); clang_isDeclaration(scope.kind);
         scope = clang_getCursorSemanticParent(scope))
        if (scope.kind == CXCursor_Namespace && !clang_Cursor_isAnonymous(scope))
            name = arena_printf(arena, "%s::%s", cursor_text(arena, clang_getCursorSpelling(scope)),
                                name);
    return name;
}

static const char *key_of(Arena *arena, Loc at, const char *name)
{
    return arena_printf(arena, "%s:%u:%s", at.file, at.line, name);
}

static Definition *definition_of(Definitions *definitions, CXCursor cursor)
{
    Arena *arena = definitions->arena;
    const char *name = cursor_text(arena, clang_getCursorSpelling(cursor));
    Loc at = definitions_place(definitions, clang_getCursorLocation(cursor));
    const char *key = key_of(arena, at, name);
    Definition *definition = map_get(&definitions->by_place, key);
    if (definition)
        return definition;
    CXSourceRange extent = clang_getCursorExtent(cursor);
    uint32_t first_line = definitions_place(definitions, clang_getRangeStart(extent)).line;
    uint32_t last_line = definitions_place(definitions, clang_getRangeEnd(extent)).line;
    definition = ARENA_NEW(arena, Definition);
    *definition =
        (Definition){.name = name,
                     .family = qualified_name(arena, cursor, name),
                     .at = at,
                     .first_line = first_line && first_line < at.line ? first_line : at.line,
                     .last_line = last_line > at.line ? last_line : at.line,
                     .cursor = cursor,
                     .is_template = cursor.kind == CXCursor_FunctionTemplate};
    map_put(arena, &definitions->by_place, key, definition);
    VEC_PUSH(arena, &definitions->kernels, definition);
    return definition;
}

typedef struct {
    Definitions *definitions;
    IntMap seen; /* an explicit instantiation is listed more than once */
} KernelWalk;

static bool is_scope(CXCursor cursor)
{
    return cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec ||
           cursor.kind == CXCursor_UnexposedDecl;
}

/* clang parses a template's body only to instantiate it, and until then takes it for a prototype.
 */
static bool is_definition(CXTranslationUnit tree, CXCursor cursor)
{
    if (cursor.kind != CXCursor_FunctionTemplate ||
        !clang_Cursor_isNull(clang_getCursorDefinition(cursor)))
        return clang_isCursorDefinition(cursor);
    CXFile file = NULL;
    unsigned offset = 0;
    clang_getFileLocation(clang_getRangeEnd(clang_getCursorExtent(cursor)), &file, NULL, NULL,
                          &offset);
    size_t size = 0;
    const char *contents = file ? clang_getFileContents(tree, file, &size) : NULL;
    if (!contents || offset > size)
        return false;
    Lexer lexer = {contents + offset, contents + size, contents + offset};
    for (Token token; lexer_next(&lexer, &token);)
        if (token.kind != TOKEN_COMMENT && !token.in_directive)
            return !token_equals(&token, ";");
    return true;
}

static enum CXChildVisitResult visit_kernel(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    KernelWalk *walk = data;
    if (is_scope(cursor))
        return CXChildVisit_Recurse;
    if ((cursor.kind != CXCursor_FunctionDecl && cursor.kind != CXCursor_FunctionTemplate) ||
        !spaces_of(cursor).global || !is_definition(walk->definitions->tree, cursor) ||
        (*intmap_slot(walk->definitions->arena, &walk->seen, (uintptr_t)cursor.data[0]))++ > 0)
        return CXChildVisit_Continue;
    CXCursor pattern = clang_getCursorDefinition(clang_getSpecializedCursorTemplate(cursor));
    Definition *template =
        clang_Cursor_isNull(pattern) ? NULL : definition_of(walk->definitions, pattern);
    Definition *own = definition_of(walk->definitions, cursor);
    if (template) {
        template->instantiations += own == template;
        template->specialisations += own != template;
    }
    return CXChildVisit_Continue;
}

Definitions definitions_find(Arena *arena, CXTranslationUnit tree)
{
    Definitions definitions = {.arena = arena, .tree = tree};
    KernelWalk walk = {&definitions};
    if (tree)
        requests_visit_own(tree, visit_kernel, &walk);
    return definitions;
}

void definitions_renew(Definitions *definitions, CXTranslationUnit tree)
{
    Definitions earlier = *definitions;
    *definitions = definitions_find(earlier.arena, tree);
    for (size_t i = 0; i < definitions->kernels.count; i++) {
        Definition *definition = definitions->kernels.items[i];
        const Definition *known = definitions_match(&earlier, definition->at, definition->name);
        if (known) {
            definition->requested = known->requested;
            definition->float_error = known->float_error;
            definition->tried_with_float = known->tried_with_float;
        }
    }
}

static const char *unqualified(const char *name)
{
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

Definition *definitions_match(const Definitions *definitions, Loc at, const char *family)
{
    if (!at.file)
        return NULL;
    return map_get(&definitions->by_place, key_of(definitions->arena, at, unqualified(family)));
}

typedef struct Declared {
    Loc at;
    uint32_t last_line;          /* of the function that declares the variable; 0 if none does */
    const struct Declared *next; /* of the same name */
} Declared;

typedef struct {
    Definitions *definitions;
    Map wanted, by_name;
    CXCursor function; /* null outside all functions */
} VariableWalk;

static void note_variable(VariableWalk *walk, CXCursor cursor)
{
    Definitions *definitions = walk->definitions;
    const char *name = cursor_text(definitions->arena, clang_getCursorSpelling(cursor));
    if (!map_get(&walk->wanted, name))
        return;
    Declared *declared = ARENA_NEW(definitions->arena, Declared);
    *declared = (Declared){.at = definitions_place(definitions, clang_getCursorLocation(cursor)),
                           .next = map_get(&walk->by_name, name)};
    if (!clang_Cursor_isNull(walk->function)) {
        CXSourceRange extent = clang_getCursorExtent(walk->function);
        declared->last_line = definitions_place(definitions, clang_getRangeEnd(extent)).line;
    }
    map_put(definitions->arena, &walk->by_name, name, declared);
}

static bool is_function(CXCursor cursor)
{
    return cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_FunctionTemplate ||
           cursor.kind == CXCursor_CXXMethod || cursor.kind == CXCursor_Constructor;
}

static enum CXChildVisitResult visit_variable(CXCursor cursor, CXCursor parent, CXClientData data)
{
    VariableWalk *walk = data;
    bool in_function = !clang_Cursor_isNull(walk->function);
    if ((cursor.kind == CXCursor_VarDecl && (in_function || spaces_of(cursor).shared)) ||
        (cursor.kind == CXCursor_ParmDecl && in_function))
        note_variable(walk, cursor);
    if (in_function)
        return clang_isExpression(cursor.kind) && cursor.kind != CXCursor_LambdaExpr &&
                       parent.kind != CXCursor_VarDecl
                   ? CXChildVisit_Continue
                   : CXChildVisit_Recurse;
    if (!is_function(cursor))
        return clang_isDeclaration(cursor.kind) ? CXChildVisit_Recurse : CXChildVisit_Continue;
    /* An instantiation repeats its template, and has the same place. */
    CXCursor pattern = clang_getCursorDefinition(clang_getSpecializedCursorTemplate(cursor));
    Spaces spaces = spaces_of(cursor);
    if ((spaces.global || spaces.device) &&
        !clang_equalLocations(clang_getCursorLocation(pattern), clang_getCursorLocation(cursor))) {
        walk->function = cursor;
        clang_visitChildren(cursor, visit_variable, walk);
        walk->function = clang_getNullCursor();
    }
    return CXChildVisit_Continue;
}

/* The latest declaration before the use, in the innermost function of its chain that has one. */
static const Declared *declared_for_use(const Declared *candidates, const IrLoc *use)
{
    for (; use; use = use->caller)
        for (const Declared *declared = candidates; declared; declared = declared->next)
            if (text_equal(declared->at.file, use->at.file) && declared->at.line <= use->at.line &&
                use->at.line <= declared->last_line)
                return declared;
    return NULL;
}

static bool needs_place(const IrVariable *variable)
{
    return !variable->declared.file && variable->name &&
           (variable->space == SPACE_SHARED || variable->space == SPACE_LOCAL);
}

static void place_by_uses(const VariableWalk *walk, IrModule *module, const IrFunction *function)
{
    for (size_t i = 0; i < function->insts.count; i++) {
        const IrInst *inst = &function->insts.items[i];
        for (uint32_t o = 0; inst->loc && o < inst->operand_count; o++) {
            const IrInst *operand = &function->insts.items[inst->operands[o]];
            if (operand->op != IR_ADDRESS || !needs_place(&module->variables.items[operand->index]))
                continue;
            IrVariable *variable = &module->variables.items[operand->index];
            const Declared *declared =
                declared_for_use(map_get(&walk->by_name, variable->name), inst->loc);
            if (declared)
                variable->declared = declared->at;
        }
    }
}

void definitions_place_variables(Definitions *definitions, IrModule *module)
{
    VariableWalk walk = {.definitions = definitions, .function = clang_getNullCursor()};
    for (size_t i = 0; i < module->variables.count; i++)
        if (needs_place(&module->variables.items[i]))
            map_add(definitions->arena, &walk.wanted, module->variables.items[i].name);
    if (walk.wanted.count == 0)
        return;
    requests_visit_own(definitions->tree, visit_variable, &walk);
    for (size_t i = 0; i < module->functions.count; i++)
        place_by_uses(&walk, module, &module->functions.items[i]);
    /* What is left is declared outside all functions, or else has but one candidate. */
    for (size_t i = 0; i < module->variables.count; i++) {
        IrVariable *variable = &module->variables.items[i];
        const Declared *first =
            needs_place(variable) ? map_get(&walk.by_name, variable->name) : NULL;
        for (const Declared *declared = first; declared; declared = declared->next)
            if (!first->next || (declared->last_line == 0 && variable->space == SPACE_SHARED))
                variable->declared = declared->at;
    }
}
