/* Markdown for a pull request. */
#include "base/text.h"
#include <stdio.h>

#include "report/report.h"

void report_markdown(const Report *report)
{
    const Run *run = report->run;
    fprintf(report->out, "### warplint: %zu finding%s in %zu kernel%s\n", run->findings.count,
            text_plural(run->findings.count), run->kernels.count, text_plural(run->kernels.count));
}
