#include "front/cuda/passes/divisors.h"

#include "front/cuda/passes/opaque.h"

/* The phi that a value is, or is a constant multiple of; else NULL. */
static LLVMValueRef stride_of(LLVMValueRef value)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    if (opcode != LLVMMul && opcode != LLVMShl)
        return LLVMIsAPHINode(value);
    LLVMValueRef a = LLVMGetOperand(value, 0), b = LLVMGetOperand(value, 1);
    return LLVMIsAConstantInt(b)   ? LLVMIsAPHINode(a)
           : LLVMIsAConstantInt(a) ? LLVMIsAPHINode(b)
                                   : NULL;
}

static bool has_unknown_bound(Arena *arena, LLVMValueRef stride)
{
    Values users = walk_users(arena, stride);
    for (size_t i = 0; i < users.count; i++) {
        LLVMValueRef test = users.items[i];
        if (LLVMIsAICmpInst(test) &&
            LLVMGetInstructionParent(test) == LLVMGetInstructionParent(stride))
            return !LLVMIsAConstant(LLVMGetOperand(test, LLVMGetOperand(test, 0) == stride));
    }
    return false;
}

void divisors_hide(Arena *arena, LLVMValueRef function)
{
    Values insts = walk_instructions(arena, function);
    for (size_t i = 0; i < insts.count; i++) {
        LLVMOpcode opcode = LLVMGetInstructionOpcode(insts.items[i]);
        bool divides =
            opcode == LLVMURem || opcode == LLVMUDiv || opcode == LLVMSRem || opcode == LLVMSDiv;
        LLVMValueRef stride = divides ? stride_of(LLVMGetOperand(insts.items[i], 1)) : NULL;
        if (!stride || LLVMCountIncoming(stride) != 2 || !has_unknown_bound(arena, stride))
            continue;
        for (unsigned edge = 0; edge < 2; edge++) {
            LLVMValueRef first = LLVMGetIncomingValue(stride, edge);
            LLVMValueRef next = LLVMGetIncomingValue(stride, 1 - edge);
            LLVMValueRef entry = LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(stride, edge));
            if (LLVMIsAConstantInt(first) && stride_of(next) == stride)
                LLVMSetOperand(stride, edge, opaque_wrap(arena, first, entry));
        }
    }
}
