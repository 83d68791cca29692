/* Which branches keep some threads of every block from a barrier, on purpose?
 *
 * The optimised IR shows what a condition depends on, through any cast, helper or constant. But it
 * gives `if (t < 64) { ...barrier... }` and `if (t >= 64) return; ...barrier...` the same code, so
 * the syntax tree says which was written. In doubt, a branch is no guard. */
#include "front/cuda/syntax/questions.h"

enum {
    ON_THREAD = 1 << 0,
    ON_INPUT = 1 << 1, /* an argument, or the block's place in the grid */
    ON_DATA = 1 << 2,
    MIXED_TEST = 1 << 3, /* a comparison of the thread index with an input */
};

static uint8_t dependence_of_special(IrSpecial special)
{
    if (special <= SPECIAL_THREAD_Z || special == SPECIAL_LANE || special == SPECIAL_WARP)
        return ON_THREAD;
    return special >= SPECIAL_BLOCK_DIM_X && special <= SPECIAL_BLOCK_DIM_Z ? 0 : ON_INPUT;
}

/* One pass in reverse postorder, so a loop's counter has the dependence of its first value. One
 * that starts from an input, as the stride of a reduction may, takes many values whatever that is.
 */
static uint8_t *find_dependences(Arena *arena, const IrFunction *function)
{
    uint8_t *dependences = ARENA_ARRAY(arena, uint8_t, function->insts.count);
    for (IrId id = 0; id < function->insts.count; id++) {
        const IrInst *inst = &function->insts.items[id];
        uint8_t dependence = 0;
        bool is_counter = false;
        for (uint32_t i = 0; i < inst->operand_count; i++) {
            dependence |= dependences[inst->operands[i]];
            is_counter |= inst->op == IR_PHI && inst->operands[i] >= id;
        }
        if (inst->op == IR_SPECIAL)
            dependence = dependence_of_special((IrSpecial)inst->kind);
        else if (inst->op == IR_PARAM || (inst->op == IR_LOAD && inst->space == SPACE_PARAM))
            dependence = ON_INPUT;
        else if (ir_is_access(inst) || inst->op == IR_CALL || inst->op == IR_OPAQUE)
            dependence = ON_DATA;
        else if (is_counter && dependence == ON_INPUT)
            dependence = 0;
        else if ((inst->op == IR_ICMP || inst->op == IR_FCMP || inst->op == IR_SWITCH) &&
                 dependence & ON_THREAD && dependence & ON_INPUT)
            dependence |= MIXED_TEST;
        dependences[id] = dependence;
    }
    return dependences;
}

/* An `if` or a loop, as one or more instantiations have it. */
typedef struct {
    SyntaxExtent extent;
    Loc first_jump; /* out of it; no place if there is none */
} Branching;

typedef VEC(Branching) Branchings;

typedef struct {
    Syntax *syntax;
    uint32_t line;
    Branchings *found;
} HeadSearch;

typedef struct {
    const Syntax *syntax;
    const SyntaxNode *statement;
    Loc first;
} JumpSearch;

static bool is_loop(CXCursor cursor)
{
    return cursor.kind == CXCursor_ForStmt || cursor.kind == CXCursor_WhileStmt ||
           cursor.kind == CXCursor_DoStmt || cursor.kind == CXCursor_CXXForRangeStmt;
}

static void check_jump(const SyntaxNode *node, void *context)
{
    JumpSearch *search = context;
    enum CXCursorKind kind = node->cursor.kind;
    bool is_local = kind == CXCursor_BreakStmt || kind == CXCursor_ContinueStmt;
    if (!is_local && kind != CXCursor_ReturnStmt && kind != CXCursor_GotoStmt)
        return;
    for (const SyntaxNode *outer = node->parent; outer != search->statement->parent;
         outer = outer->parent)
        if (outer->cursor.kind == CXCursor_LambdaExpr ||
            (is_local && (is_loop(outer->cursor) || outer->cursor.kind == CXCursor_SwitchStmt)))
            return;
    if (!search->first.file)
        search->first = syntax_extent(search->syntax, node->cursor).first;
}

