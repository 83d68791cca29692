/* The fitted part of the register model. tools/registers/fit.py writes its values. */
#ifndef WARPLINT_ANALYSIS_RESOURCES_FIT_H
#define WARPLINT_ANALYSIS_RESOURCES_FIT_H

#include "analysis/resources/features.h"

typedef struct {
    double weight; /* 0 ends a list */
    Feature feature;
    uint32_t first_arch; /* the term counts from this architecture's number on */
} FitTerm;

/* How far a sum can be off: the bound is the sum times `factor`, plus `offset`. */
typedef struct {
    double factor, offset;
} Bound;

/* Each sum is taken at both peaks, and the larger counts. */
typedef struct {
    const FitTerm *step_demand; /* ptxas picks the first occupancy step that has room for this */
    const FitTerm *wanted;      /* what it takes when nothing holds it back */
    const FitTerm *least;       /* under a lower cap it spills */
    double budget_factor;       /* on `wanted`, if the programmer has named a budget */
    double budget_growth;       /* the log of a further factor, for each of LOG_MANY_LOADS */
    double step_pull;           /* the exponent of wanted / step_demand that raises the latter */
    Bound wanted_low, wanted_high, target_low, step_demand_high;
    /* ptxas stores `spill_words` times the registers lacking to the power `spill_growth`, times the
     * stores that spills.h has for each of them to the power `spill_repeats`, times the kernel's
     * regions and one to the power `spill_regions`. */
    double spill_words, spill_growth, spill_repeats, spill_regions;
    double frame_words; /* for each register lacking */
} Fit;

/* For the IR that we make of CUDA source, and for PTX, which a compiler has already optimised. */
extern const Fit register_fit, register_fit_ptx;

#endif
