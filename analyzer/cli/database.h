/* The option of every command that works on stored runs. */
#ifndef WARPLINT_CLI_DATABASE_H
#define WARPLINT_CLI_DATABASE_H

#include "cli/options.h"
#include "db/store.h"

/* --db */
extern const Option database_options[];

/* The repository around the working directory, or else that directory. */
const char *database_root(Arena *arena);
/* The database that --db names, or the repository's. */
Store *database_open(Arena *arena, const Arguments *arguments, StoreMode mode, Error *error);

#endif
