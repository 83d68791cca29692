/* A user's SQL over the database, which it cannot change. */
#ifndef WARPLINT_DB_QUERY_H
#define WARPLINT_DB_QUERY_H

#include "db/store.h"

typedef enum { CELL_NULL, CELL_INTEGER, CELL_REAL, CELL_TEXT } CellKind;

typedef struct {
    CellKind kind;
    const char *text; /* of any kind but NULL; a blob is in hexadecimal */
    int64_t integer;
    double real;
} QueryCell;

typedef struct Query Query;

/* `text` is one statement. Each of `parameters` is NAME=VALUE, for :NAME in it. The query lasts
 * until the store is closed. */
Query *query_start(Arena *arena, Store *store, const char *text, const Strings *parameters,
                   Error *error);
const Strings *query_columns(const Query *query);
/* The next row, which holds until the one after; NULL at the end or on a failure. */
const QueryCell *query_next(Query *query);
/* Whether the end was reached without a failure. */
bool query_finish(Query *query, Error *error);

#endif
