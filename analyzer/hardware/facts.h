/* A launch boiled down to the one flat row of numbers that the scoring pass reads. Nothing in a row
 * depends on the GPU, so it is made once and scored on any number of them. */
#ifndef WARPLINT_HARDWARE_FACTS_H
#define WARPLINT_HARDWARE_FACTS_H

#include "hardware/occupancy.h"
#include "hardware/work.h"

/* Counts are totals over the launch unless they say otherwise. */
typedef enum {
    FACT_BLOCKS,
    FACT_BLOCK_WARPS,
    FACT_REGISTERS,
    FACT_SHARED_BYTES,
    FACT_BARRIERS,
    FACT_IMBALANCE, /* the busiest block over the mean one */

    /* Warp instructions. */
    FACT_INSTRUCTIONS,
    FACT_FP32,
    FACT_FP64,
    FACT_HALF,
    FACT_INTEGER, /* those that the FP32 unit cannot take */
    FACT_SPECIAL,
    FACT_MEMORY,          /* those that L1 or shared memory serves */
    FACT_WARPGROUP_SHARE, /* of the tensor cores' FLOPs: those of wgmma */

    FACT_L1_CYCLES,      /* of the path that L1 and shared memory have in common */
    FACT_L1_LOAD_CYCLES, /* of those, the ones for global loads */
    FACT_COPY_CYCLES,    /* of those, the ones for cp.async */
    FACT_ASYNC_CYCLES,   /* beside those: wgmma's operands, and bulk copies */
    FACT_REFETCHED_SECTORS,
    FACT_CONSTANT_CYCLES,
    FACT_CONSTANT_WORDS, /* see Work.indexed_constant_words */
    FACT_CONSTANT_BYTES,

    /* Global loads, in whole sectors: all of them, and what the blocks would fetch if L1 never
     * forgot. Of the latter, the part that all blocks share, and that data's size. */
    FACT_LOAD_BYTES,
    FACT_FIRST_LOAD_BYTES,
    FACT_COMMON_LOAD_BYTES,
    FACT_COMMON_DATA_BYTES,
    FACT_TMA_LOAD_BYTES,   /* of the first two */
    FACT_FRESH_LOAD_BYTES, /* what the warps would fetch if each had an L1 of its own */
    FACT_LOAD_REQUESTS,
    FACT_LOAD_LINES,
    FACT_REUSE_DISTANCE_BYTES,
    FACT_STORE_BYTES,
    FACT_STORE_LINES,
    FACT_LOCAL_LOAD_BYTES,
    FACT_LOCAL_STORE_BYTES,
    FACT_BLOCK_LOCAL_BYTES,
    FACT_ATOMIC_SECTORS,
    FACT_ATOMIC_SLICE_SECTORS, /* that the busiest slice of L2 serves */
    FACT_ATOMIC_SERIAL,        /* operations on the busiest address */

    /* What DRAM must give and take however large L2 is. */
    FACT_DISTINCT_READ_BYTES,
    FACT_DISTINCT_WRITE_BYTES,
    FACT_DISTINCT_TOUCHED_BYTES,
    FACT_PASSES, /* see Work */
    FACT_PASS_READ_BYTES,
    /* Shares of the distinct bytes: sectors that are never completed and never read, so that DRAM
     * must fill them in, and pieces with no neighbour, for which DRAM opens a row. */
    FACT_PARTIAL_WRITE_SHARE,
    FACT_LONE_READ_SHARE,
    FACT_LONE_WRITE_SHARE,
    FACT_RANDOM_SHARE, /* of global sectors: those whose address depends on data */

    /* The chain of a block's slowest warp. */
    FACT_GLOBAL_ROUNDS,
    FACT_STALE_ROUNDS,
    FACT_FRESH_LOADS,
    FACT_PREFETCHED_ROUNDS,
    FACT_PREFETCH_COVER,
    FACT_CHAIN_LOADS,
    FACT_LOADED_WORDS,
    FACT_TENSOR_ROUNDS,
    FACT_SHARED_ROUNDS,
    FACT_ARITHMETIC_DEPTH,
    FACT_CHAIN_BARRIERS,
    FACT_CHAIN_INSTRUCTIONS,

    /* 1 where the limit applies, 0 where it is removed. */
    FACT_HAS_LATENCY,
    FACT_HAS_DISPATCH,
    FACT_HAS_WHOLE_BLOCKS,

    /* The footprints of runs of blocks, each WORK_RUN_COUNT long. */
    FACT_RUN_READ_BYTES,
    FACT_RUN_WRITE_BYTES = FACT_RUN_READ_BYTES + WORK_RUN_COUNT,
    FACT_RUN_TOUCHED_BYTES = FACT_RUN_WRITE_BYTES + WORK_RUN_COUNT,
    /* Dense FLOPs by TensorType. */
    FACT_TENSOR_FLOPS = FACT_RUN_TOUCHED_BYTES + WORK_RUN_COUNT,
    FACT_COUNT = FACT_TENSOR_FLOPS + TENSOR_TYPE_COUNT,
} Fact;

typedef struct {
    float of[FACT_COUNT];
} Facts;

/* What sets a launch apart from the ideal one. */
typedef enum {
    LOSS_UNCOALESCED,
    LOSS_BANK_CONFLICTS, /* and constant memory's serialisation */
    LOSS_LOCAL_MEMORY,
    LOSS_DIVERGENCE, /* and partial warps */
    LOSS_OCCUPANCY,
    LOSS_SMALL_GRID, /* and a last wave that is part empty */
    LOSS_DISPATCH,
    LOSS_LATENCY, /* the waiting that a full GPU would still do: too few loads in flight */
} LossCause;

enum { LOSS_CAUSE_COUNT = LOSS_LATENCY + 1 };

extern const char *const loss_cause_names[];

/* A set of causes, a bit for each. */
typedef unsigned LossCauses;

#define CAUSE_BIT(cause) (1U << (cause))
#define ALL_CAUSES (CAUSE_BIT(LOSS_CAUSE_COUNT) - 1)

/* The facts of the launch as it would be without the causes in `removed`. */
Facts facts_gather(const Work *work, BlockNeeds needs, double blocks, LossCauses removed);

/* The dense FLOPs of one type, also for a run that was stored before types were told apart. */
double facts_tensor_flops(const Work *work, TensorType type);

/* The share of the lanes in a block's warps that hold a thread. */
double facts_warp_fill(uint32_t threads);

#endif
