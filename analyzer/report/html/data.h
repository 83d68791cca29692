/* What the HTML page shows, as JSON for its scripts. */
#ifndef WARPLINT_REPORT_HTML_DATA_H
#define WARPLINT_REPORT_HTML_DATA_H

#include <jansson.h>

#include "report/report.h"

/* A new reference. */
json_t *html_data(const Report *report);

#endif
