/* One kernel in depth, for `warplint show`. */
#ifndef WARPLINT_REPORT_DETAIL_H
#define WARPLINT_REPORT_DETAIL_H

#include "report/report.h"
#include "report/words.h"

/* Its resources, each launch, and then the listing. */
void detail_print(const Report *report, const Places *places, const Kernel *kernel);

/* The source, with live registers and the launch's traffic beside each line. */
void listing_print(const Report *report, const Places *places, const Kernel *kernel,
                   const Launch *launch);

#endif
