/* The option of every command that works on stored runs. */
#ifndef WARPLINT_CLI_DATABASE_H
#define WARPLINT_CLI_DATABASE_H

#include "cli/options.h"
#include "db/store.h"

/* --db */
extern const Option database_options[];

/* The database that --db names, else that of the repository around the working directory, else
 * that directory's own. */
Store *database_open(Arena *arena, const Arguments *arguments, StoreMode mode, Error *error);

#endif
