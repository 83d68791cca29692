/* Occupancy as one of a block's needs varies. */
#ifndef WARPLINT_REPORT_HTML_CURVES_H
#define WARPLINT_REPORT_HTML_CURVES_H

#include <jansson.h>

#include "hardware/occupancy.h"

/* {"threads", "registers", "shared"}, each {"at", "end", "steps": [x, warps, x, warps, ...]}: the
 * present value, the largest, and the values at which the occupancy changes. */
json_t *curves_json(const Arch *arch, BlockNeeds needs);

#endif
