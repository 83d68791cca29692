/* What the warps of one launch do. None of it depends on the product that runs them. */
#ifndef WARPLINT_RESULT_TRAFFIC_H
#define WARPLINT_RESULT_TRAFFIC_H

#include "hardware/work.h"
#include "result/codec.h"
#include "result/metric_table.h"

/* Totals over the launch, as Nsight Compute counts them. */
typedef struct {
    COUNTER_METRICS(METRIC_MEMBER)
} Counters;

typedef enum { MEMORY_GLOBAL, MEMORY_SHARED, MEMORY_CONSTANT, MEMORY_LOCAL, MEMORY_TEXTURE } Memory;
typedef enum { ACCESS_LOAD, ACCESS_STORE, ACCESS_ATOMIC } AccessKind;

typedef enum {
    PATTERN_COALESCED, /* for shared memory: free of conflicts */
    PATTERN_BROADCAST,
    PATTERN_STRIDED,
    PATTERN_MISALIGNED,
    PATTERN_SCATTERED,
    PATTERN_DATA_DEPENDENT,
} Pattern;

extern const char *const memory_names[];
extern const char *const access_kind_names[];

/* The instructions of one kind at one place in the source, summed over the launch. */
typedef struct {
    Loc at;
    const char *variable; /* the array or pointer parameter; may be NULL */
    Memory memory;
    AccessKind kind;
    uint32_t lane_bytes;
    double requests;
    /* Sectors for global, local and texture memory; wavefronts for shared and constant. */
    Figure transactions;
    double ideal_transactions;
    MemoryWork work; /* its share of the launch's Work */
    Pattern pattern;
    int64_t stride_bytes; /* between neighbouring lanes, if strided */
    bool assumed_stride;  /* it comes from an assumed size */
    bool along_row;       /* a loop or the grid moves the address by less than the stride */
    uint32_t conflict_ways;
    bool proven;    /* the pattern rests on no assumed size and no loaded data */
    Loc depends_on; /* the load responsible, if data-dependent */
    /* One of its worst requests, for pictures: empty, or each lane's byte address relative to a
     * 128-byte boundary, -1 where the lane is idle. */
    VEC(int64_t) example;
} Access;

typedef struct {
    Loc at;
    double executions, divergent_executions; /* by warps */
    double mean_active_lanes;                /* on the paths taken when it splits */
    double wasted_warp_instructions;         /* above what full warps would need */
    bool bounds_check;                       /* it only idles the threads past an edge */
    bool proven;
} Branch;

typedef enum {
    HAZARD_DIVERGENT_BARRIER,
    HAZARD_EXIT_BEFORE_BARRIER,
    HAZARD_OUT_OF_BOUNDS,
    HAZARD_INDEX_OVERFLOW,
    HAZARD_REPEATED_LOAD,
    HAZARD_BARRIER_UNDER_DATA,
    HAZARD_EXIT_UNDER_DATA,
    HAZARD_MISALIGNED,
    HAZARD_SHARED_RACE,
    HAZARD_CLUSTER_RACE,        /* with an access that the other block makes itself */
    HAZARD_CLUSTER_NOT_STARTED, /* the other block may not be there yet, */
    HAZARD_CLUSTER_EXITED,      /* or not any more */
    HAZARD_COPY_IN_FLIGHT,
    HAZARD_ACCUMULATOR_IN_FLIGHT,
    HAZARD_MASK_OMITS_CALLER,
    HAZARD_MASK_NAMES_ABSENT,
    HAZARD_MASK_UNDER_DATA,
    HAZARD_INACTIVE_SOURCE,
    HAZARD_UNINITIALIZED,
} HazardKind;

extern const char *const hazard_kind_names[];

typedef struct {
    HazardKind kind;
    Loc at;
    Loc cause; /* the branch, the multiplication, the other access, or where a value is stored */
    const char *variable;
    uint32_t block[3], thread[3]; /* a witness */
    /* Out of bounds: the element reached and the array's length. Overflow: the true value and the
     * type's limit. A barrier: the threads that reach it and those alive. A repeated load: the
     * requests that could be saved, and all of them. Misaligned: the byte offset and the access's
     * size. In shared memory: the element, or -1 for a scalar, and the length of a row or 0. A
     * mask: the mask and a lane. */
    double found, limit;
    bool proven; /* it rests on no assumed size and no loaded data */

    uint32_t cause_thread[3];
    uint32_t iteration, cause_iteration; /* from 1; 0 outside loops */
    uint32_t block_threads;              /* of the block that shows it */
    AccessKind access, cause_access;
    /* The statements between which a barrier or a wait is missing, if there are such. */
    Loc barrier_after, barrier_before;
    bool barrier_is_uniform; /* all threads come there, whatever the launch and the data */
    bool within_warp;
    bool needs_long_loop;    /* of a race: loaded data must let a loop go on to its address */
    bool is_guarded_by_data; /* of a race: each thread's data must let it make the access */
    bool address_is_assumed; /* a guessed size decides a race's address, or a mask */
    bool read_is_discarded;  /* of a race: the value that is read is never used */
    uint64_t lines; /* not stored: a bit for the line, modulo 64, of each that it stands for */
} Hazard;

typedef VEC(Hazard) Hazards;

typedef struct {
    Loc at;
    double warp_instructions, flops_fp32, flops_fp64;
    /* Of the warp instructions: those that make or take a double, and the special-function units'
     * part of these. */
    double double_instructions, double_special;
    bool promotes_float; /* a float is widened here for FP64 arithmetic */
} LineWork;

/* Another layout of a shared array, under which its accesses conflict less. */
typedef struct {
    const char *variable;
    const char *index;      /* "[row][column ^ (row & 31)]" */
    uint32_t element_bytes; /* of what the index counts */
    uint32_t added_bytes;
    uint32_t row_padding; /* in elements, if it pads the declared rows; else 0 */
    bool is_swizzle;      /* or else a padding */
    double share_left;    /* of the array's wavefronts above the ideal */
} SharedLayout;

typedef struct {
    Counters counters;
    Work work;
    /* The same with the kindest and the worst data, where `ranged`. Without `bounded`, some trip
     * count has no limit, and work_high is only what the assumed count would cost. */
    Work work_low, work_high;
    bool ranged, bounded;
    bool calls_unseen; /* its threads surely call a C++ function whose body is in another file */
    bool unmodelled; /* an instruction ran whose work is unknown, so a time is only a lower bound */
    Basis basis;     /* of the work as a whole */
    VEC(Access) accesses;
    VEC(SharedLayout) layouts;
    VEC(Branch) branches;
    Hazards hazards;
    const char *unchecked; /* why races and the like could not be looked for; NULL if they were */
    Loc unchecked_at;
    VEC(LineWork) lines;
    Strings caveats; /* why a total is only a range or a lower bound */
} Traffic;

extern const Codec traffic_codec;

/* "coalesced", "stride 2", "4-way conflict", "depends on data". */
const char *access_pattern_text(Arena *arena, const Access *access);

#endif
