/* What ptxas expands a division or a function of the math library into. */
#ifndef WARPLINT_ANALYSIS_WARPS_ROUTINES_H
#define WARPLINT_ANALYSIS_WARPS_ROUTINES_H

#include <stdint.h>

/* Instructions and FLOPs of the usual path, for one thread. */
typedef struct {
    const char *name; /* the C name; "div" and "rcp" for divisions */
    uint16_t fp32, fp64, special, other;
    uint16_t flops_fp32, flops_fp64;
} Routine;

/* NULL if it is not in the table. */
const Routine *routine_find(const char *name);

#endif
