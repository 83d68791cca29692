/* The hardware model: one row for each architecture and one for each product. */
#ifndef WARPLINT_HARDWARE_GPU_H
#define WARPLINT_HARDWARE_GPU_H

#include <stdint.h>

#include "base/vec.h"

enum {
    WARP_SIZE = 32,
    SECTOR_BYTES = 32,
    SHARED_BANKS = 32,
    MAX_BLOCK_THREADS = 1024,
    MAX_THREAD_REGISTERS = 255,
    DEFAULT_SHARED_LIMIT_BYTES = 48 * 1024,
};

typedef struct {
    const char *name; /* "sm_90" */
    uint32_t number;  /* 90 */
    uint32_t warps_per_sm, blocks_per_sm, registers_per_sm, partitions;
    uint32_t shared_per_sm_bytes, shared_per_block_bytes;
    uint32_t shared_reserved_bytes, shared_unit_bytes;
    uint32_t fp32_lanes, fp64_lanes;
    bool uniform_registers;
} Arch;

typedef struct {
    const char *name; /* "h100-sxm" */
    const Arch *arch;
    uint32_t sm_count;
    double clock_mhz;
    double dram_gb_per_s;
    double l2_bytes;
} Gpu;

/* Takes "sm_90", "sm_90a", "compute_90", "90" and "9.0". NULL if unknown. */
const Arch *arch_find(const char *name);
const Arch *arch_table(size_t *count);

/* NULL if unknown. */
const Gpu *gpu_find(const char *name);
const Gpu *gpu_table(size_t *count);
/* The product that stands for an architecture when only that is given. Never NULL. */
const Gpu *gpu_for_arch(const Arch *arch);

#endif
