/* From a line that the IR names to the nodes of the syntax tree that stand on it. Places obey
 * #line, and all that a macro produces stands where the macro is used, as in the IR. */
#ifndef WARPLINT_FRONT_CUDA_SYNTAX_SYNTAX_H
#define WARPLINT_FRONT_CUDA_SYNTAX_SYNTAX_H

#include "base/lexer.h"
#include "front/cuda/cursors.h"
#include "front/cuda/front.h"

typedef struct {
    Loc first, last;
} SyntaxExtent;

/* libclang's cursors do not know their parents. A function's parent is NULL. */
typedef struct SyntaxNode {
    CXCursor cursor;
    const struct SyntaxNode *parent;
} SyntaxNode;

/* Start from one with the arena and the front set. */
typedef struct {
    Arena *arena;
    Front *front;
    CXTranslationUnit tree; /* the one that is indexed; NULL until a line is asked for */
    bool has_requests;      /* the index has what only our requests instantiate */
    Map functions_by_file;
    VEC(CXCursor) functions;
    IntMap answers_by_file; /* these two are kept by facts.c */
    Map rows_by_array;
    Map branchings_by_line; /* kept by guards.c */
} Syntax;

typedef void (*SyntaxVisitor)(const SyntaxNode *node, void *context);

/* Visits the nodes that cover the line, parents first, in each of the user's functions and
 * instantiations. It stops after a function if `*done` is then true. */
void syntax_visit_line(Syntax *syntax, Loc line, SyntaxVisitor visit, void *context,
                       const bool *done);
/* Visits the whole of each function that covers the line; if none does, of every function. */
void syntax_visit_scope(Syntax *syntax, Loc line, SyntaxVisitor visit, void *context);
/* Visits the node and all below it. */
void syntax_visit_all(const SyntaxNode *node, SyntaxVisitor visit, void *context);

SyntaxExtent syntax_extent(const Syntax *syntax, CXCursor cursor);
/* Without typedefs, qualifiers or template parameters. */
enum CXTypeKind syntax_type(CXCursor cursor);
bool syntax_is_system(CXCursor declaration);
/* The expression inside any parentheses and implicit conversions. */
CXCursor syntax_without_conversions(Arena *arena, CXCursor cursor);
/* Whether the call constructs or assigns an object from another of its type. */
bool syntax_is_copy(CXCursor call);
/* False unless the compiler can compute the expression, or the variable's initial value. */
bool syntax_number(CXCursor cursor, double *value);
/* Whether no use of a function's own variable does more than read it, outside `except`. */
bool syntax_is_only_read(CXCursor variable, CXCursor except);

/* The file's text from one place up to another, or up to its end if they are in different files.
 */
Lexer syntax_text(const Syntax *syntax, CXSourceLocation from, CXSourceLocation to);
/* Whether lines that an #if switches off, in the file of this node, hold the word. */
bool syntax_other_builds_mention(const Syntax *syntax, CXCursor cursor, const char *word);

#endif
