/* Which instance does `kernel<64>` name in a braced list?
 *
 * libclang shows such a list as it was written, before overloads were resolved. The answer is the
 * one instance in the file whose integer arguments and type agree with what is written. */
#include "front/cuda/host/tree/lower.h"
#include "front/cuda/requests.h"

static Cursors *instances_of(Tree *tree, CXCursor pattern)
{
    uintptr_t key = (uintptr_t)clang_getCanonicalCursor(pattern).data[0];
    uint64_t *list = intmap_slot(tree->arena, &tree->instances, key);
    if (!*list)
        *list = (uintptr_t)ARENA_NEW(tree->arena, Cursors);
    return intmap_pointer(*list);
}

static enum CXChildVisitResult gather_instance(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    Tree *tree = data;
    if (clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)))
        return CXChildVisit_Continue;
    if (cursor.kind == CXCursor_FunctionDecl && clang_Cursor_getNumTemplateArguments(cursor) > 0) {
        Cursors *instances = instances_of(tree, clang_getSpecializedCursorTemplate(cursor));
        VEC_PUSH(tree->arena, instances, cursor);
    }
    return cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec
               ? CXChildVisit_Recurse
               : CXChildVisit_Continue;
}

static Cursors instances_among(const HostLowering *lowering, CXCursor overloads)
{
    Cursors all = {0};
    for (unsigned i = 0; i < clang_getNumOverloadedDecls(overloads); i++) {
        const Cursors *own = instances_of(lowering->tree, clang_getOverloadedDecl(overloads, i));
        for (size_t j = 0; j < own->count; j++)
            VEC_PUSH(lowering->scratch, &all, own->items[j]);
    }
    return all;
}

/* Those that are left to their defaults are not compared. */
static bool has_integers(Tree *tree, CXCursor instance, const Cursors *written)
{
    Type integer = {.shape = SHAPE_NUMBER, .scalar = SCALAR_LONG};
    size_t next = 0;
    for (unsigned i = 0;
         (int)i < clang_Cursor_getNumTemplateArguments(instance) && next < written->count; i++) {
        if (clang_Cursor_getTemplateArgumentKind(instance, i) != CXTemplateArgumentKind_Integral)
            continue;
        const Term *value = tree_fold(tree, written->items[next++], &integer);
        /* libclang gives true as -1. */
        long long own = clang_Cursor_getTemplateArgumentValue(instance, i);
        if (value && value->value.integer != own &&
            (uint64_t)value->value.integer !=
                clang_Cursor_getTemplateArgumentUnsignedValue(instance, i))
            return false;
    }
    return true;
}

Cursors tree_instances_named(Tree *tree, Arena *arena, CXCursor name)
{
    if (!tree->has_instances)
        requests_visit_own(tree->unit, gather_instance, tree);
    tree->has_instances = true;
    HostLowering lowering = {tree, arena};
    Cursors instances = instances_among(&lowering, clang_getCursorReferenced(name));
    Cursors written = lower_code_in(&lowering, name), named = {0};
    for (size_t i = 0; i < instances.count; i++)
        if (has_integers(tree, instances.items[i], &written))
            VEC_PUSH(arena, &named, instances.items[i]);
    return named;
}

CXCursor lower_resolve_overload(HostLowering *lowering, CXCursor name, const Type *pointer)
{
    Tree *tree = lowering->tree;
    CXCursor found = clang_getNullCursor();
    Cursors instances = tree_instances_named(tree, lowering->scratch, name);
    for (size_t i = 0; i < instances.count; i++) {
        CXCursor instance = instances.items[i];
        if (pointer && tree_type(tree, clang_getCursorType(instance)) != pointer->element)
            continue;
        if (!clang_Cursor_isNull(found) &&
            tree_function(tree, found) != tree_function(tree, instance))
            return clang_getNullCursor();
        found = instance;
    }
    return found;
}
