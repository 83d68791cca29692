/* Aligned columns of text for a terminal. Cells are made printable, so they may hold anything. */
#ifndef WARPLINT_BASE_TABLE_H
#define WARPLINT_BASE_TABLE_H

#include <stdio.h>

#include "base/vec.h"

typedef enum {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_RED,
    STYLE_YELLOW,
    STYLE_GREEN,
    STYLE_CYAN
} Style;

/* Whether the stream is a terminal that takes colour, and NO_COLOR is not set. */
bool style_wanted(FILE *stream);
/* Writes the text, made printable, in a style if `colour` is set. */
void style_print(FILE *out, bool colour, Style style, const char *text);

typedef struct {
    const char *text;
    Style style;
} TableCell;

typedef struct {
    Arena *arena;
    const char *alignment; /* a letter for each column: l or r */
    VEC(TableCell) cells;  /* row by row */
} Table;

Table table_new(Arena *arena, const char *alignment);
/* Fills the next cell; a row ends when its columns are full. */
void table_add(Table *table, Style style, const char *text);
/* Adds a dim row of titles, separated by '|'. */
void table_add_titles(Table *table, const char *titles);
/* Adds a dim label and a sentence to a table of two columns. */
void table_add_topic(Table *table, const char *label, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void table_print(FILE *out, bool colour, const char *indent, const Table *table);

#endif
