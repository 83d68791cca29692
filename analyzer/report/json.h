/* The pieces of the JSON format, which other reports share. Each returns a new reference. */
#ifndef WARPLINT_REPORT_JSON_H
#define WARPLINT_REPORT_JSON_H

#include <jansson.h>
#include <stdio.h>

#include "result/record.h"

/* null for NULL. Bytes that are not UTF-8 are read as Latin-1. */
json_t *json_of_text(const char *text);
json_t *json_of_texts(const Strings *texts);
/* An integer where it is one, and null where it is not finite. */
json_t *json_of_number(double value);
json_t *json_of_figure(Figure figure);
json_t *json_of_finding(const Finding *finding);
json_t *json_of_file(const FileReport *file);

/* Prints the value with a final newline, and releases it. */
void json_print(FILE *out, json_t *json);

#endif
