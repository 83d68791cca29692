/* The hardware model and git's names, as functions in SQL. docs/history.md lists them. */
#ifndef WARPLINT_DB_FUNCTIONS_H
#define WARPLINT_DB_FUNCTIONS_H

#include "db/store.h"

void functions_register(Store *store);

#endif
