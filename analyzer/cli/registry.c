#include "cli/commands.h"

/* Analysing source. */
extern const CliCommand command_help;

/* Stored runs. */

/* The hardware model. */

/* Rules and set-up. */

const CliCommand *const cli_commands[] = {
    /* Analysing source. */
    &command_help,

    /* Stored runs. */

    /* The hardware model. */

    /* Rules and set-up. */

    NULL,
};
