/* The scoring pass: from rows of facts and a GPU to bytes, limits, time and score.
 *
 * The model is written once, in model.h, and compiled for each of the engines below. All of them
 * give the same bits. */
#ifndef WARPLINT_HARDWARE_SCORE_H
#define WARPLINT_HARDWARE_SCORE_H

#include "hardware/facts.h"
#include "hardware/tuning.h"

typedef enum {
    LIMIT_DRAM,
    LIMIT_L2,
    LIMIT_LINK, /* between L2 and one SM */
    LIMIT_ATOMICS,
    LIMIT_L1, /* with shared memory */
    LIMIT_CONSTANT,
    LIMIT_ISSUE,
    LIMIT_FP32,
    LIMIT_FP64,
    LIMIT_HALF,
    LIMIT_TENSOR,
    LIMIT_INTEGER,
    LIMIT_SPECIAL,
    LIMIT_LATENCY,
    LIMIT_DISPATCH,
    LIMIT_LAUNCH,
    LIMIT_COUNT,
} Limit;

extern const char *const limit_names[];

/* One launch in full. Where blocks_per_sm is 0 it cannot run, and the rest means nothing. */
typedef struct {
    float blocks_per_sm;
    float l2_bytes, dram_read_bytes, dram_write_bytes;
    float limit_ns[LIMIT_COUNT];
    float duration_ns;
} Prediction;

Prediction score_predict(const Gpu *gpu, const Tuning *tuning, const Facts *facts);

/* Many launches are laid out fact by fact, so that one vector holds a fact of several. */
enum { SCORE_BATCH = 8 };

typedef struct {
    float actual[FACT_COUNT][SCORE_BATCH], ideal[FACT_COUNT][SCORE_BATCH];
} ScoreInput;

/* All 0 for a launch that cannot run. */
typedef struct {
    float blocks_per_sm[SCORE_BATCH], duration_ns[SCORE_BATCH], score[SCORE_BATCH];
} ScoreOutput;

/* Puts a launch in place `index` of an array of zeroed batches. */
void score_place(ScoreInput *inputs, size_t index, const Work *work, BlockNeeds needs,
                 double blocks);

typedef struct {
    const char *name;
    void (*run)(const Gpu *gpu, const ScoreInput *inputs, ScoreOutput *outputs, size_t batches);
} ScoreEngine;

/* Those that this processor can run: the scalar reference first, the fastest last. */
const ScoreEngine *score_engines(size_t *count);
/* Scores the batches with the fastest engine. */
void score_batches(const Gpu *gpu, const ScoreInput *inputs, ScoreOutput *outputs, size_t batches);

#endif
