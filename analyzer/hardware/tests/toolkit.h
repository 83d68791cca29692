/* NVIDIA's own occupancy calculator, where a toolkit was installed at build time. */
#ifndef WARPLINT_HARDWARE_TESTS_TOOLKIT_H
#define WARPLINT_HARDWARE_TESTS_TOOLKIT_H

#include "hardware/occupancy.h"

/* Blocks per SM with the opt-in for shared memory; -1 if there is no toolkit, or it does not know
 * the architecture. */
int toolkit_blocks_per_sm(const Arch *arch, BlockNeeds needs);

#endif
