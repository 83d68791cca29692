/* The loops of an LLVM function, which the C API does not expose. */
#ifndef WARPLINT_FRONT_CUDA_PASSES_LOOPS_H
#define WARPLINT_FRONT_CUDA_PASSES_LOOPS_H

#include "base/map.h"
#include "front/cuda/passes/walk.h"

typedef VEC(LLVMBasicBlockRef) Blocks;

typedef struct {
    LLVMBasicBlockRef header, latch;
    Blocks blocks; /* with those of inner loops */
    IntMap members;
} Loop;

typedef VEC(Loop) Loops;

typedef enum {
    TRIPS_UNKNOWN,
    TRIPS_CONSTANT,
    TRIPS_FIXED_STEP,    /* known when the loop is entered, and the step is a constant */
    TRIPS_VARIABLE_STEP, /* known when the loop is entered, after a division */
} TripsKind;

typedef struct {
    TripsKind kind;
    uint64_t count; /* if constant */
    bool may_wrap;  /* the counter could step over the bound and come round again */
    uint64_t most;  /* of a fixed step, if the bound is the lesser of a constant and a value */
    bool widened; /* the counter or its step has fewer bits than the bound, which hides the count */
} Trips;

/* The natural loops, inner ones first. Expects the form that loop-simplify leaves. */
Loops loops_find(Arena *arena, LLVMValueRef function);

bool loop_has_block(const Loop *loop, LLVMBasicBlockRef block);
bool loop_defines(const Loop *loop, LLVMValueRef value);
bool loop_exits_only_at_latch(const Loop *loop);
/* As far as the test at the latch tells. */
Trips loop_trips(const Loop *loop);

#endif
