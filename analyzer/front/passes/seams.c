/* The vectoriser compares each access with all the earlier ones in its block, but starts afresh at
 * a call that might not return. Such calls go into very long blocks while it runs. Accesses on
 * either side of one stay unmerged, so it errs by counting a few too many. */
#include "front/passes/seams.h"

enum { ACCESSES_BETWEEN_SEAMS = 1024 };

static LLVMValueRef insert_seam(LLVMModuleRef module, LLVMValueRef before)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(context), NULL, 0, false);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    LLVMPositionBuilderBefore(builder, before);
    LLVMValueRef call =
        LLVMBuildCall2(builder, type, LLVMAddFunction(module, "", type), NULL, 0, "");
    LLVMDisposeBuilder(builder);
    return call;
}

Values seams_insert(Arena *arena, LLVMModuleRef module)
{
    Values seams = {0};
    Values functions = walk_definitions(arena, module);
    for (size_t f = 0; f < functions.count; f++) {
        Values insts = walk_instructions(arena, functions.items[f]);
        unsigned accesses = 0;
        for (size_t i = 0; i < insts.count; i++) {
            LLVMValueRef inst = insts.items[i];
            if (LLVMIsATerminatorInst(inst)) {
                accesses = 0;
            } else if ((LLVMIsALoadInst(inst) || LLVMIsAStoreInst(inst)) &&
                       accesses++ == ACCESSES_BETWEEN_SEAMS) {
                VEC_PUSH(arena, &seams, insert_seam(module, inst));
                accesses = 1;
            }
        }
    }
    return seams;
}

void seams_remove(const Values *seams)
{
    for (size_t i = 0; i < seams->count; i++) {
        LLVMValueRef callee = LLVMGetCalledValue(seams->items[i]);
        LLVMInstructionEraseFromParent(seams->items[i]);
        LLVMDeleteFunction(callee);
    }
}
