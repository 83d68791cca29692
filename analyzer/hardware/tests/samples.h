/* Launches for the tests and benchmarks of the scoring pass. */
#ifndef WARPLINT_HARDWARE_TESTS_SAMPLES_H
#define WARPLINT_HARDWARE_TESTS_SAMPLES_H

#include "hardware/occupancy.h"
#include "hardware/work.h"

typedef struct {
    Work work;
    BlockNeeds needs;
} Sample;

/* Each thread reads a float, `stride` floats from its neighbour's, and writes one next to it. */
Sample sample_copy(double blocks, uint32_t threads, uint32_t stride);
/* Seeded; some of them cannot launch. */
BlockNeeds sample_random_needs(unsigned short seed[3]);
Sample sample_random(unsigned short seed[3]);

#endif
