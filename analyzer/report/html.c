/* One self-contained HTML file. */
#include <stdio.h>

#include "report/report.h"

void report_html(const Report *report)
{
    fprintf(report->out, "<!doctype html>\n<title>warplint</title>\n<p>%zu kernels, %zu findings\n",
            report->run->kernels.count, report->run->findings.count);
}
