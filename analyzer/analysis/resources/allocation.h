/* The registers that ptxas gives a kernel, and what it spills. */
#ifndef WARPLINT_ANALYSIS_RESOURCES_ALLOCATION_H
#define WARPLINT_ANALYSIS_RESOURCES_ALLOCATION_H

#include "analysis/resources/cap.h"
#include "analysis/resources/demand.h"

typedef struct {
    Figure registers;
    Figure needed;        /* to spill nothing */
    Figure spilled_words; /* of the frame */
} Allocation;

Allocation allocation_estimate(const Demand *demand, const Arch *arch, Cap cap);

#endif
