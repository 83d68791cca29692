/* Did one kernel get worse between two runs, and why? */
#ifndef WARPLINT_REPORT_CHANGE_H
#define WARPLINT_REPORT_CHANGE_H

#include "base/table.h"
#include "report/vitals.h"

/* From the least to the most noteworthy. */
typedef enum { SHIFT_SAME, SHIFT_HARMLESS, SHIFT_BETTER, SHIFT_WORSE } Shift;

extern const char *const shift_names[];

Style shift_style(Shift shift);

/* A kernel, with the circumstances of its figures. */
typedef struct {
    const Kernel *kernel; /* NULL if the run does not have it */
    const RunInfo *run;
    const Gpu *gpu;    /* may be NULL */
    const char *flags; /* NULL if there are none */
} Specimen;

typedef struct {
    const Kernel *before, *after; /* NULL if it was added, or removed */
    Vitals old, new;              /* like for like, and of the launch that fared worst */
    Shift shift;
    Strings reasons;
    Strings caveats;     /* what else differed, besides the source */
    const char *culprit; /* the commit that did it, in words; NULL if not known */
} KernelChange;

KernelChange change_judge(Arena *arena, const Specimen *before, const Specimen *after);

/* The kernel after the change, or before it if it was removed. */
const Kernel *change_kernel(const KernelChange *change);
/* One figure's "before -> after". */
const char *change_vital_text(Arena *arena, const KernelChange *change, Vital vital,
                              const char *arrow);

#endif
