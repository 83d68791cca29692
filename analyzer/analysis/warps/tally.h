/* From the log to the facts about a launch. */
#ifndef WARPLINT_ANALYSIS_WARPS_TALLY_H
#define WARPLINT_ANALYSIS_WARPS_TALLY_H

#include "analysis/warps/cost.h"
#include "analysis/warps/interpreter.h"

/* Every total is kept four times. The last is the part of the third that has no real limit. */
enum { BOUND_LOW, BOUND_VALUE, BOUND_HIGH, BOUND_OPEN, BOUND_COUNT };

typedef struct {
    double of[BOUND_COUNT];
} Weights;

/* The thread block that one run stands for. */
typedef struct {
    double instructions;
    uint32_t working[MAX_WARPS]; /* the threads that touch memory */
} BlockTally;

typedef struct {
    Arena *arena; /* for the result */
    Arena *scratch;
    Interpreter *interp;
    const Job *job;
    Work work[BOUND_COUNT];
    /* The part of the shared loads and stores that is not LDS or STS: ldmatrix and cp.async. */
    Weights other_wavefronts[ACCESS_STORE + 1];
    Traffic traffic;
    Index costings;       /* by Program */
    Index blocks;         /* BlockTally by Scope */
    Index lines;          /* LineWork by place */
    Index freshness;      /* Freshness by instruction */
    const Scope *typical; /* the block that most are like */
} Tally;

/* How many times to count something that fills `units` requests or sectors on this path. */
Weights tally_weights(const Scope *scope, const Path *path, double units);
Figure tally_figure(const Tally *tally, Weights total);
const Costing *tally_costing(Tally *tally, const Program *program);
BlockTally *tally_block(Tally *tally, const Scope *scope);
LineWork *tally_line(Tally *tally, const IrInst *inst);
uint64_t tally_place_key(Loc at, uint64_t salt);

/* The loads that a typical block has the tensor memory accelerator make. */
typedef struct {
    double rounds; /* how often they fill all their buffers */
    double stages; /* in which those are filled and emptied */
} Ring;

Ring tally_tma_ring(const Tally *tally);

/* The share of a load's runs in the typical block that reach a sector which their warp has not read
 * lately. It is known after tally_reuse. */
double tally_fresh_share(const Tally *tally, const IrInst *load);

/* In this order. */
void tally_requests(Tally *tally);   /* requests.c: memory work and accesses */
void tally_layouts(Tally *tally);    /* layouts.c: cures for bank conflicts */
void tally_tma(Tally *tally);        /* tma.c */
void tally_visits(Tally *tally);     /* visits.c: instructions, lines and branches */
void tally_blocks(Tally *tally);     /* tally.c: idle threads, imbalance and the typical block */
void tally_footprints(Tally *tally); /* footprint.c */
void tally_reuse(Tally *tally);      /* reuse.c */
void tally_chain(Tally *tally);      /* chain.c */
void tally_finish(Tally *tally);     /* tally.c: the counters */

#endif
