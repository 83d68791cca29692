/* A line on standard error while a long run works. */
#ifndef WARPLINT_DRIVER_PROGRESS_H
#define WARPLINT_DRIVER_PROGRESS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    bool terminal, visible;
    double next_time;
} Progress;

Progress progress_start(void);
void progress_show(Progress *progress, size_t done, size_t total, const char *path);
void progress_clear(Progress *progress);

#endif
