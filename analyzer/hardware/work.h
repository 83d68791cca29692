/* What a launch does, in terms that hold on any GPU: the input of the scoring pass.
 *
 * Counts are totals over the launch unless they say otherwise. An "ideal" count is that of the same
 * useful bytes with full coalescing and no conflicts. */
#ifndef WARPLINT_HARDWARE_WORK_H
#define WARPLINT_HARDWARE_WORK_H

/* Warp instructions by the unit that runs them, as SASS would have them. */
typedef struct {
    double fp32, fp64, half, tensor;
    double integer; /* also comparisons, selections and moves */
    double imad;    /* of those, the ones that the FP32 unit can take: products, sums and moves */
    double special; /* special functions, conversions and bit counts */
    double memory;
    double shuffle; /* also votes and warp reductions */
    double barrier;
    double control;
} Pipes;

/* The accesses of one kind. Shared and constant memory have no sectors or lines. */
typedef struct {
    double requests; /* warp instructions with an active lane */
    double lanes;    /* active lanes */
    double sectors, ideal_sectors;
    double partial_sectors; /* those that the request covers only in part */
    double lines;           /* distinct 128 B lines of each request: tag look-ups */
    /* Passes through the data banks: the rule of shared memory, applied to every space. For
     * constant memory, the distinct addresses. */
    double wavefronts, ideal_wavefronts;
    double serial_lanes; /* atomics: the most lanes of each request that share one address */
} MemoryWork;

/* The copies of the tensor memory accelerator, in whole sectors. They bypass L1. */
typedef struct {
    double load_bytes, load_lines, store_bytes, store_lines;
    double shared_bytes; /* written or read in shared memory: a multicast writes several times */
} TmaWork;

/* The inputs of a tensor-core product, and its sums where those change its rate. */
typedef enum {
    TENSOR_F16, /* and BF16 */
    TENSOR_F16_HALF_SUMS,
    TENSOR_TF32,
    TENSOR_F64,
    TENSOR_F8, /* and FP6 */
    TENSOR_F8_HALF_SUMS,
    TENSOR_F4,
    TENSOR_INT8,
    TENSOR_INT4,
    TENSOR_INT1,
    TENSOR_TYPE_COUNT,
} TensorType;

typedef struct {
    /* A sparse product counts for half here. With all 0, flops_tensor is taken to be TENSOR_F16. */
    double dense_flops[TENSOR_TYPE_COUNT];
    double warpgroup_flops;    /* of flops_tensor, those of wgmma */
    double operand_wavefronts; /* that wgmma reads from shared memory */
} TensorWork;

/* Distinct global memory, in bytes, when it is counted in units of each size. */
typedef struct {
    double useful_bytes; /* single bytes */
    double sector_bytes; /* 32 B */
    double piece_bytes;  /* 64 B */
} Extent;

/* What a group of threads touches. An atomic both reads and writes. */
typedef struct {
    Extent read, written, touched;
} Footprint;

/* Footprints are kept for runs of 1, 4, 16, ... consecutive blocks. */
enum { WORK_RUN_COUNT = 8, WORK_RUN_GROWTH = 4 };

/* What the slowest warp of a typical block waits for, one thing after another. */
typedef struct {
    double global_rounds; /* of global, local and texture loads; those that overlap are one */
    /* Of those, the ones that are issued ahead, and the share of the warp's work that it does while
     * they travel. */
    double prefetched_rounds, prefetch_cover;
    /* A load is fresh if it reaches a sector that this warp has not read lately, and a round is
     * stale if none of its loads is. */
    double fresh_loads, stale_rounds;
    double shared_rounds; /* of shared loads and shuffles */
    double tensor_rounds; /* waits that leave no wgmma in flight */
    double arithmetic_depth;
    double barriers;
    double instructions, global_loads; /* all that this warp issues */
    double loaded_words;               /* the registers that its global loads fill */
} Chain;

typedef struct {
    double blocks, warps;
    double busy_warps; /* those that do more than fail a guard */
    double imbalance;  /* the instructions of the busiest block over those of the mean one */

    double warp_instructions;
    double lane_instructions;      /* active lanes, summed over the warp instructions */
    double divergent_instructions; /* warp instructions that unsplit warps would not need */
    Pipes pipes;
    double flops_fp32, flops_fp64, flops_half, flops_tensor, special_operations;

    MemoryWork global_load, global_store, global_atomic, texture;
    MemoryWork local_load, local_store; /* with the spills */
    MemoryWork shared_load, shared_store, shared_atomic, constant;
    TmaWork tma;
    TensorWork tensor;
    double copy_wavefronts; /* of global_load and shared_store, those of cp.async */
    /* Sectors that cp.async fetches a second time, since their place in shared memory is not
     * aligned as they are. */
    double refetched_sectors;
    double spill_requests;
    /* Of constant loads whose address is not fixed: the words, and the size of their largest table.
     */
    double indexed_constant_words, indexed_constant_bytes;
    double uncached_load_sectors; /* of global_load: those that skip L1 */
    /* Of global_load and global_store: those whose address depends on data. They are taken to fall
     * at random on the arrays that they index, of `scattered_span_bytes` together, and are in the
     * footprints on that assumption. */
    double scattered_load_sectors, scattered_store_sectors, scattered_span_bytes;
    double hottest_atomic_requests; /* global atomic requests that reach the busiest address */

    Footprint runs[WORK_RUN_COUNT]; /* runs[0] is a typical block; none is longer than the launch */
    Footprint launch;
    /* Where blocks loop over tiles and then within them: the trips of that outer loop, and what all
     * blocks touch in one. */
    double passes;
    Footprint pass;
    /* The bytes that a block touches between two reads of one sector, averaged over re-reads. */
    double reuse_distance_bytes;
    double local_bytes_per_thread; /* of the stack arrays in use */

    Chain chain;
} Work;

#endif
