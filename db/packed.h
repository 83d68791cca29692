/* Records as they are stored: named by their content, with their line numbers apart.
 *
 * An edit moves every line below it. So that the kernels there stay the same stored kernels, a
 * record holds positions in a list of lines, and only the list depends on where the code is. */
#ifndef WARPLINT_DB_PACKED_H
#define WARPLINT_DB_PACKED_H

#include "base/digest.h"
#include "db/sql.h"
#include "result/codec.h"

typedef struct {
    int64_t id;        /* of all but the line numbers */
    const char *lines; /* "12 14 13" */
} PackedKey;

/* Much cheaper than packing, which only a new record needs. */
PackedKey packed_key(Arena *arena, const Codec *codec, const void *value);

/* A positive id. Among a million of them, the chance of a collision is 1 in 18 million. */
int64_t packed_id(Digest digest);

/* The values of the columns `record` and `record_bytes`. */
typedef struct {
    SqlValue record, record_bytes;
} Packed;

Packed packed_encode(Arena *arena, const Codec *codec, const void *value);

/* Reads the row's first three columns: record, record_bytes and lines. Damage is a failure of
 * `sql`. */
bool packed_decode(Arena *arena, Sql *sql, sqlite3_stmt *row, const Codec *codec, void *value);

#endif
