/* The model on eight launches at a time. Only this file may use AVX2. */
#include "hardware/engines.h"

#ifdef __x86_64__
#define REAL_LANES 8
#define REAL_TARGET __attribute__((target("avx2")))
#include "hardware/model.h"

REAL_TARGET void engine_avx2(const Gpu *gpu, const ScoreInput *inputs, ScoreOutput *outputs,
                             size_t batches)
{
    model_score(gpu, inputs, outputs, batches);
}
#endif
