/* What the commands that take GPUs, and analyse no source, have in common. */
#ifndef WARPLINT_CLI_HARDWARE_H
#define WARPLINT_CLI_HARDWARE_H

#include "cli/options.h"
#include "driver/targets.h"

/* The config of the working directory, which may define GPUs. */
bool hardware_config(Arena *arena, Config *config, Error *error);
/* As targets_find_gpu; the error suggests a name. */
const Gpu *hardware_find(Arena *arena, const Config *config, const char *name, Error *error);
/* The names given to --gpu, then those given to --arch. */
Strings hardware_names(Arena *arena, const Arguments *arguments);

#endif
