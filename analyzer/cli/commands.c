#include "cli/commands.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/interrupt.h"
#include "base/text.h"

int cli_fail(const char *format, ...)
{
    if (interrupt_requested()) /* what fails then is only a consequence */
        return EXIT_TROUBLE;
    Arena *scratch = arena_new();
    Text message = text_new(scratch);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "warplint: %s\n", text_printable(scratch, message.chars));
    arena_free(scratch);
    return EXIT_TROUBLE;
}