/* Whether the line is among those of the statement's condition. */
static bool is_on_head(const HeadSearch *search, CXCursor statement)
{
    Cursors parts = cursor_children(search->syntax->arena, statement);
    if (parts.count < 2)
        return false;
    if (statement.kind == CXCursor_DoStmt)
        return search->line >= syntax_extent(search->syntax, parts.items[0]).last.line;
    size_t body = 1;
    while (body + 1 < parts.count && !clang_isStatement(parts.items[body].kind))
        body++;
    return search->line <= syntax_extent(search->syntax, parts.items[body]).first.line;
}

static void note_statement(const SyntaxNode *node, void *context)
{
    HeadSearch *search = context;
    if ((node->cursor.kind != CXCursor_IfStmt && !is_loop(node->cursor)) ||
        !is_on_head(search, node->cursor))
        return;
    JumpSearch jumps = {search->syntax, node};
    syntax_visit_all(node, check_jump, &jumps);
    Branching own = {syntax_extent(search->syntax, node->cursor), jumps.first};
    const Branching *last = search->found->count ? VEC_LAST(search->found) : NULL;
    if (!last || loc_compare(last->extent.first, own.extent.first) != 0 ||
        loc_compare(last->first_jump, own.first_jump) != 0)
        VEC_PUSH(search->syntax->arena, search->found, own);
}

/* Kept, since every instantiation of a template asks, and the answer takes a walk through all. */
static const Branchings *headed_at(Syntax *syntax, Loc at)
{
    const char *key = arena_printf(syntax->arena, "%u %s", at.line, at.file);
    Branchings *found = map_get(&syntax->branchings_by_line, key);
    if (!found) {
        found = ARENA_NEW(syntax->arena, Branchings);
        map_put(syntax->arena, &syntax->branchings_by_line, key, found);
        syntax_visit_line(syntax, at, note_statement, &(HeadSearch){syntax, at.line, found},
                          &(bool){false});
    }
    return found;
}

/* `barriers` has the calls that lead to each, too. */
static bool is_guard(const Branchings *statements, const SourceLines *barriers)
{
    bool holds_barrier = false;
    for (size_t s = 0; s < statements->count; s++) {
        const Branching *statement = &statements->items[s];
        Loc end = statement->extent.last;
        for (size_t i = 0; i < barriers->count; i++) {
            Loc at = barriers->items[i];
            if (loc_compare(statement->extent.first, at) <= 0 && loc_compare(at, end) <= 0) {
                end = at;
                holds_barrier = true;
            }
        }
        if (statement->first_jump.file && loc_compare(statement->first_jump, end) <= 0)
            return false;
    }
    return holds_barrier;
}

static SourceLines find_barriers(Arena *arena, const IrFunction *function)
{
    SourceLines barriers = {0};
    for (size_t i = 0; i < function->insts.count; i++) {
        const IrInst *inst = &function->insts.items[i];
        if ((inst->op == IR_BARRIER && inst->kind == BARRIER_BLOCK) ||
            (inst->op == IR_CALL && inst->index != IR_NONE))
            for (const IrLoc *loc = inst->loc; loc; loc = loc->caller)
                VEC_PUSH(arena, &barriers, loc->at);
    }
    return barriers;
}

void guards_find(Syntax *syntax, const IrFunction *function, SourceLines *guards)
{
    Arena *scratch = arena_new();
    SourceLines barriers = find_barriers(scratch, function);
    const uint8_t *dependences = barriers.count ? find_dependences(scratch, function) : NULL;
    SourceLines asked = {0};
    for (size_t i = 0; dependences && i < function->blocks.count; i++) {
        IrId last = function->blocks.items[i].end - 1;
        Loc at = ir_user_loc(&function->insts.items[last]);
        IrOp op = function->insts.items[last].op;
        if ((op != IR_BRANCH && op != IR_SWITCH) || (dependences[last] & ~ON_INPUT) != ON_THREAD ||
            source_lines_contain(&asked, at))
            continue;
        VEC_PUSH(scratch, &asked, at);
        if (at.file && is_guard(headed_at(syntax, at), &barriers))
            VEC_PUSH(syntax->arena, guards, at);
    }
    arena_free(scratch);
}
