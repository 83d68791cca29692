/* The few numbers about a kernel that the fitted part of the register model reads. */
#ifndef WARPLINT_ANALYSIS_RESOURCES_FEATURES_H
#define WARPLINT_ANALYSIS_RESOURCES_FEATURES_H

#include "analysis/resources/demand.h"

/* Of one region. LOG_ stands for log(1 + x). */
#define FEATURES(X)                                                                                \
    X(ONE)                                                                                         \
    X(MIN_PRESSURE)      /* the peak pressure in the order that needs fewest registers */          \
    X(HEAVY_PRESSURE)    /* the part of it beyond 60 */                                            \
    X(LOG_MEAN_PRESSURE) /* the mean pressure in that order */                                     \
    X(SOURCE_LOSS)       /* what the source's order needs beyond that peak, within reason */       \
    X(LATENCY_PRESSURE)  /* the peak in the order that hides most latency, likewise */             \
    X(LOG_SLACK)         /* the difference of the two peaks */                                     \
    X(HEAVY_SLACK)       /* HEAVY_PRESSURE times LOG_SLACK */                                      \
    X(LOG_LOADED)        /* words at the latency schedule's peak that the region loads */          \
    X(COLOURING_LOSS)    /* what the kernel's count grows by once values have aligned numbers */   \
    X(LOG_REGIONS)       /* of the kernel; each edge between them may cost copies */               \
    X(PHIS)              /* from here to HOISTED, words at the least peak */                       \
    X(RECOMPUTABLE)                                                                                \
    X(LOG_INVARIANT)                                                                               \
    X(LOG_PREDICATES)                                                                              \
    X(DERIVED)                                                                                     \
    X(DERIVED_PAIRS)    /* 64 bits take two instructions to derive, so more of them are held */    \
    X(DIVERGED_UNIFORM) /* uniform ones, if the warp is split: nvcc computes them again there */   \
    X(REDUNDANT)        /* one integer instruction gives them again from other live values */      \
    X(PASSING)          /* the region neither defines nor reads them */                            \
    X(LOG_LIFTED)       /* reals that are computed before the loop */                              \
    X(HOISTED)          /* cheap values from before the loop, beyond what their operands take */   \
    X(LOG_HOISTED)                                                                                 \
    X(PAIRS) /* 64-bit values at that peak */                                                      \
    X(LOG_PAIRS)                                                                                   \
    X(CALLEE)  /* what the callee takes, if the peak is a call */                                  \
    X(STREAMS) /* addresses that step in the loops around; nvcc gives each a pointer */            \
    X(LOG_STREAMS)                                                                                 \
    X(LOG_LOOP_LOADS) /* global loads, if the region is in a loop */                               \
    X(LOG_MANY_LOADS) /* what the log of the global loads exceeds the usual by */                  \
    X(LOG_PRODUCTS)   /* on the tensor cores */                                                    \
    X(LOG_GLOBAL_STORES)                                                                           \
    X(LOG_VECTOR_LOADS)                                                                            \
    X(TEXTURE_GAIN) /* MIN_PRESSURE times the log of the texture fetches */

typedef enum {
#define X(name) FEATURE_##name,
    FEATURES(X)
#undef X
        FEATURE_COUNT
} Feature;

/* The regions in which the two schedules have their peaks. They are often the same one. */
enum { PRESSURE_PEAK, LATENCY_PEAK, PEAK_COUNT };

typedef struct {
    double of[PEAK_COUNT][FEATURE_COUNT];
    uint32_t carried_words; /* the most words in phis that are live together */
    uint32_t wgmma_words;   /* of the largest accumulator of a wgmma */
    bool from_ptx;          /* which has weights of its own */
} Features;

Features features_compute(Arena *arena, const Demand *demand);
void features_dump(FILE *out, const Features *features);

#endif
