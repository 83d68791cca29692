/* What the threads of one block do to shared memory and to each other, in lockstep order.
 *
 * Each thread's events stand in its program order. Loops run in full while they are cheap. Of a
 * longer one, the first and the last iterations run, and a gap stands for the others. */
#ifndef WARPLINT_ANALYSIS_WARPS_RECORDING_H
#define WARPLINT_ANALYSIS_WARPS_RECORDING_H

#include "analysis/resources/resources.h"
#include "analysis/warps/program.h"
#include "analysis/warps/region.h"
#include "result/setup.h"
#include "result/traffic.h"

/* The budget, in steps: where loops begin to be cut short, and where the recording stops. */
enum { RECORDING_USUAL_STEPS = 80000, RECORDING_LAST_STEP = 400000 };

/* A number for each thread; `lanes` is NULL if they rest on loaded data. */
typedef struct {
    int64_t base;
    const Lanes *lanes;
} ThreadNumbers;

static inline int64_t numbers_at(const ThreadNumbers *numbers, uint32_t thread)
{
    return wrapping_sum(numbers->base, numbers->lanes->at[thread], 1);
}

typedef enum {
    EVENT_VISIT,    /* the start of a basic block */
    EVENT_ACCESS,   /* to shared memory */
    EVENT_SYNC,     /* a barrier, an operation on an mbarrier, a commit or a wait */
    EVENT_EXCHANGE, /* a shuffle, a vote or a reduction */
    EVENT_SELECT,   /* on a known condition */
    EVENT_GAP,      /* iterations of a loop that did not run */
    EVENT_OPAQUE,   /* an instruction or a call that we cannot follow */
} EventKind;

/* What decides whether an event's threads really come. */
typedef enum { DECIDED_BY_INDICES, DECIDED_BY_UNIFORM_DATA, DECIDED_BY_THREAD_DATA } Decider;

typedef enum {
    STORED_UNKNOWN,
    STORED_NUMBER,  /* the numbers are the value */
    STORED_DERIVED, /* they are the global address of a float that it was computed from */
    STORED_COPY,    /* they are the global address that it was loaded from */
} StoredKind;

/* The asynchronous writes that only an mbarrier tells the end of. */
enum { QUEUE_MBARRIER = QUEUE_COUNT, QUEUE_NONE };

/* Each thread touches `rows` runs of `bytes`, `pitch` apart. */
typedef struct {
    const Region *region;  /* NULL if not even that is known */
    ThreadNumbers offsets; /* from the region's start */
    AccessKind kind;
    uint32_t bytes, rows;
    int64_t pitch;
    uint32_t unused_pieces; /* a bit for each result of a wide load that nothing reads */
    uint32_t team;          /* 1, or the warp's or the warpgroup's threads that make it together */
    unsigned queue;         /* an IrQueue if it is asynchronous, or one of the two above */
    bool remote;            /* in another block of the cluster */
    bool partial;           /* it goes on beyond `bytes`, and we do not know how far */
    StoredKind stored_kind;
    ThreadNumbers stored;   /* of the first value */
    ThreadNumbers mbarrier; /* for QUEUE_MBARRIER: its address */
} SharedAccess;

typedef struct {
    EventKind kind;
    Decider decider;
    bool assumed_path, assumed_operands, assumed_mask; /* whether they rest on an assumed size */
    bool needs_long_loop; /* its address is reached only if data lets a loop go on */
    const IrInst *inst;
    const BasicBlock *bb;
    const Scope *scope;
    const Mask *mask;
    union {
        SharedAccess access;
        /* By operand. An exchange has the mask of lanes, and then a shuffle's source lanes. */
        ThreadNumbers operands[3];
        const Mask *chosen; /* the threads in which a select's condition holds */
        unsigned skipped;   /* the LoopEffects of a gap */
    };
} Event;

typedef struct {
    Arena *arena;   /* holds all of it, until recording_free */
    LanePool *pool; /* likewise */
    VEC(Event) events;
    VEC(const Region *) regions; /* those in shared memory */
    uint32_t block[3];
    bool blocks_differ; /* some branch may go another way in another block */
    bool assumed;       /* an assumed size has decided a branch */
    const IrInst *stop; /* where the budget ran out, or NULL */
    size_t events_before_stop;
    uint64_t sync_digest; /* a sum over the barriers so far, with their operands */
} Recording;

/* `rank` is the block's place in the order of launching. The launch's shape must be possible. */
Recording recording_make(const IrModule *module, const IrFunction *kernel,
                         const Placement *placement, const LaunchSetup *setup, int64_t rank);
void recording_free(Recording *recording);

#endif
