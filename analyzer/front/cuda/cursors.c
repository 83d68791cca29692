#include "front/cuda/cursors.h"

const char *cursor_text(Arena *arena, CXString string)
{
    const char *text = clang_getCString(string);
    const char *copy = arena_strdup(arena, text ? text : "");
    clang_disposeString(string);
    return copy;
}

Loc cursor_loc(Arena *arena, CXSourceLocation location)
{
    CXFile file = NULL;
    Loc loc = {0};
    clang_getFileLocation(location, &file, &loc.line, &loc.column, NULL);
    if (file)
        loc.file = cursor_text(arena, clang_getFileName(file));
    return loc;
}

typedef struct {
    Arena *arena;
    Cursors cursors;
} Gathering;

static enum CXChildVisitResult gather_child(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    Gathering *gathering = data;
    VEC_PUSH(gathering->arena, &gathering->cursors, cursor);
    return CXChildVisit_Continue;
}

static enum CXVisitorResult gather_field(CXCursor cursor, CXClientData data)
{
    gather_child(cursor, cursor, data);
    return CXVisit_Continue;
}

Cursors cursor_children(Arena *arena, CXCursor cursor)
{
    Gathering gathering = {arena};
    clang_visitChildren(cursor, gather_child, &gathering);
    return gathering.cursors;
}

Cursors cursor_fields(Arena *arena, CXType record)
{
    Gathering gathering = {arena};
    clang_Type_visitFields(record, gather_field, &gathering);
    return gathering.cursors;
}
