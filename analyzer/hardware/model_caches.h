/* The model's second step: how many bytes get past L1, and past L2? Part of model.h.
 *
 * Caches start cold. A re-read hits if what all the cache's users touch in the meantime fits it. */
#ifndef WARPLINT_HARDWARE_MODEL_CACHES_H
#define WARPLINT_HARDWARE_MODEL_CACHES_H

#include "hardware/model_placement.h"

typedef struct {
    Real l2_read_bytes, l2_write_bytes;
    Real dram_read_bytes, dram_write_bytes;
} Flow;

/* Replacement is not strictly by age, so misses set in gradually. */
REAL_FUNCTION Real miss_share(Real live_bytes, Real capacity_bytes)
{
    return clamp(live_bytes / capacity_bytes - 0.75F, 0, 1);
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
        run->blocks += taken * more;
        run->read_bytes += taken * more_read;
        run->write_bytes += taken * more_written;
        Real reached = taken * more;
        run->next_read_bytes =
            if_less(real(0), reached, more_read * per_block, run->next_read_bytes);
        run->next_write_bytes =
            if_less(real(0), reached, more_written * per_block, run->next_write_bytes);
    }
}

/* Each block finds in L2 what the run before it left. Where even a wave overflows L2, less and less
 * is left, until each wave fetches its whole footprint. */
REAL_FUNCTION void flow_between_blocks(const Real *facts, Real capacity_bytes, Real wave_blocks,
                                       Flow *flow)
{
    BlockRun run;
    find_cached_run(facts, capacity_bytes, wave_blocks, &run);
    Real later_blocks = facts[FACT_BLOCKS] - run.blocks;
    Real lost = clamp(most(run.read_bytes, run.write_bytes) / capacity_bytes - 1, 0, 1);
    Real read = between(run.next_read_bytes, run.read_bytes / run.blocks, lost);
    Real written = between(run.next_write_bytes, run.write_bytes / run.blocks, lost);
    /* A launch that fits as a whole needs each byte once. */
    Real distinct_read = facts[FACT_DISTINCT_READ_BYTES];
    Real distinct_written = facts[FACT_DISTINCT_WRITE_BYTES];
    Real overflow = miss_share(distinct_read + distinct_written, capacity_bytes);
    overflow = least(4 * overflow, real(1));
    flow->dram_read_bytes =
        between(distinct_read, most(run.read_bytes + later_blocks * read, distinct_read), overflow);
    flow->dram_write_bytes =
        between(distinct_written, most(run.write_bytes + later_blocks * written, distinct_written),
                overflow);
}

REAL_FUNCTION void follow_bytes(const Machine *machine, const Real *facts,
                                const Placement *placement, Flow *flow)
{
    const Tuning *tuning = &machine->tuning;
    Real l1_bytes = placement->l1_bytes * tuning->l1_usable_share;
    Real l2_bytes = real(machine->l2_bytes * tuning->l2_usable_share);
    Real resident = placement->resident_blocks;
    Real wave_blocks = least(resident * machine->sms, facts[FACT_BLOCKS]);

    Real first_bytes = facts[FACT_FIRST_LOAD_BYTES];
    Real again_bytes = facts[FACT_LOAD_BYTES] - first_bytes;
    Real distance = facts[FACT_REUSE_DISTANCE_BYTES];
    Real missed_again_bytes = again_bytes * miss_share(distance * resident, l1_bytes);
    /* The blocks that share an SM move through common data together, even if it does not fit. */
    Real sharers = between(most(facts[FACT_BLOCKS] / machine->sms, real(1)), resident,
                           miss_share(facts[FACT_COMMON_DATA_BYTES], l1_bytes));
    Real spared_bytes = least(facts[FACT_COMMON_LOAD_BYTES], first_bytes) * (1 - 1 / sharers);
    Real local_bytes = facts[FACT_BLOCK_LOCAL_BYTES];
    Real local_missed_bytes =
        facts[FACT_LOCAL_LOAD_BYTES] * miss_share(local_bytes * resident, l1_bytes);
    flow->l2_read_bytes = first_bytes - spared_bytes + missed_again_bytes + local_missed_bytes;
    flow->l2_write_bytes = facts[FACT_STORE_BYTES] + facts[FACT_LOCAL_STORE_BYTES];

    flow_between_blocks(facts, l2_bytes, wave_blocks, flow);
    /* Data that blocks share is in L2 once, however many of them wait to read it again. */
    Real own_share = least(share(facts[FACT_DISTINCT_READ_BYTES], first_bytes), real(1));
    Real local_overflow = miss_share(local_bytes * wave_blocks, l2_bytes);
    flow->dram_read_bytes +=
        missed_again_bytes * own_share * miss_share(distance * wave_blocks * own_share, l2_bytes) +
        local_missed_bytes * local_overflow;
    flow->dram_write_bytes += most(facts[FACT_LOCAL_STORE_BYTES] * local_overflow,
                                   least(local_bytes * wave_blocks, facts[FACT_LOCAL_STORE_BYTES]));

    Real unwritten_bytes =
        least(flow->dram_write_bytes, real(machine->l2_bytes * tuning->l2_dirty_share));
    Real evicted_share = 1 - share(unwritten_bytes, flow->dram_write_bytes);
    flow->dram_read_bytes +=
        facts[FACT_PARTIAL_WRITE_BYTES] * evicted_share * tuning->partial_fill_share;
    flow->dram_write_bytes -= unwritten_bytes;
}

#endif
