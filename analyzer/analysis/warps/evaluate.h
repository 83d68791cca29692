/* Pure instructions on the values of a whole block. */
#ifndef WARPLINT_ANALYSIS_WARPS_EVALUATE_H
#define WARPLINT_ANALYSIS_WARPS_EVALUATE_H

#include "analysis/warps/value.h"

enum { MAX_OPERANDS = 8 };

typedef struct {
    const IrInst *inst;
    const IrInst *insts; /* of its function */
    const Value *in[MAX_OPERANDS];
    unsigned count;
    AxisSet exits; /* the loops whose end it may decide */
} Operation;

Value evaluate(Lockstep *lockstep, const Operation *operation);
/* Integers of `bits` bits. */
Value evaluate_compare(Lockstep *lockstep, IrCompare kind, unsigned bits, const Value *a,
                       const Value *b, AxisSet exits);
/* Shuffles and votes. */
Value evaluate_exchange(Lockstep *lockstep, const Operation *operation);
/* A result that we cannot compute. */
Value evaluate_unknown(Lockstep *lockstep, const Operation *operation, IrType type);

#endif
