/* The fitted part of the register model. tools/registers/fit.py writes its values. */
#ifndef WARPLINT_ANALYSIS_RESOURCES_FIT_H
#define WARPLINT_ANALYSIS_RESOURCES_FIT_H

#include "analysis/resources/traits.h"

typedef struct {
    double weight; /* 0 ends a list */
    Trait trait;
    uint32_t first_arch; /* the term counts from this architecture's number on */
} Term;

/* Kinds of estimate that err differently. */
typedef enum {
    REGIME_TINY,  /* a dozen registers or so, where one more is a tenth */
    REGIME_FREE,  /* ptxas has all that it wants at full occupancy */
    REGIME_HELD,  /* it would take more, but stays at full occupancy */
    REGIME_HEAVY, /* above that */
    REGIME_COUNT
} Regime;

typedef struct {
    double low, high; /* as multiples of the estimate */
} Spread;

typedef struct {
    const Term *comfortable; /* ptxas picks the first occupancy step that has room for this */
    const Term *wanted;      /* what it takes when nothing holds it back */
    const Term *least;       /* under a lower cap it spills */
    Spread spreads[REGIME_COUNT];
    /* For each register that the cap lacks. */
    double frame_words, spill_stores, spill_loads;
} Fit;

extern const Fit register_fit;

#endif
