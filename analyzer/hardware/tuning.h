/* The time model's constants that no data sheet gives. They are fitted to the microbenchmarks of
 * tools/microbench on an H100, in units that carry over to other GPUs. */
#ifndef WARPLINT_HARDWARE_TUNING_H
#define WARPLINT_HARDWARE_TUNING_H

typedef struct {
#define CONSTANT(name, value, least, most) float name;
#include "hardware/tuning.def"
#undef CONSTANT
} Tuning;

extern const Tuning tuning_fitted;

#endif
