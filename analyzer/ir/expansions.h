/* What nvcc's math library functions become once they are inlined. */
#ifndef WARPLINT_IR_EXPANSIONS_H
#define WARPLINT_IR_EXPANSIONS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *name; /* as in C: "sinf" */
    uint16_t instructions;
    uint8_t registers;   /* at its peak, with arguments and result */
    uint8_t frame_bytes; /* for the reduction of a large angle */
    bool branches;       /* so the instructions around it cannot be interleaved with it */
} Expansion;

/* NULL for a function that takes only an instruction or two. */
const Expansion *expansion_find(const char *name);

#endif
