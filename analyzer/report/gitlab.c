/* GitLab's Code Quality report. */
#include "report/json.h"
#include "report/problems.h"
#include "report/report.h"

void report_gitlab(const Report *report)
{
    static const char *const severities[] = {
        [SEVERITY_NOTE] = "info", [SEVERITY_WARNING] = "minor", [SEVERITY_ERROR] = "critical"};
    Findings findings = problems_and_findings(report->arena, report->run);
    json_t *issues = json_array();
    for (size_t i = 0; i < findings.count; i++) {
        const Finding *finding = &findings.items[i];
        json_t *place = json_pack("{s:o,s:{s:I}}", "path", json_of_text(finding->at.file), "lines",
                                  "begin", (json_int_t)finding->at.line);
        json_array_append_new(issues,
                              json_pack("{s:o,s:o,s:o,s:s,s:o}", "description",
                                        json_of_text(finding_full_message(report->arena, finding)),
                                        "check_name", json_of_text(finding->rule), "fingerprint",
                                        json_of_text(finding->fingerprint), "severity",
                                        severities[finding->severity], "location", place));
    }
    json_print(report->out, issues);
}
