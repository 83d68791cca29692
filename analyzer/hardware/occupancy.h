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
    LIMITER_BARRIERS,
    LIMITER_COUNT
} Limiter;

extern const char *const limiter_names[];

typedef struct {
    uint32_t blocks_per_sm, warps_per_sm;
    double percent;
    Limiter limiter;                                  /* of several that tie, the first */
    uint32_t registers_spare, shared_spare_bytes;     /* what can be added without losing a block */
    uint32_t registers_to_shed, shared_to_shed_bytes; /* to gain a block; 0 if that cannot help */
    /* Of the sizes with the most warps, the nearest to the given one. */
    uint32_t best_block_threads;
    uint32_t largest_block_threads; /* that can launch at all */
} Occupancy;

/* The blocks that one resource alone allows; UINT32_MAX if it sets no limit. */
uint32_t occupancy_limit(const Arch *arch, BlockNeeds needs, Limiter limiter);
/* 0 if the block cannot launch. Shared memory above 48 KB counts as opted in. */
uint32_t occupancy_blocks_per_sm(const Arch *arch, BlockNeeds needs);
Occupancy occupancy_compute(const Arch *arch, BlockNeeds needs);

/* How many times the grid fills the GPU; `blocks_per_sm` is not 0. */
double occupancy_waves(const Gpu *gpu, uint32_t blocks_per_sm, double grid_blocks);

/* The register cap of __launch_bounds__(threads, blocks); 0 if ptxas would ignore `blocks`. */
uint32_t occupancy_register_cap(const Arch *arch, uint32_t threads, uint32_t blocks);

#endif
