/* Keeps the time that LLVM's load and store vectoriser takes in proportion to a block's length. */
#ifndef WARPLINT_FRONT_PASSES_SEAMS_H
#define WARPLINT_FRONT_PASSES_SEAMS_H

#include "front/passes/walk.h"

/* Returns the instructions that it added, for seams_remove. */
Values seams_insert(Arena *arena, LLVMModuleRef module);
void seams_remove(const Values *seams);

#endif
