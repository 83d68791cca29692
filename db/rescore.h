/* Stored facts scored for other GPUs, with no source at hand. */
#ifndef WARPLINT_DB_RESCORE_H
#define WARPLINT_DB_RESCORE_H

#include "db/store.h"

/* The run's kernels on each of the GPUs, without its findings. Each kernel's facts are those of the
 * nearest architecture that was stored; `notes` says where that is not the GPU's own. */
Run rescore_run(Arena *arena, const Run *stored, const Gpu *gpus, size_t gpu_count, Strings *notes);

/* Over the launches that have a time. */
typedef struct {
    int64_t launches, cannot_run;
    int64_t other_arch; /* those whose registers were figured for another architecture */
    double total_ns, mean_score;
} RescoreTotals;

/* Scores each distinct launch in the store on each GPU. `totals` has room for one per GPU. */
bool rescore_store(Store *store, const Gpu *gpus, size_t gpu_count, RescoreTotals *totals,
                   Error *error);

#endif
