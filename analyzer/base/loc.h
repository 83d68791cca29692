/* A place in the source. */
#ifndef WARPLINT_BASE_LOC_H
#define WARPLINT_BASE_LOC_H

#include <stdbool.h>
#include <stdint.h>

/* Lines and columns count from 1, columns in bytes; a NULL file means no place. The worker deals
 * in resolved absolute paths. In a Run, paths inside its root are relative to it. */
typedef struct {
    const char *file;
    uint32_t line, column;
} Loc;

/* By file, line and column. */
int loc_compare(Loc a, Loc b);
bool loc_same_line(Loc a, Loc b);

#endif
