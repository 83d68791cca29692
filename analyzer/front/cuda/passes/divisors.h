/* LLVM sees that a stride which doubles in a loop is a power of two, and makes a mask of `i %
 * stride`. nvcc divides, at twenty times the cost, unless it unrolls the loop. */
#ifndef WARPLINT_FRONT_CUDA_PASSES_DIVISORS_H
#define WARPLINT_FRONT_CUDA_PASSES_DIVISORS_H

#include "front/cuda/passes/walk.h"

/* Makes the first value of such a stride opaque, if its bound is not a constant. */
void divisors_hide(Arena *arena, LLVMValueRef function);

#endif
