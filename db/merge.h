/* Databases brought together, and the shards of a run made one. */
#ifndef WARPLINT_DB_MERGE_H
#define WARPLINT_DB_MERGE_H

#include "db/store.h"

typedef struct {
    size_t added_runs, known_runs, joined_runs;
    Strings missing_shards; /* in words, for each run of the sources that still lacks some */
} MergeOutcome;

/* Adds the runs of the sources that the store does not have, then joins each complete set of
 * shards. Nothing is changed unless every source is sound. Repeating it changes nothing. */
bool store_merge(Arena *arena, Store *store, const Strings *sources, MergeOutcome *outcome,
                 Error *error);

#endif
