/* A function as ptxas sees it: machine instructions, in regions that are scheduled as a whole. */
#ifndef WARPLINT_ANALYSIS_RESOURCES_MACHINE_H
#define WARPLINT_ANALYSIS_RESOURCES_MACHINE_H

#include "analysis/resources/operands.h"

enum { WORD_BYTES = 4 }; /* of a register */

/* What a step may not pass. */
typedef enum {
    ORDER_NONE,
    ORDER_READ,     /* writes to its space */
    ORDER_WRITE,    /* reads and writes of its space */
    ORDER_MEMORY,   /* any read or write */
    ORDER_ABSOLUTE, /* it expands into branches: see graph.c */
} MemoryOrder;

typedef struct {
    IrId inst;
    IrId first_result, end_result; /* the values that it defines */
    IrIds inputs;                  /* the values that it reads from registers, each once */
    MemoryOrder order;
    uint16_t latency_cycles, issue_cycles;
    uint16_t loose_words;   /* constants and parameters that it must first move into registers */
    uint16_t scratch_words; /* what its expansion takes, with its inputs and results */
} MachineInst;

/* Consecutive blocks, of which all but the first are reached by predication. */
typedef struct {
    IrId first_block, end_block;
    uint32_t first_step, end_step;
    uint32_t loop_depth;
    bool diverged; /* some of the warp's live lanes may be elsewhere */
    IrIds live_in; /* with the phis of its first block */
    IrIds live_out;
} SchedulingRegion;

typedef struct {
    const IrFunction *function;
    const IrFlow *flow;
    const Selected *selected; /* by instruction */
    const Operand *operands;  /* likewise */
    VEC(MachineInst) steps;
    VEC(SchedulingRegion) regions;
} MachineFunction;

/* `callee_words` gives, by the module's function, the registers that a call to it takes.
 * `chosen_words` is the frame's. */
MachineFunction machine_lower(Arena *arena, const Selection *selection,
                              const uint16_t *callee_words, const uint16_t *chosen_words);

#endif
