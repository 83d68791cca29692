/* How did a kernel's figures move over the stored runs, and which commit moved them? */
#ifndef WARPLINT_REPORT_TREND_H
#define WARPLINT_REPORT_TREND_H

#include "db/history.h"
#include "report/comparison.h"

/* The runs that make up one line of history, oldest first. */
typedef struct {
    Store *store;
    RunEntries runs;
    IntMap positions;         /* in `runs`, by id */
    size_t other_branch_runs; /* that were left out */
} Timeline;

/* The runs of `tip` and its first parents, and of uncommitted work on top of it. With a NULL tip,
 * or where git cannot tell, those of every commit. Keeps the latest `most` runs. */
bool timeline_load(Arena *arena, Store *store, const char *tip, size_t most, Timeline *timeline,
                   Error *error);

typedef struct {
    Specimen specimen;
    /* From the point before; NULL if there is none, or nothing to say. */
    const KernelChange *change;
} TrendPoint;

/* One instantiation on one GPU, followed through retuning and renaming. Never empty. */
typedef VEC(TrendPoint) Trend;
typedef VEC(Trend) Trends;

bool trends_of_family(Arena *arena, const Timeline *timeline, int64_t family, Trends *trends,
                      Error *error);
/* Those that `name` means (see store_find_families), on the GPUs or architectures in `targets`, or
 * on all if that is empty. */
bool trends_of_name(Arena *arena, const Timeline *timeline, const char *name,
                    const Strings *targets, Trends *trends, Error *error);
/* The trend that the kernel is part of, or NULL. */
const Trend *trends_find(const Trends *trends, const Kernel *kernel);

/* Compares two runs, and names the commit behind each regression as far as the stored runs tell.
 * `store` may be NULL. */
Comparison trends_compare(Arena *arena, Store *store, const Run *base, const Run *head);

void trends_print_text(Arena *arena, FILE *out, bool colour, const Trends *trends);
void trends_print_json(FILE *out, const Trends *trends);

#endif
