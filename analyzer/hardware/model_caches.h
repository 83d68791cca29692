/* The model's second step: how many bytes get past L1, and past L2? Part of model.h.
 *
 * Caches start cold. A re-read hits if what all the cache's users touch in the meantime fits it. */
#ifndef WARPLINT_HARDWARE_MODEL_CACHES_H
#define WARPLINT_HARDWARE_MODEL_CACHES_H

#include "hardware/model_placement.h"

typedef struct {
    Real l2_read_bytes, l2_write_bytes;
    Real missed_again_bytes, missed_local_bytes; /* of L2's reads: those that L1 once held */
    Real dram_read_bytes, dram_write_bytes;
    /* Of what a wave reads: that which no earlier one has left in the cache. */
    Real l1_cold_share, l2_cold_share;
} Flow;

/* Replacement is not strictly by age, so misses set in gradually. */
REAL_FUNCTION Real miss_share(Real fullness, float first_miss, float all_miss)
{
    return clamp((fullness - first_miss) * (1 / (all_miss - first_miss)), 0, 1);
}

REAL_FUNCTION Real l1_misses(const GpuModel *machine, const BlockPlacement *placement,
                             Real live_bytes)
{
    return miss_share(live_bytes / placement->l1_bytes, machine->tuning.l1_first_miss_share,
                      machine->tuning.l1_all_miss_share);
}

REAL_FUNCTION Real l2_misses(const GpuModel *machine, Real live_bytes)
{
    return miss_share(live_bytes * (1 / machine->l2_bytes), machine->tuning.l2_first_miss_share,
                      machine->tuning.l2_all_miss_share);
}

/* A run of consecutive blocks: its length, what it reads and writes, and what one more adds. */
typedef struct {
    Real blocks, read_bytes, write_bytes, next_read_bytes, next_write_bytes;
} BlockRun;

/* The longest run whose footprint fits, but no shorter than a wave, whose blocks move in step. */
REAL_FUNCTION void find_cached_run(const Real *facts, Real capacity_bytes, Real wave_blocks,
                                   BlockRun *run)
{
    const Real *read = &facts[FACT_RUN_READ_BYTES], *written = &facts[FACT_RUN_WRITE_BYTES];
    const Real *touched = &facts[FACT_RUN_TOUCHED_BYTES];
    *run = (BlockRun){real(1), read[0], written[0], read[0], written[0]};
    for (int i = 1, shorter = 1; i < WORK_RUN_COUNT; i++, shorter *= WORK_RUN_GROWTH) {
        Real more =
            clamp(facts[FACT_BLOCKS] - (float)shorter, 0, (float)shorter * (WORK_RUN_GROWTH - 1));
        Real per_block = share(real(1), more);
        Real fitting = share(capacity_bytes - touched[i - 1], touched[i] - touched[i - 1]);
        Real taken = clamp(most(fitting, (wave_blocks - (float)shorter) * per_block), 0, 1);
        Real more_read = read[i] - read[i - 1], more_written = written[i] - written[i - 1];
        Real reached = taken * more;
        run->blocks += reached;
        run->read_bytes += taken * more_read;
        run->write_bytes += taken * more_written;
        run->next_read_bytes =
            if_less(real(0), reached, more_read * per_block, run->next_read_bytes);
        run->next_write_bytes =
            if_less(real(0), reached, more_written * per_block, run->next_write_bytes);
    }
}

/* Each block finds in L2 what the run before it left. Where even a wave overflows L2, less and less
 * is left, until each wave fetches its whole footprint. */
REAL_FUNCTION void flow_between_blocks(const GpuModel *machine, const Real *facts,
                                       Real resident_blocks, Real wave_blocks, Flow *flow)
{
    BlockRun run;
    find_cached_run(facts, real(machine->l2_bytes * machine->tuning.l2_kept_share), wave_blocks,
                    &run);
    Real later_blocks = facts[FACT_BLOCKS] - run.blocks;
    Real lost = l2_misses(machine, run.read_bytes + run.write_bytes);
    Real read = between(run.next_read_bytes, run.read_bytes / run.blocks, lost);
    /* Blocks that share an SM drift apart from the second wave on, and then share less in L2. */
    Real fullness = run.read_bytes * (1 / machine->l2_bytes);
    Real drift =
        miss_share(fullness * resident_blocks, machine->tuning.drift_first_crowd,
                   machine->tuning.drift_full_crowd) *
        miss_share(fullness, machine->tuning.drift_first_share, machine->tuning.drift_full_share);
    read = between(read, most(facts[FACT_RUN_READ_BYTES], read),
                   lost * drift * machine->tuning.drift_share);
    Real written = between(run.next_write_bytes, run.write_bytes / run.blocks, lost);
    /* A launch that fits as a whole needs each byte once. */
    Real distinct_read = facts[FACT_DISTINCT_READ_BYTES];
    Real distinct_written = facts[FACT_DISTINCT_WRITE_BYTES];
    Real overflow = l2_misses(machine, facts[FACT_DISTINCT_TOUCHED_BYTES]);
    flow->dram_read_bytes =
        between(distinct_read, most(run.read_bytes + later_blocks * read, distinct_read), overflow);
    /* Persistent blocks make their own waves, in a loop over tiles. */
    Real pass_bytes = facts[FACT_PASS_READ_BYTES];
    Real again = if_less(wave_blocks, facts[FACT_BLOCKS], real(0), l2_misses(machine, pass_bytes));
    flow->dram_read_bytes = between(
        flow->dram_read_bytes, most(facts[FACT_PASSES] * pass_bytes, flow->dram_read_bytes), again);
    flow->dram_write_bytes =
        between(distinct_written, most(run.write_bytes + later_blocks * written, distinct_written),
                overflow);
}

