/* How many blocks of a kernel an SM holds, and what would change that. */
#ifndef WARPLINT_HARDWARE_OCCUPANCY_H
#define WARPLINT_HARDWARE_OCCUPANCY_H

#include "hardware/gpu.h"

typedef struct {
    uint32_t threads, registers;
    uint32_t shared_bytes; /* static and dynamic, without the reservation */
    uint32_t barriers;     /* 0 counts as 1 */
} BlockNeeds;

typedef enum {
    LIMITER_WARPS,
    LIMITER_BLOCKS,
    LIMITER_REGISTERS,
    LIMITER_SHARED,
    LIMITER_BARRIERS
} Limiter;

extern const char *const limiter_names[];

typedef struct {
    uint32_t blocks_per_sm, warps_per_sm;
    double percent;
    Limiter limiter;
    uint32_t registers_spare, shared_spare_bytes;     /* what can be added without losing a block */
    uint32_t registers_to_shed, shared_to_shed_bytes; /* to gain a block; 0 if that cannot help */
    uint32_t best_block_threads;
    uint32_t largest_block_threads; /* that can launch at all */
} Occupancy;

uint32_t occupancy_blocks_per_sm(const Arch *arch, BlockNeeds needs);
Occupancy occupancy_compute(const Arch *arch, BlockNeeds needs);

/* The register cap of __launch_bounds__(threads, blocks); 0 if ptxas would ignore `blocks`. */
uint32_t occupancy_register_cap(const Arch *arch, uint32_t threads, uint32_t blocks);

#endif
