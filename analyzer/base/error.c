#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

void error_set(Error *error, const char *format, ...)
{
    if (!error)
        return;
    Error fresh;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    *error = fresh;
}

void error_out_of_memory(void)
{
    fputs("warplint: out of memory\n", stderr);
    _exit(2);
}
