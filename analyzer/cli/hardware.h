/* What the commands that answer from the hardware table alone have in common. */
#ifndef WARPLINT_CLI_HARDWARE_H
#define WARPLINT_CLI_HARDWARE_H

#include "base/error.h"
#include "hardware/gpu.h"

typedef VEC(Gpu) Gpus;

/* The table's rows, then those that the config of the working directory defines. */
bool hardware_gpus(Arena *arena, Gpus *gpus, Error *error);
/* A product by its name, or the one that stands for an architecture. */
const Gpu *hardware_find(Arena *arena, const Gpus *gpus, const char *name, Error *error);

#endif
