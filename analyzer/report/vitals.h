/* The few figures by which a kernel is followed from one run to the next. */
#ifndef WARPLINT_REPORT_VITALS_H
#define WARPLINT_REPORT_VITALS_H

#include "result/record.h"

typedef enum {
    VITAL_REGISTERS,
    VITAL_SPILLS,
    VITAL_STACK,
    VITAL_SHARED, /* static and dynamic together, since a change often moves bytes between them */
    VITAL_BLOCKS,
    VITAL_TIME,
    VITAL_SCORE,
    VITAL_COUNT
} Vital;

typedef struct {
    Figure figures[VITAL_COUNT];
    Figure static_shared_bytes, dynamic_shared_bytes;
} Vitals;

/* As keys in JSON, and as the titles of columns between bars. */
extern const char *const vital_names[VITAL_COUNT];
extern const char vital_titles[];

/* `launch` may be NULL. */
Vitals vitals_of(const Kernel *kernel, const Launch *launch);
/* The launch that takes longest, or NULL if there is none. */
const Launch *vitals_main_launch(const Kernel *kernel);

/* Whether a reader would see a difference. Times within 1% are the same. */
bool vital_differs(const Vitals *a, const Vitals *b, Vital vital);
/* Marked as words_figure does it: "~40", "16 KB + 4 KB dynamic". */
const char *vital_text(Arena *arena, const Vitals *vitals, Vital vital);

#endif
