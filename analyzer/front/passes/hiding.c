#include "front/passes/hiding.h"

#include "base/text.h"

#define HIDER_PREFIX "warplint.hide."

enum { MANY_USES = 2048, USES_OF_A_COPY = 256 };

LLVMValueRef hiding_hide(Arena *arena, LLVMValueRef value, LLVMValueRef before)
{
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(before));
    LLVMModuleRef module = LLVMGetGlobalParent(function);
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMTypeRef signature = LLVMFunctionType(type, &type, 1, false);
    const char *name = arena_printf(arena, HIDER_PREFIX "i%u", LLVMGetIntTypeWidth(type));
    LLVMValueRef hider = LLVMGetNamedFunction(module, name);
    if (!hider)
        hider = LLVMAddFunction(module, name, signature);
    LLVMBuilderRef builder = walk_new_builder(function);
    LLVMPositionBuilderBefore(builder, before);
    LLVMValueRef call = LLVMBuildCall2(builder, signature, hider, &value, 1, "");
    LLVMDisposeBuilder(builder);
    return call;
}

static bool has_many_uses(LLVMValueRef value)
{
    unsigned count = 0;
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
        count++;
    return count > MANY_USES;
}

static void spread(Arena *arena, LLVMValueRef value)
{
    LLVMValueRef next = LLVMGetNextInstruction(value);
    while (LLVMIsAPHINode(next))
        next = LLVMGetNextInstruction(next);
    Values users = walk_users(arena, value);
    LLVMValueRef copy = NULL;
    for (size_t i = 0; next && i < users.count; i++) {
        if (i % USES_OF_A_COPY == 0)
            copy = hiding_hide(arena, value, next);
        walk_replace_operand(users.items[i], value, copy);
    }
}

void hiding_spread_uses(Arena *arena, LLVMValueRef function)
{
    Values insts = walk_instructions(arena, function);
    for (size_t i = 0; i < insts.count; i++)
        if (LLVMGetTypeKind(LLVMTypeOf(insts.items[i])) == LLVMIntegerTypeKind &&
            has_many_uses(insts.items[i]))
            spread(arena, insts.items[i]);
}

void hiding_reveal(Arena *arena, LLVMValueRef function)
{
    Values insts = walk_instructions(arena, function);
    for (size_t i = 0; i < insts.count; i++) {
        LLVMValueRef callee = walk_callee(insts.items[i]);
        if (!callee || !text_starts_with(walk_name(callee), HIDER_PREFIX))
            continue;
        LLVMReplaceAllUsesWith(insts.items[i], LLVMGetOperand(insts.items[i], 0));
        LLVMInstructionEraseFromParent(insts.items[i]);
    }
}
