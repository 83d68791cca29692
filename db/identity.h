/* Which stored kernel is this one, now that its file has another name? */
#ifndef WARPLINT_DB_IDENTITY_H
#define WARPLINT_DB_IDENTITY_H

#include "db/sql.h"
#include "result/record.h"

/* A definition is a qualified name in one defining file. */
int64_t identity_definition_id(const Kernel *kernel);

/* Stores the kernel's definition as a family of its own; false if it was there already. */
bool identity_define(Sql *sql, const Kernel *kernel);

/* Joins a new definition to the family that it continues, if there is one. `run_id` is a stored run
 * that has the definition, and `root` holds that run's source. */
void identity_link(Sql *sql, int64_t definition_id, int64_t run_id, const char *root);

#endif
