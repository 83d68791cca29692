/* Failures are values: a function returns false (or NULL) and leaves the cause in an Error. */
#ifndef WARPLINT_BASE_ERROR_H
#define WARPLINT_BASE_ERROR_H

#include <stdbool.h>

typedef struct {
    char message[1024];
} Error;

/* Records the cause, unless `error` is NULL. Its old message may be one of the arguments. */
void error_set(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* For `return FAIL(error, "...");` in a function that returns bool. */
#define FAIL(error, ...) (error_set(error, __VA_ARGS__), false)

_Noreturn void error_out_of_memory(void);

#endif
