#include <errno.h>
#include <string.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/database.h"
#include "cli/request.h"
#include "driver/revisions.h"
#include "report/report.h"
#include "report/trend.h"

static const Option options[] = {
    {"path", 0, "PATH", "compare only this file or folder; repeatable"},
    {"format", 0, "text|json|markdown", "the output's format (default: text)"},
    {"output", 'o', "FILE", "write to the file instead of standard output"},
    {0},
};

static void print(const Report *report, const char *format, const Comparison *comparison)
{
    if (text_equal(format, "markdown"))
        report_markdown(report);
    else if (text_equal(format, "json"))
        comparison_print_json(report->out, comparison);
    else
        comparison_print_text(report->arena, report->out, style_wanted(report->out), comparison);
}

static int show(Arena *arena, const Arguments *arguments, Store *store, const Run *base,
                const Run *head)
{
    Comparison comparison = comparison_make(arena, base, head);
    trends_blame(arena, store, &comparison);
    const char *path = option_value(arguments, "output");
    Report report = {arena, path ? fopen(path, "we") : stdout, head, base, store};
    if (report.out)
        print(&report, option_value(arguments, "format"), &comparison);
    if (!report.out || (path && fclose(report.out) != 0))
        return cli_fail("%s: %s", path, strerror(errno));
    if (comparison_regressed(&comparison))
        return EXIT_FINDINGS;
    return run_incomplete(head) ? EXIT_TROUBLE : EXIT_CLEAN;
}

static int run(Arena *arena, const Arguments *arguments)
{
    const Strings *names = &arguments->operands;
    if (names->count < 1 || names->count > 2)
        return cli_fail("give one or two revisions or runs, such as: warplint diff main");
    Error error;
    CheckRequest request;
    if (!request_from_arguments(arena, arguments, &request, &error))
        return cli_fail("%s", error.message);
    request.paths = option_values(arena, arguments, "path");

    Store *store = database_open(arena, arguments, STORE_WRITE, &error);
    Revisions revisions = {0};
    Run base;
    Run head;
    bool ok = store && revisions_start(arena, store, &request, &revisions, &error) &&
              revisions_get_pair(&revisions, names->items[0],
                                 names->count > 1 ? names->items[1] : NULL, &base, &head, &error);
    revisions_finish(&revisions);
    int status = ok ? show(arena, arguments, store, &base, &head) : cli_fail("%s", error.message);
    store_close(store);
    return status;
}

const CliCommand command_diff = {
    .name = "diff",
    .operands = "BASE [HEAD] [-- COMPILER_FLAGS]",
    .summary = "Compare two revisions or stored runs, and exit 1 on a regression",
    .details = "BASE and HEAD are git revisions or the ids of stored runs; HEAD defaults to the "
               "working tree. A revision that is not stored yet is analysed in a temporary copy. "
               "A regression is more spills or local memory, a lost resident block, 10% more "
               "predicted time, a kernel that can no longer be analysed, or a new error.",
    .options = {options, database_options, analysis_options},
    .run = run,
};
