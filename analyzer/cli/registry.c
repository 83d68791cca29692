#include "cli/commands.h"

/* Analysing source. */
extern const CliCommand command_check, command_show, command_help;
extern const CliCommand command_report;

/* Stored runs. */
extern const CliCommand command_diff, command_history, command_query, command_score, command_db;

/* The hardware model. */
extern const CliCommand command_gpus, command_occupancy;

/* Rules and set-up. */
extern const CliCommand command_rules;
extern const CliCommand command_explain;
extern const CliCommand command_init;
extern const CliCommand command_doctor;

const CliCommand *const cli_commands[] = {
    /* Analysing source. */
    &command_check,
    &command_show,
    &command_report,

    /* Stored runs. */
    &command_diff,
    &command_history,
    &command_query,
    &command_score,
    &command_db,

    /* The hardware model. */
    &command_occupancy,
    &command_gpus,

    /* Rules and set-up. */
    &command_rules,
    &command_explain,
    &command_init,
    &command_doctor,

    &command_help,
    NULL,
};
