#include "cli/help.h"

#include <string.h>

#include "base/table.h"
#include "base/text.h"

enum { HELP_INDENT = 30, HELP_WIDTH = 100 };

OptionList cli_options_of(Arena *arena, const CliCommand *command)
{
    OptionList list = {0};
    for (size_t i = 0; i < COUNT_OF(command->options) && command->options[i]; i++)
        for (const Option *option = command->options[i]; option->name; option++)
            VEC_PUSH(arena, &list, option);
    return list;
}

const char *cli_option_synopsis(Arena *arena, const Option *option)
{
    Text text = text_new(arena);
    if (option->letter)
        text_printf(&text, "-%c, ", option->letter);
    text_printf(&text, "--%s", option->name);
    if (option->value)
        text_printf(&text, " %s", option->value);
    return text.chars;
}

const CliCommand *cli_find_command(Arena *arena, const char *name)
{
    Strings names = {0};
    for (const CliCommand *const *command = cli_commands; *command; command++) {
        if (text_equal((*command)->name, name))
            return *command;
        VEC_PUSH(arena, &names, (*command)->name);
    }
    const char *closest = text_closest(name, &names);
    if (closest)
        cli_fail("unknown command '%s'; did you mean '%s'?", name, closest);
    else
        cli_fail("unknown command '%s'; 'warplint help' lists them", name);
    return NULL;
}

void help_print_overview(Arena *arena, FILE *out)
{
    fputs("warplint: " CLI_TAGLINE "\n\nUsage: warplint COMMAND [OPTION...]\n\n", out);
    Table table = table_new(arena, "ll");
    for (const CliCommand *const *command = cli_commands; *command; command++) {
        table_add(&table, STYLE_BOLD, (*command)->name);
        table_add(&table, STYLE_PLAIN, (*command)->summary);
    }
    table_print(out, style_wanted(out), "  ", &table);
    fputs("\n'warplint help COMMAND' lists a command's options; 'warplint --version' the version.\n"
          "Exit status: 0 clean, 1 findings that fail the run, 2 wrong usage or something could "
          "not be analysed.\n",
          out);
}

void help_print_wrapped(Arena *arena, FILE *out, const char *text, int column, int indent)
{
    Strings words = text_split(arena, text, ' ');
    for (size_t i = 0; i < words.count; i++) {
        if (i > 0 && column + 1 + (int)strlen(words.items[i]) > HELP_WIDTH)
            column = fprintf(out, "\n%*s", indent, "") - 1;
        else if (i > 0)
            column += fprintf(out, " ");
        column += fprintf(out, "%s", words.items[i]);
    }
    fputc('\n', out);
}

void help_print_command(Arena *arena, FILE *out, const CliCommand *command)
{
    OptionList options = cli_options_of(arena, command);
    bool has_operands = command->operands && command->operands[0];
    fprintf(out, "Usage: warplint %s%s%s%s\n\n%s\n", command->name,
            options.count > 0 ? " [OPTION...]" : "", has_operands ? " " : "",
            has_operands ? command->operands : "", command->summary);
    if (command->details) {
        fputc('\n', out);
        Strings lines = text_split(arena, text_trim(arena, command->details), '\n');
        for (size_t i = 0; i < lines.count; i++)
            help_print_wrapped(arena, out, lines.items[i], 0, 0);
    }
    if (options.count > 0)
        fputs("\nOptions:\n", out);
    for (size_t i = 0; i < options.count; i++) {
        int column = fprintf(out, "  %s", cli_option_synopsis(arena, options.items[i]));
        if (column >= HELP_INDENT - 1) {
            fputc('\n', out);
            column = 0;
        }
        fprintf(out, "%*s", HELP_INDENT - column, "");
        help_print_wrapped(arena, out, options.items[i]->help, HELP_INDENT, HELP_INDENT);
    }
}

static int run_help(Arena *arena, const Arguments *arguments)
{
    const char *shell = option_value(arguments, "completions");
    if (shell) {
        help_print_completions(arena, stdout, shell);
    } else if (option_given(arguments, "man")) {
        help_print_man_page(arena, stdout);
    } else if (arguments->operands.count == 0) {
        help_print_overview(arena, stdout);
    } else {
        const CliCommand *command = cli_find_command(arena, arguments->operands.items[0]);
        if (!command)
            return EXIT_TROUBLE;
        help_print_command(arena, stdout, command);
    }
    return EXIT_CLEAN;
}

static const Option help_options[] = {
    {"man", 0, NULL, "print the man page, in roff"},
    {"completions", 0, "bash|zsh|fish", "print the completion script for a shell"},
    {0},
};

const CliCommand command_help = {
    .name = "help",
    .operands = "[COMMAND]",
    .summary = "Show the commands, or one command's options",
    .options = {help_options},
    .run = run_help,
};
