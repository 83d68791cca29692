/* What the commands that answer from the hardware table alone have in common. */
#ifndef WARPLINT_CLI_HARDWARE_H
#define WARPLINT_CLI_HARDWARE_H

#include <jansson.h>

#include "base/error.h"
#include "base/table.h"
#include "hardware/gpu.h"

typedef VEC(Gpu) Gpus;

/* The table's rows, then those that the config of the working directory defines. */
bool hardware_gpus(Arena *arena, Gpus *gpus, Error *error);
/* A product by its name, or the one that stands for an architecture. */
const Gpu *hardware_find(Arena *arena, const Gpus *gpus, const char *name, Error *error);

/* Adds a label and a sentence to a table of two columns. */
void hardware_row(Table *table, const char *label, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Prints the value to standard output, and releases it. */
void hardware_print_json(json_t *json);

#endif
