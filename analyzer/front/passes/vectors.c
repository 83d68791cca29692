/* Which accesses stay whole?
 *
 * nvcc moves a float4 with one instruction even if a member is unused or unchanged. clang writes a
 * memcpy, which SROA would split into members for later passes to drop one by one. Here the side in
 * memory becomes a vector, and only the variable's side is split. */
#include "front/passes/vectors.h"

#include <llvm-c/Target.h>

#include "base/text.h"

/* 0 unless the copy is of 8 or 16 bytes, and aligned to that at the given operand. */
static unsigned vector_bytes(LLVMValueRef copy, unsigned operand)
{
    LLVMValueRef length = LLVMIsAConstantInt(LLVMGetOperand(copy, 2));
    LLVMAttributeRef alignment =
        LLVMGetCallSiteEnumAttribute(copy, operand + 1, walk_attribute_kind("align"));
    if (!length || !alignment || !LLVMIsNull(LLVMGetOperand(copy, 3)))
        return 0;
    unsigned long long bytes = LLVMConstIntGetZExtValue(length);
    bool fits = (bytes == 8 || bytes == 16) && LLVMGetEnumAttributeValue(alignment) >= bytes;
    return fits ? (unsigned)bytes : 0;
}

/* The type of the variable's first member if that fills a register or two, else a word. */
static LLVMTypeRef element_type(LLVMValueRef variable)
{
    LLVMTypeRef type = LLVMGetAllocatedType(variable);
    for (;;) {
        LLVMTypeKind kind = LLVMGetTypeKind(type);
        if (kind == LLVMArrayTypeKind)
            type = LLVMGetElementType(type);
        else if (kind == LLVMStructTypeKind && LLVMCountStructElementTypes(type) > 0)
            type = LLVMStructGetTypeAtIndex(type, 0);
        else if (kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind ||
                 (kind == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) == 64))
            return type;
        else
            return kind == LLVMPointerTypeKind ? NULL
                                               : LLVMInt32TypeInContext(LLVMGetTypeContext(type));
    }
}

static void rewrite_copy(LLVMBuilderRef builder, LLVMTargetDataRef layout, LLVMValueRef copy)
{
    LLVMValueRef to = LLVMGetOperand(copy, 0), from = LLVMGetOperand(copy, 1);
    LLVMValueRef loaded = LLVMIsAAllocaInst(walk_pointer_base(to));
    LLVMValueRef stored = LLVMIsAAllocaInst(walk_pointer_base(from));
    if (!loaded == !stored)
        return;
    unsigned bytes = vector_bytes(copy, loaded ? 1 : 0);
    LLVMTypeRef element = element_type(loaded ? loaded : stored);
    unsigned count = element ? bytes / (unsigned)LLVMABISizeOfType(layout, element) : 0;
    if (count < 2)
        return;

    LLVMPositionBuilderBefore(builder, copy);
    LLVMTypeRef type = LLVMVectorType(element, count);
    LLVMValueRef vector = loaded ? LLVMBuildLoad2(builder, type, from, "") : LLVMGetPoison(type);
    if (loaded)
        LLVMSetAlignment(vector, bytes);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef index =
            LLVMConstInt(LLVMInt32TypeInContext(LLVMGetTypeContext(type)), i, false);
        LLVMValueRef member =
            LLVMBuildInBoundsGEP2(builder, element, loaded ? to : from, &index, 1, "");
        if (loaded)
            LLVMBuildStore(builder, LLVMBuildExtractElement(builder, vector, index, ""), member);
        else
            vector = LLVMBuildInsertElement(
                builder, vector, LLVMBuildLoad2(builder, element, member, ""), index, "");
    }
    if (stored)
        LLVMSetAlignment(LLVMBuildStore(builder, vector, to), bytes);
    LLVMInstructionEraseFromParent(copy);
}

void vectors_keep_whole(Arena *arena, LLVMModuleRef module)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    for (LLVMValueRef each = LLVMGetFirstFunction(module); each; each = LLVMGetNextFunction(each)) {
        if (!text_starts_with(walk_name(each), "llvm.memcpy"))
            continue;
        Values copies = walk_users(arena, each);
        for (size_t i = 0; i < copies.count; i++)
            if (walk_callee(copies.items[i]) == each)
                rewrite_copy(builder, LLVMGetModuleDataLayout(module), copies.items[i]);
    }
    LLVMDisposeBuilder(builder);
}
