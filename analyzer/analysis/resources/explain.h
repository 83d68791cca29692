/* The estimate in the programmer's terms: lines and variables. */
#ifndef WARPLINT_ANALYSIS_RESOURCES_EXPLAIN_H
#define WARPLINT_ANALYSIS_RESOURCES_EXPLAIN_H

#include "analysis/resources/demand.h"
#include "result/resources.h"

/* Fills in `peak`, `peak_live` and `lines`, for a kernel whose peak is to show as `registers`. */
void explain_pressure(Arena *arena, const Demand *demand, double registers, Resources *resources);

#endif
