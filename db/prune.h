/* Trimming the database. */
#ifndef WARPLINT_DB_PRUNE_H
#define WARPLINT_DB_PRUNE_H

#include "db/store.h"

typedef struct {
    int64_t keep_runs;   /* the latest in history; negative: no limit */
    int64_t before_time; /* drop the runs of older commits; 0: no limit */
    bool dry_run;
} PruneLimits;

typedef struct {
    int64_t removed_runs, kept_runs;
    int64_t bytes_before, bytes_after;
} PruneOutcome;

/* Removes the runs of uncommitted work, the runs that a later one repeats, and those beyond the
 * limits; then gives the space back. */
bool store_prune(Store *store, PruneLimits limits, PruneOutcome *outcome, Error *error);

#endif
