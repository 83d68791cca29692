/* Help, the man page and shell completions, all made from the commands' own tables. */
#ifndef WARPLINT_CLI_HELP_H
#define WARPLINT_CLI_HELP_H

#include <stdio.h>

#include "cli/commands.h"

#define CLI_TAGLINE "what each CUDA kernel will cost, from source and without a GPU"

typedef VEC(const Option *) OptionList;

OptionList cli_options_of(Arena *arena, const CliCommand *command);
/* "-j, --jobs N" */
const char *cli_option_synopsis(Arena *arena, const Option *option);
/* NULL, after an error message, if there is no such command. */
const CliCommand *cli_find_command(Arena *arena, const char *name);

/* Goes on from `column`, and starts further lines at `indent`. */
void help_print_wrapped(Arena *arena, FILE *out, const char *text, int column, int indent);
void help_print_overview(Arena *arena, FILE *out);
void help_print_command(Arena *arena, FILE *out, const CliCommand *command);
void help_print_man_page(Arena *arena, FILE *out);
/* `shell` is bash, zsh or fish. */
void help_print_completions(Arena *arena, FILE *out, const char *shell);

#endif
