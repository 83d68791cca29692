/* The schema's versions, and how a file is known to be ours. */
#ifndef WARPLINT_DB_SCHEMA_H
#define WARPLINT_DB_SCHEMA_H

#include "db/sql.h"

/* Migration n takes a database from version n - 1 to n; an empty file has version 0. */
typedef struct {
    const char *const *migrations;
    int64_t version;
    const char *views;
} Schema;

extern const Schema schema_current;

/* Refuses a file that is not ours by its first bytes, before SQLite could change anything in it or
 * beside it. A missing or empty file passes. Call it before this process opens the file. */
bool schema_check_file(const char *path, Error *error);

/* Brings the database to the schema's version in one transaction; refuses a newer one. */
bool schema_migrate(Sql *sql, const Schema *schema, Error *error);

/* Reads every page, and records a failure if one is damaged. */
void schema_verify(Sql *sql);

#endif
