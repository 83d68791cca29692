/* The builds of model.h, for score.c to pick from. */
#ifndef WARPLINT_HARDWARE_ENGINES_H
#define WARPLINT_HARDWARE_ENGINES_H

#include "hardware/score.h"

void engine_scalar(const Gpu *gpu, const ScoreInput *inputs, ScoreOutput *outputs, size_t batches);
void engine_portable(const Gpu *gpu, const ScoreInput *inputs, ScoreOutput *outputs,
                     size_t batches);
/* On x86-64 only. */
void engine_avx2(const Gpu *gpu, const ScoreInput *inputs, ScoreOutput *outputs, size_t batches);

#endif
