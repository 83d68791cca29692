/* The model's third step: how often does a warp wait for global loads, and how long? Part of
 * model.h. */
#ifndef WARPLINT_HARDWARE_MODEL_LOADS_H
#define WARPLINT_HARDWARE_MODEL_LOADS_H

#include "hardware/model_caches.h"

/* A round is a group of a warp's loads that travel together. */
typedef struct {
    Real count, loads_each;
    Real lockstep_count; /* those for which the whole block waits */
} Rounds;

/* A warp has only as many loads in flight as it has registers for. Even without a barrier, a block
 * holds its place until its last warp is done. */
REAL_FUNCTION void count_rounds(const Tuning *tuning, const Real *facts, Rounds *rounds)
{
    Real room = most(facts[FACT_REGISTERS] * tuning->loading_share, real(8));
    room = if_less(real(0), facts[FACT_REGISTERS], room, real(MAX_THREAD_REGISTERS));
    rounds->count = most(facts[FACT_GLOBAL_ROUNDS], facts[FACT_LOADED_WORDS] / room);
    rounds->loads_each = most(facts[FACT_CHAIN_LOADS] / most(rounds->count, real(1e-9F)), real(1));
    rounds->lockstep_count = least(rounds->count, most(facts[FACT_CHAIN_BARRIERS], real(1)));
}

REAL_FUNCTION Real all_load_bytes(const Real *facts)
{
    return facts[FACT_LOAD_BYTES] + facts[FACT_LOCAL_LOAD_BYTES];
}

/* The share of the rounds, of `loads` each, in which one at least is among `bytes`. */
REAL_FUNCTION Real rounds_reaching(const Real *facts, Real bytes, Real loads)
{
    return least(share(bytes, all_load_bytes(facts)) * loads, real(1));
}

/* The loads that a round waits for: at a barrier those of all warps, and any bulk copies. */
REAL_FUNCTION Real awaited_loads(const Real *facts, Real count, Real own_loads)
{
    Real together = share(least(count, facts[FACT_CHAIN_BARRIERS]), count);
    return own_loads * (1 + together * (facts[FACT_BLOCK_WARPS] - 1)) +
           share(facts[FACT_TMA_LOAD_BYTES], count * facts[FACT_BLOCKS]) *
               (1.0F / (WARP_SIZE * 16));
}

/* Warps that read the same data form a convoy: those that hit catch up with the one that misses. So
 * the chance of waiting moves from that of missing to that of `cold` data. */
REAL_FUNCTION Real in_convoy(const Real *facts, Real missing, Real cold, float convoy_share)
{
    return between(missing, most(missing, cold), (1 - facts[FACT_RANDOM_SHARE]) * convoy_share);
}

/* The share of the rounds that wait for L2. A stale one does only if L1 has lost its sectors. */
REAL_FUNCTION Real rounds_past_l1(const Tuning *tuning, const Real *facts, const Flow *flow,
                                  Real count, Real loads)
{
    /* Registers may split a round into several, but not into more than it has fresh loads. */
    Real unsplit = most(facts[FACT_GLOBAL_ROUNDS] - facts[FACT_STALE_ROUNDS], real(1e-9F));
    Real fresh_count = least(unsplit * count / most(facts[FACT_GLOBAL_ROUNDS], unsplit),
                             most(facts[FACT_FRESH_LOADS], unsplit));
    Real fresh_loads =
        awaited_loads(facts, count, most(facts[FACT_FRESH_LOADS] / fresh_count, real(1)));
    Real lost_bytes = flow->missed_again_bytes + flow->missed_local_bytes;
    Real fresh_miss =
        share(flow->l2_read_bytes - lost_bytes, facts[FACT_FRESH_LOAD_BYTES]) * fresh_loads +
        rounds_reaching(facts, lost_bytes, loads);
    Real stale_miss =
        share(lost_bytes, all_load_bytes(facts) - facts[FACT_FIRST_LOAD_BYTES]) * loads;
    return between(
        least(stale_miss, real(1)),
        in_convoy(facts, least(fresh_miss, real(1)), flow->l1_cold_share, tuning->l1_convoy_share),
        least(fresh_count / count, real(1)));
}

/* A round lasts as long as the load that goes farthest. */
REAL_FUNCTION Real round_cycles(const GpuModel *machine, const Real *facts, const Flow *flow,
                                const Rounds *rounds)
{
    const Latencies *latencies = machine->arch->latencies;
    const Tuning *tuning = &machine->tuning;
    Real count = most(rounds->count, real(1e-9F));
    Real loads = awaited_loads(facts, count, rounds->loads_each);
    Real past_l1 = rounds_past_l1(tuning, facts, flow, count, loads);
    Real misses_each =
        most(share(flow->l2_read_bytes, all_load_bytes(facts)) * loads / most(past_l1, real(1e-3F)),
             real(1));
    Real l2_miss = least(share(flow->dram_read_bytes, flow->l2_read_bytes) * misses_each, real(1));
    Real past_l2 =
        past_l1 * in_convoy(facts, l2_miss, flow->l2_cold_share, tuning->l2_convoy_share);
    Real dram_cycles = ((float)latencies->dram_cycles + tuning->miss_cycles) *
                       (1 + tuning->straggler_share * (root(rounds->loads_each) - 1));
    return (float)latencies->l1_cycles +
           past_l1 * (float)(latencies->l2_cycles - latencies->l1_cycles) +
           past_l2 * (dram_cycles - (float)latencies->l2_cycles) +
           share(facts[FACT_TMA_LOAD_BYTES], facts[FACT_LOAD_BYTES]) * tuning->tma_cycles;
}

#endif
