/* Copies of aligned structures such as float4. */
#ifndef WARPLINT_FRONT_PASSES_VECTORS_H
#define WARPLINT_FRONT_PASSES_VECTORS_H

#include "front/passes/walk.h"

/* Turns each such copy between a variable and memory into one vector access. Run it before SROA. */
void vectors_keep_whole(Arena *arena, LLVMModuleRef module);

#endif
