/* The output formats. Each is one file with one function. */
#ifndef WARPLINT_REPORT_REPORT_H
#define WARPLINT_REPORT_REPORT_H

#include <stdio.h>

#include "db/store.h"

typedef struct {
    Arena *arena;
    FILE *out;
    const Run *run;
    const Run *base; /* to compare with, or NULL */
    Store *store;    /* for the history of kernels, or NULL */
    bool colour;
    bool brief;          /* findings and one line, without the tables */
    bool unjudged;       /* no rule was run, so the lack of findings says nothing */
    bool errors_printed; /* the reader has already seen problems_print */
} Report;

void report_text(const Report *report);
void report_json(const Report *report);
void report_sarif(const Report *report);
void report_github(const Report *report);
void report_gitlab(const Report *report);
void report_junit(const Report *report);
void report_markdown(const Report *report);
void report_html(const Report *report);

#endif
