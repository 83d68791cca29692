/* The time model's constants that no data sheet gives. They are fitted to the microbenchmarks of
 * tools/microbench on an H100, in units that carry over to other GPUs. */
#ifndef WARPLINT_HARDWARE_TUNING_H
#define WARPLINT_HARDWARE_TUNING_H

/* The name and value of each. Cycles are an SM's; a share lies between 0 and 1. */
#define TUNING_CONSTANTS(X)                                                                        \
    X(launch_ns, 2050)                                                                             \
    X(dispatch_block_ns, 0.6)                                                                      \
    X(dram_read_share, 0.95) /* of the peak rate */                                                \
    X(dram_write_share, 0.9)                                                                       \
    X(l1_usable_share, 0.8) /* of its size */                                                      \
    X(l2_usable_share, 0.6)                                                                        \
    X(l2_dirty_share, 0.35)    /* still unwritten when the kernel ends */                          \
    X(partial_fill_share, 0.9) /* of part-written sectors that are read first */                   \
    X(l2_load_line_cycles, 1.5)                                                                    \
    X(l2_store_line_cycles, 4)                                                                     \
    X(l2_store_sector_cycles, 1.5)                                                                 \
    X(atomic_sector_cycles, 3)                                                                     \
    X(atomic_serial_cycles, 3)                                                                     \
    X(constant_replay_cycles, 2)                                                                   \
    X(turnover_cycles, 400) /* from a block's end until the next one runs */                       \
    X(turnover_warp_cycles, 8)                                                                     \
    X(straggler_share, 0.08) /* of a load's latency, for the root of the warps that wait */        \
    X(barrier_cycles, 25)                                                                          \
    X(arithmetic_cycles, 4.5)                                                                      \
    X(issue_cycles, 1.5)   /* between the independent instructions of one warp */                  \
    X(unit_queueing, 0.01) /* how much limits add up rather than overlap: see model.h */           \
    X(warp_queueing, 0.3)                                                                          \
    X(block_queueing, 0.5)                                                                         \
    X(memory_queueing, 0.08)

typedef struct {
#define TUNING_MEMBER(name, value) float name;
    TUNING_CONSTANTS(TUNING_MEMBER)
#undef TUNING_MEMBER
} Tuning;

extern const Tuning tuning_fitted;

#endif
