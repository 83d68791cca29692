/* Answers jobs from the cache, or else from workers that are started when first needed. */
#ifndef WARPLINT_DRIVER_POOL_H
#define WARPLINT_DRIVER_POOL_H

#include "driver/installation.h"
#include "result/job.h"
#include "result/record.h"

typedef struct {
    Job job;
    double deadline; /* on process_clock, after which it is left out; 0: none */
    bool left_out;
    UnitResult result;
} Order;

typedef struct Pool Pool;

/* Nothing is cached if the installation has no cache folder. */
Pool *pool_open(Arena *arena, const Installation *installation, unsigned worker_count);
/* Stops the workers and removes their temporary files. */
void pool_close(Pool *pool);

/* Fills in the job's folders. Fails if there is no room for temporary files. */
bool pool_equip(Pool *pool, Job *job, Error *error);

/* Fills in each order's result. Fails only if no worker can start, or on an interrupt. */
bool pool_run(Pool *pool, Order *const *orders, size_t count, Error *error);

#endif
