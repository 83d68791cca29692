/* The commands. Each is a file that defines one of these; registry.c lists them. */
#ifndef WARPLINT_CLI_COMMANDS_H
#define WARPLINT_CLI_COMMANDS_H

#include "cli/options.h"

enum { EXIT_CLEAN = 0, EXIT_FINDINGS = 1, EXIT_TROUBLE = 2 };

/* Help, the man page and shell completions are all made from this. */
typedef struct {
    const char *name;
    const char *operands;     /* "[PATH...]" */
    const char *summary;      /* one line */
    const char *details;      /* further paragraphs, or NULL */
    const Option *options[4]; /* tables, each ending in a zeroed Option; the rest are NULL */
    int (*run)(Arena *arena, const Arguments *arguments);
} CliCommand;

/* In the order of the help; ends in NULL. */
extern const CliCommand *const cli_commands[];

/* Prints "warplint: " and the message, made printable, to standard error; returns EXIT_TROUBLE. */
int cli_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
