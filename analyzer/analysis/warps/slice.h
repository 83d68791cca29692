/* Which values decide an address or a branch? */
#ifndef WARPLINT_ANALYSIS_WARPS_SLICE_H
#define WARPLINT_ANALYSIS_WARPS_SLICE_H

#include "ir/ir.h"

/* By instruction. An index that passes through shared or local memory brings in the stores that
 * may have put it there, unless they store loaded data. */
const bool *slice_compute(Arena *arena, const IrFunction *function);

#endif
