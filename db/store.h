/* The history database. */
#ifndef WARPLINT_DB_STORE_H
#define WARPLINT_DB_STORE_H

#include "result/record.h"

typedef struct Store Store;

typedef enum { STORE_READ, STORE_WRITE } StoreMode;

/* `path` NULL: .warplint/history.db under the root. Writing creates what is missing. */
Store *store_open(Arena *arena, const char *root, const char *path, StoreMode mode, Error *error);
void store_close(Store *store);

/* One transaction. Sets run->info.id. */
bool store_add_run(Store *store, Run *run, Error *error);

/* `which` is "#" and a run's id, a revision, or NULL for the latest. The kernels come rated. */
bool store_load_run(Arena *arena, Store *store, const char *which, Run *run, Error *error);

/* A kernel's figures in one earlier run. */
typedef struct {
    const char *commit; /* may be NULL */
    int64_t time;
    Figure registers, spill_store_bytes, static_shared_bytes, score;
} HistoryPoint;

typedef VEC(HistoryPoint) HistoryPoints;

/* The runs in which the kernel's figures changed, and the latest; oldest first. */
bool store_kernel_history(Arena *arena, Store *store, const Kernel *kernel, HistoryPoints *points,
                          Error *error);

#endif
