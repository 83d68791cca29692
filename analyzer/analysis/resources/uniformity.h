/* Which values the compiler can prove to be the same in all lanes of a warp. */
#ifndef WARPLINT_ANALYSIS_RESOURCES_UNIFORMITY_H
#define WARPLINT_ANALYSIS_RESOURCES_UNIFORMITY_H

#include "ir/flow.h"

typedef struct {
    bool *varies;   /* by instruction */
    bool *diverged; /* by block: some of the warp's live lanes may be elsewhere */
} Uniformity;

Uniformity uniformity_compute(Arena *arena, const IrFunction *function, const IrFlow *flow);

#endif
