/* Where the points between a launch's score and 100 went. Private to rating.c. */
#ifndef WARPLINT_RESULT_LOSSES_H
#define WARPLINT_RESULT_LOSSES_H

#include "result/rating.h"

/* Fills rating->losses; the rating's score and occupancy are already there. */
void losses_assign(Arena *arena, const Gpu *gpu, const Resources *resources,
                   const LaunchSetup *setup, const Traffic *traffic, Rating *rating);

#endif
