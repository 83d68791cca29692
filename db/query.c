#include "db/query.h"

#include <string.h>

#include "base/interrupt.h"
#include "base/text.h"
#include "db/functions.h"
#include "db/internal.h"

enum { STEPS_BETWEEN_INTERRUPT_CHECKS = 10000 };

struct Query {
    Sql *sql;
    sqlite3_stmt *statement;
    Strings columns;
    QueryCell *cells;
    Text *hexadecimal; /* for each column */
};

/* Read-only statements include some that would open other files or change the connection. */
static int authorize(void *context, int action, const char *name, const char *argument,
                     const char *database, const char *trigger)
{
    (void)context, (void)database, (void)trigger;
    static const char *const describing[] = {"table_info",  "table_xinfo",    "table_list",
                                             "index_list",  "index_info",     "function_list",
                                             "quick_check", "integrity_check"};
    if (action == SQLITE_ATTACH || action == SQLITE_DETACH || action == SQLITE_TRANSACTION ||
        action == SQLITE_SAVEPOINT)
        return SQLITE_DENY;
    if (action != SQLITE_PRAGMA || !argument)
        return SQLITE_OK;
    for (size_t i = 0; i < COUNT_OF(describing); i++)
        if (sqlite3_stricmp(name, describing[i]) == 0)
            return SQLITE_OK;
    return SQLITE_DENY;
}

static int should_stop(void *context)
{
    (void)context;
    return interrupt_requested();
}

static bool refuse_writing(Error *error)
{
    return FAIL(error, "queries are read-only; `warplint db prune` removes runs");
}

static bool fail_in_sql(Sql *sql, Error *error)
{
    int code = sqlite3_errcode(sql->db);
    const char *message = sqlite3_errmsg(sql->db);
    if (code == SQLITE_AUTH || code == SQLITE_READONLY ||
        text_starts_with(message, "cannot modify"))
        return refuse_writing(error);
    if (code == SQLITE_ERROR)
        return FAIL(error, "in the query: %s", message);
    sql_fail(sql);
    return sql_check(sql, error);
}

static bool prepare(Query *query, const char *text, Error *error)
{
    sqlite3 *db = query->sql->db;
    const char *rest = NULL;
    if (sqlite3_prepare_v2(db, text, -1, &query->statement, &rest) != SQLITE_OK)
        return fail_in_sql(query->sql, error);
    if (!query->statement)
        return FAIL(error, "the query is empty");
    if (!sqlite3_stmt_readonly(query->statement))
        return refuse_writing(error);
    sqlite3_stmt *second = NULL;
    if (sqlite3_prepare_v2(db, rest, -1, &second, NULL) != SQLITE_OK || second)
        return FAIL(error, "give one statement at a time");
    return true;
}

static const char *parameter_value(const Strings *parameters, const char *name)
{
    for (size_t i = parameters->count; i-- > 0;) {
        const char *rest = text_after(parameters->items[i], name);
        if (rest && *rest == '=')
            return rest + 1;
    }
    return NULL;
}

static bool bind_parameters(Query *query, const Strings *parameters, Error *error)
{
    for (int i = 1; i <= sqlite3_bind_parameter_count(query->statement); i++) {
        const char *name = sqlite3_bind_parameter_name(query->statement, i);
        if (!name)
            return FAIL(error, "name the query's parameters, as in :kernel");
        const char *value = parameter_value(parameters, name + 1);
        if (!value)
            return FAIL(error, "the query needs --param %s=VALUE", name + 1);
        int64_t integer = 0;
        if (text_to_integer(value, &integer) && (value[0] != '0' || !value[1]))
            sqlite3_bind_int64(query->statement, i, integer);
        else
            sqlite3_bind_text(query->statement, i, value, -1, SQLITE_STATIC);
    }
    return true;
}

Query *query_start(Arena *arena, Store *store, const char *text, const Strings *parameters,
                   Error *error)
{
    Sql *sql = &store->sql;
    sql_script(sql, "PRAGMA query_only = ON");
    functions_register(store);
    sqlite3_set_authorizer(sql->db, authorize, NULL);
    sqlite3_progress_handler(sql->db, STEPS_BETWEEN_INTERRUPT_CHECKS, should_stop, NULL);

    Query *query = ARENA_NEW(arena, Query);
    query->sql = sql;
    if (!sql_check(sql, error) || !prepare(query, text, error) ||
        !bind_parameters(query, parameters, error))
        return NULL;
    int count = sqlite3_column_count(query->statement);
    query->cells = ARENA_ARRAY(arena, QueryCell, (size_t)count);
    query->hexadecimal = ARENA_ARRAY(arena, Text, (size_t)count);
    for (int i = 0; i < count; i++) {
        VEC_PUSH(arena, &query->columns,
                 arena_strdup(arena, sqlite3_column_name(query->statement, i)));
        query->hexadecimal[i] = text_new(arena);
    }
    return query;
}

const Strings *query_columns(const Query *query)
{
    return &query->columns;
}

static const char *blob_text(sqlite3_stmt *row, int column, Text *text)
{
    const unsigned char *bytes = sqlite3_column_blob(row, column);
    text->length = 0;
    for (int i = 0; i < sqlite3_column_bytes(row, column); i++)
        text_printf(text, "%02X", bytes[i]);
    return text->length ? text->chars : "";
}

static QueryCell read_cell(const Query *query, int column)
{
    sqlite3_stmt *row = query->statement;
    int type = sqlite3_column_type(row, column);
    if (type == SQLITE_NULL)
        return (QueryCell){CELL_NULL};
    if (type == SQLITE_BLOB)
        return (QueryCell){CELL_TEXT, blob_text(row, column, &query->hexadecimal[column])};
    QueryCell cell = {CELL_TEXT};
    if (type != SQLITE_TEXT)
        cell = (QueryCell){type == SQLITE_INTEGER ? CELL_INTEGER : CELL_REAL, NULL,
                           sqlite3_column_int64(row, column), sqlite3_column_double(row, column)};
    cell.text = (const char *)sqlite3_column_text(row, column);
    return cell;
}

const QueryCell *query_next(Query *query)
{
    if (interrupt_requested() || !sql_next_row(query->sql, query->statement))
        return NULL;
    for (size_t i = 0; i < query->columns.count; i++)
        query->cells[i] = read_cell(query, (int)i);
    return query->cells;
}

bool query_finish(Query *query, Error *error)
{
    return sql_check(query->sql, error);
}
