/* The highest register that an assignment without any search would reach. */
#ifndef WARPLINT_ANALYSIS_RESOURCES_COLOURING_H
#define WARPLINT_ANALYSIS_RESOURCES_COLOURING_H

#include "analysis/resources/demand.h"

uint32_t colouring_count(Arena *arena, const Demand *demand);

#endif
