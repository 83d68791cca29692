/* The model on four launches at a time, in whatever vectors the compiler's target always has. */
#include "hardware/engines.h"

#define REAL_LANES 4
#include "hardware/model.h"

void engine_portable(const Gpu *gpu, const ScoreInput *inputs, ScoreOutput *outputs, size_t batches)
{
    model_score(gpu, inputs, outputs, batches);
}
