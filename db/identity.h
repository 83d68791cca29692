/* Which stored kernel is this one, now that its file has another name? */
#ifndef WARPLINT_DB_IDENTITY_H
#define WARPLINT_DB_IDENTITY_H

#include "db/sql.h"
#include "result/record.h"

/* Stores the kernel's defining file and qualified name, if they are new, as a family of their own.
 * Returns the definition's id. */
int64_t identity_define(Sql *sql, const Kernel *kernel, bool *is_new);

/* Joins a new definition to the family that it continues, if there is one. `run_id` is a stored run
 * that has the definition, and `root` holds that run's source. */
void identity_link(Sql *sql, int64_t definition_id, int64_t run_id, const char *root);

#endif
