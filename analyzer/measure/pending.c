/* Measuring is not built yet, and says so. */
#include "measure/measure.h"

const char *measure_units(Arena *arena, const Toolkit *toolkit, Measurement *measurements,
                          size_t count, unsigned parallel)
{
    (void)arena, (void)toolkit, (void)parallel;
    for (size_t i = 0; i < count; i++)
        measurements[i].failure = "measuring is not built yet";
    return NULL;
}

const PtxasLog *ptxas_log_read(Arena *arena, const char *path, Error *error)
{
    (void)arena;
    error_set(error, "%s: reading logs is not built yet", path);
    return NULL;
}

bool ptxas_log_apply(const PtxasLog *log, Kernel *kernel)
{
    (void)log, (void)kernel;
    return false;
}
