/* What nvcc's math library functions become once they are inlined. */
#ifndef WARPLINT_IR_ROUTINES_H
#define WARPLINT_IR_ROUTINES_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *name; /* as in C: "sinf" */
    uint16_t instructions;
    uint8_t registers;   /* at its peak, with arguments and result */
    uint8_t frame_bytes; /* for the reduction of a large angle */
    bool branches;       /* so the instructions around it cannot be interleaved with it */
} Routine;

/* NULL for a function that takes only an instruction or two. */
const Routine *routine_find(const char *name);

#endif
