/* What ptxas printed under -v. */
#ifndef WARPLINT_MEASURE_LOG_H
#define WARPLINT_MEASURE_LOG_H

#include "measure/measure.h"

/* `source` goes into Resources.measured_by. */
const PtxasLog *ptxas_log_parse(Arena *arena, const char *text, const char *source);

#endif