/* Over a wave that touches many L2s, even blocks that began together drift out of each other's
 * reach. */
REAL_FUNCTION void flow_in_long_wave(const GpuModel *machine, const Real *facts,
                                     const BlockRun *wave, Flow *flow)
{
    Real apart =
        miss_share((wave->read_bytes + wave->write_bytes) * (1 / machine->l2_bytes),
                   machine->tuning.long_wave_first_share, machine->tuning.long_wave_full_share);
    Real sharers = most(
        share(facts[FACT_BLOCKS] * facts[FACT_RUN_READ_BYTES], flow->dram_read_bytes), real(1));
    flow->dram_read_bytes *=
        sharers / between(sharers, real(1), apart * machine->tuning.long_wave_share);
}

/* What a block touches between two reads of a sector, with the stores that stay in L1. */
REAL_FUNCTION Real reuse_distance(const GpuModel *machine, const Real *facts)
{
    Real stored = least(share(facts[FACT_RUN_WRITE_BYTES], facts[FACT_RUN_READ_BYTES]), real(1));
    return facts[FACT_REUSE_DISTANCE_BYTES] * (1 + stored * machine->tuning.l1_stored_share);
}

REAL_FUNCTION void flow_past_l1(const GpuModel *machine, const Real *facts,
                                const BlockPlacement *placement, Flow *flow)
{
    Real resident = placement->resident_blocks, first_bytes = facts[FACT_FIRST_LOAD_BYTES];
    flow->missed_again_bytes =
        (facts[FACT_LOAD_BYTES] - first_bytes) *
        l1_misses(machine, placement, reuse_distance(machine, facts) * resident);
    flow->missed_local_bytes =
        facts[FACT_LOCAL_LOAD_BYTES] *
        l1_misses(machine, placement, facts[FACT_BLOCK_LOCAL_BYTES] * resident);
    /* The blocks that share an SM move through common data together, even if it does not fit. */
    Real sharers = between(most(facts[FACT_BLOCKS] / machine->sms, real(1)), resident,
                           l1_misses(machine, placement, facts[FACT_COMMON_DATA_BYTES]));
    Real common_bytes = least(facts[FACT_COMMON_LOAD_BYTES], first_bytes);
    Real spared_bytes = common_bytes * (1 - 1 / sharers);
    flow->l1_cold_share =
        1 - share(common_bytes, first_bytes) * most(1 - resident / sharers, real(0));
    flow->l2_read_bytes =
        first_bytes - spared_bytes + flow->missed_again_bytes + flow->missed_local_bytes;
    flow->l2_write_bytes = facts[FACT_STORE_BYTES] + facts[FACT_LOCAL_STORE_BYTES];
}

REAL_FUNCTION void flow_past_l2(const GpuModel *machine, const Real *facts,
                                const BlockPlacement *placement, Flow *flow)
{
    Real wave_blocks = least(placement->resident_blocks * machine->sms, facts[FACT_BLOCKS]);
    flow_between_blocks(machine, facts, placement->resident_blocks, wave_blocks, flow);
    Real global_write_bytes = flow->dram_write_bytes;
    BlockRun wave;
    find_cached_run(facts, real(0), wave_blocks, &wave);
    flow_in_long_wave(machine, facts, &wave, flow);
    Real waves_bytes = most(wave.read_bytes * facts[FACT_BLOCKS] / wave.blocks,
                            facts[FACT_PASSES] * facts[FACT_PASS_READ_BYTES]);
    flow->l2_cold_share = least(share(flow->dram_read_bytes, waves_bytes), real(1));

    /* Data that blocks share is in L2 once, however many of them wait to read it again. */
    Real own_share =
        least(share(facts[FACT_DISTINCT_READ_BYTES], facts[FACT_FIRST_LOAD_BYTES]), real(1));
    Real passing =
        least(share(flow->l2_read_bytes + flow->l2_write_bytes, facts[FACT_LOAD_BYTES]), real(2));
    Real waiting_bytes = facts[FACT_REUSE_DISTANCE_BYTES] * passing * wave_blocks * own_share *
                         machine->tuning.l2_waiting_share;
    flow->dram_read_bytes +=
        flow->missed_again_bytes * own_share * l2_misses(machine, waiting_bytes);

    Real frame_bytes = facts[FACT_BLOCK_LOCAL_BYTES] * wave_blocks;
    Real frames_lost = l2_misses(machine, frame_bytes * machine->tuning.l2_frame_share);
    Real stored_bytes = facts[FACT_LOCAL_STORE_BYTES];
    flow->dram_read_bytes += flow->missed_local_bytes * frames_lost;
    flow->dram_write_bytes += most(stored_bytes * frames_lost, least(frame_bytes, stored_bytes));

    /* The last writes are still in L2 when the kernel ends; a lone sector takes up a whole line. */
    Real dirty_bytes =
        machine->l2_bytes * machine->tuning.l2_dirty_share / (1 + 3 * facts[FACT_LONE_WRITE_SHARE]);
    flow->dram_write_bytes = most(flow->dram_write_bytes - dirty_bytes, real(0));
    flow->dram_read_bytes +=
        least(flow->dram_write_bytes, global_write_bytes) * facts[FACT_PARTIAL_WRITE_SHARE];
}

#endif
