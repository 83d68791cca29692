/* The check of one recorded block, shared by its parts. Events go by their index. */
#ifndef WARPLINT_ANALYSIS_HAZARDS_CHECK_H
#define WARPLINT_ANALYSIS_HAZARDS_CHECK_H

#include "analysis/hazards/dependence.h"
#include "analysis/hazards/hazards.h"
#include "analysis/warps/recording.h"

/* One thread's part in an event. */
typedef struct {
    uint32_t event, thread;
} Touch;

enum { MOST_PIECES = 4 };

/* The threads in which each result of a load comes from bytes that nobody has written. */
typedef struct {
    uint32_t words[MOST_PIECES][MAX_WARPS];
} Unwritten;

typedef struct {
    Arena *arena;
    const HazardSubject *subject;
    const LaunchSetup *setup;
    const Recording *recording;
    const Event *events;
    uint32_t event_count, threads, warps;
    Index dependences; /* by Program */

    Hazards hazards;
    const char *unchecked; /* why the ordering could not be followed */
    Loc unchecked_at;
    const Unwritten **unwritten; /* by event; NULL if there is none at all */
    bool reads_shared;
    Index load_uses; /* by pair of events; kept by discarded.c */
    /* Signs that the kernel is not meant for this launch. */
    bool overruns, reads_beyond, collides;
    bool sizes_misfit; /* guessed sizes have led to addresses that no caller would cause */
} BlockCheck;

static inline uint32_t first_lane(uint32_t word)
{
    return (uint32_t)__builtin_ctz(word);
}

/* check.c */
/* With nothing checked yet. */
BlockCheck check_open(const HazardSubject *subject, const LaunchSetup *setup,
                      const Recording *recording);
/* The result's hazards borrow only from the module. */
BlockCheck check_block(Arena *arena, const HazardSubject *subject, const LaunchSetup *setup,
                       const Recording *recording);
const Dependence *check_dependence(BlockCheck *check, const BasicBlock *bb);
/* Keeps the first reason. */
void check_give_up(BlockCheck *check, const IrInst *at, const char *reason);
/* With the place, the thread and its iteration; for an access, also the array. */
Hazard check_witness(const BlockCheck *check, HazardKind kind, Touch touch);
/* Adds the other side of a hazard. */
void check_add_cause(const BlockCheck *check, Hazard *hazard, Touch cause);
/* `offset` is a byte of the event's region. */
void check_add_element(const BlockCheck *check, Hazard *hazard, uint32_t event, int64_t offset);
/* Keeps one hazard for each array and way of going wrong. */
void check_report(BlockCheck *check, Hazard hazard, bool rests_on_sizes);
bool hazards_are_alike(const Hazard *a, const Hazard *b);

/* The parts, in the order in which they run. */
void races_check(BlockCheck *check);
void cluster_check(BlockCheck *check);
void collectives_check(BlockCheck *check);
void undefined_check(BlockCheck *check);
void accumulators_check(BlockCheck *check);

/* collectives.c: whether a lane that an exchange names takes part from another branch. */
bool collectives_pair_elsewhere(const BlockCheck *check, uint32_t event, uint32_t absent);
/* Whether two lanes meet at an exchange or a matrix access between a plain load of one and an
 * access of the other. */
bool collectives_lie_between(const BlockCheck *check, Touch load, Touch later);

/* A speculated load is one that the source makes only in the thread that writes. */
typedef enum { LOAD_USED, LOAD_DISCARDED, LOAD_SPECULATED } LoadFate;

/* discarded.c: what becomes of the value of a load that races. Any other event counts as used. */
LoadFate discarded_load(BlockCheck *check, uint32_t index, Touch write);

/* spins.c: the read of a shared flag or lock by which threads order themselves, or NULL. */
const IrInst *spins_find(const Program *program);
/* Whether the store puts back a sum of what the load took. */
bool spins_is_plain_update(const Program *program, const IrInst *load, const IrInst *store);
/* Whether a loop tests a flag in each round, and raises it after a fence. An old value then costs
 * only a round. */
bool spins_is_progress_flag(const Program *program, const IrInst *load, const IrInst *store);
/* Whether a load only prepares an atomic on the same address, which makes up for a stale value. */
bool spins_is_atomic_read(const Program *program, const IrInst *load);

#endif
