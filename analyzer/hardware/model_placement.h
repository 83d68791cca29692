/* The model's first step: where do the blocks go? Part of model.h. */
#ifndef WARPLINT_HARDWARE_MODEL_PLACEMENT_H
#define WARPLINT_HARDWARE_MODEL_PLACEMENT_H

#include "hardware/facts.h"
#include "hardware/gpu_model.h"
#include "hardware/real.h"

typedef struct {
    Real blocks_per_sm;   /* that fit; 0 if none does */
    Real resident_blocks; /* that an SM holds at once, 1 at least */
    Real waves;           /* that the busiest SM runs, one after another */
    Real crowding;        /* the busiest SM's blocks over the mean one's */
    Real l1_bytes;        /* what the carve-out leaves */
} BlockPlacement;

/* These two restate the limits of occupancy.c without branches; a test holds them equal. */
REAL_FUNCTION Real blocks_by_registers(const Arch *arch, const Real *facts)
{
    Real units = most(round_up(facts[FACT_REGISTERS] / 8), real(1));
    Real file_warps = (float)arch->registers_per_sm / 256 / units;
    float partitions = (float)arch->partitions;
    Real blocks = round_down(file_warps / partitions) * partitions / facts[FACT_BLOCK_WARPS];
    blocks = if_less(round_down(file_warps / 4) * 4, facts[FACT_BLOCK_WARPS], real(0), blocks);
    return if_less(real(MAX_THREAD_REGISTERS), facts[FACT_REGISTERS], real(0), blocks);
}

REAL_FUNCTION Real fitting_blocks(const Arch *arch, const Real *facts, Real block_shared_bytes)
{
    Real blocks = least((float)arch->warps_per_sm / facts[FACT_BLOCK_WARPS],
                        real((float)arch->blocks_per_sm));
    blocks = least(blocks, blocks_by_registers(arch, facts));
    blocks = least(blocks, share(real((float)arch->shared_per_sm_bytes), block_shared_bytes));
    if (arch->barriers_per_sm > 0)
        blocks = least(blocks, share(real((float)arch->barriers_per_sm), facts[FACT_BARRIERS]));
    blocks = if_less(real((float)MAX_BLOCK_THREADS / WARP_SIZE), facts[FACT_BLOCK_WARPS], real(0),
                     blocks);
    return if_less(real((float)arch->shared_per_block_bytes), facts[FACT_SHARED_BYTES], real(0),
                   round_down(blocks));
}

/* The driver takes the smallest carve-out that holds the blocks. */
REAL_FUNCTION Real carveout_bytes(const Carveouts *carveouts, Real shared_bytes)
{
    Real bytes = real((float)carveouts->kb[carveouts->count - 1] * 1024);
    for (uint32_t i = carveouts->count - 1; i-- > 0;) {
        Real smaller = real((float)carveouts->kb[i] * 1024);
        bytes = if_less(smaller, shared_bytes, bytes, smaller);
    }
    return bytes;
}

REAL_FUNCTION void place_blocks(const GpuModel *machine, const Real *facts,
                                BlockPlacement *placement)
{
    const Arch *arch = machine->arch;
    float unit = (float)arch->shared_unit_bytes;
    Real shared_bytes =
        round_up((facts[FACT_SHARED_BYTES] + (float)arch->shared_reserved_bytes) / unit) * unit;
    placement->blocks_per_sm = fitting_blocks(arch, facts, shared_bytes);
    Real room = most(placement->blocks_per_sm, real(1));

    /* Were blocks divisible, they would spread evenly and fill every place. */
    Real whole = facts[FACT_HAS_WHOLE_BLOCKS];
    Real mean = facts[FACT_BLOCKS] / machine->sms, busiest = round_up(mean);
    placement->resident_blocks = least(room, busiest);
    placement->waves = between(mean / room, round_up(busiest / room), whole);

    /* The first blocks end together, and their SM is first in line for as many again. */
    Real unlucky = if_less(room, mean,
                           least(round_up(mean + machine->tuning.spare_blocks), 2 * room), busiest);
    Real longest = most(facts[FACT_IMBALANCE], real(1));
    Real tail = (longest - 1) * machine->tuning.long_block_share * least(mean, room);
    placement->crowding =
        between(real(1), most(most(unlucky, busiest) + tail, longest) / mean, whole);
    placement->l1_bytes =
        (float)arch->l1_and_shared_bytes - carveout_bytes(arch->carveouts, room * shared_bytes);
}

#endif
