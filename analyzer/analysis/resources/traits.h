/* The few numbers about a kernel that the fitted part of the register model reads. */
#ifndef WARPLINT_ANALYSIS_RESOURCES_TRAITS_H
#define WARPLINT_ANALYSIS_RESOURCES_TRAITS_H

#include "analysis/resources/demand.h"

/* LOG_ stands for log(1 + x). */
#define TRAITS(X)                                                                                  \
    X(ONE)                                                                                         \
    X(FRUGAL) /* the peak pressure in the order that needs fewest registers */                     \
    X(LOG_FRUGAL)                                                                                  \
    X(LOG_MEAN_FRUGAL) /* the mean pressure in that order */                                       \
    X(EAGER)           /* the peak in the order that hides most latency */                         \
    X(LOG_EAGER)                                                                                   \
    X(SLACK) /* the difference of the two peaks */                                                 \
    X(LOG_SLACK)                                                                                   \
    X(COLOURED) /* the count once values have aligned numbers */                                   \
    X(LOG_COLOURED)                                                                                \
    X(LATENCY_GAIN) /* FRUGAL times the log of the speed-up from the eager order */                \
    X(RECOMPUTABLE) /* these four are words at the frugal peak, by their home */                   \
    X(DERIVED)                                                                                     \
    X(UNIFORM)                                                                                     \
    X(LOG_ADDRESSES)                                                                               \
    X(LOG_LOADED)  /* words at the eager peak that were loaded */                                  \
    X(LOG_PAIRS)   /* 64-bit values at the eager peak */                                           \
    X(LOG_STREAMS) /* parameters indexed in the loops around the eager peak */                     \
    X(LOG_GLOBAL_LOADS)                                                                            \
    X(LOG_SHARED_LOADS)                                                                            \
    X(LOG_VECTOR_LOADS)                                                                            \
    X(TEXTURE_GAIN) /* FRUGAL times the log of the texture fetches */                              \
    X(CARRIED)      /* the most words in phis that are live together */                            \
    X(CALLS)        /* 1 if the kernel calls anything */

typedef enum {
#define X(name) TRAIT_##name,
    TRAITS(X)
#undef X
        TRAIT_COUNT
} Trait;

typedef struct {
    double of[TRAIT_COUNT];
} Traits;

Traits traits_compute(Arena *arena, const Demand *demand);

#endif
