/* The man page, in roff. */
#include "base/build_info.h"
#include "base/text.h"
#include "cli/help.h"

static void print_escaped(FILE *out, const char *text)
{
    bool line_start = true;
    for (; *text; text++) {
        if (line_start && (*text == '.' || *text == '\''))
            fputs("\\&", out);
        if (*text == '\\')
            fputs("\\e", out);
        else if (*text == '-')
            fputs("\\-", out);
        else
            fputc(*text, out);
        line_start = *text == '\n';
    }
    fputc('\n', out);
}

static void print_item(FILE *out, const char *term, const char *text)
{
    fputs(".TP\n.B ", out);
    print_escaped(out, term);
    print_escaped(out, text);
}

static void print_command(Arena *arena, FILE *out, const CliCommand *command)
{
    fputs(".SS ", out);
    print_escaped(out, arena_printf(arena, "warplint %s %s", command->name,
                                    command->operands ? command->operands : ""));
    print_escaped(out, arena_printf(arena, "%s.", command->summary));
    if (command->details) {
        fputs(".PP\n", out);
        print_escaped(out, text_trim(arena, command->details));
    }
    OptionList options = cli_options_of(arena, command);
    for (size_t i = 0; i < options.count; i++)
        print_item(out, cli_option_synopsis(arena, options.items[i]), options.items[i]->help);
}

void help_print_man_page(Arena *arena, FILE *out)
{
    fputs(".TH WARPLINT 1 \"\" \"warplint " WARPLINT_VERSION "\"\n"
          ".SH NAME\nwarplint \\- " CLI_TAGLINE "\n"
          ".SH SYNOPSIS\n.B warplint\n.I command\n.RI [ option ...]\n"
          ".SH DESCRIPTION\n"
          "warplint reads CUDA source and estimates each kernel's registers, local and shared\n"
          "memory, occupancy, memory traffic and time. It reports faults as a compiler would, and\n"
          "keeps a history in SQLite.\n"
          ".SH COMMANDS\n",
          out);
    for (const CliCommand *const *command = cli_commands; *command; command++)
        print_command(arena, out, *command);
    fputs(".SH EXIT STATUS\n", out);
    print_item(out, "0", "Clean.");
    print_item(out, "1", "Findings that fail the run.");
    print_item(out, "2", "Wrong usage, or something could not be analysed.");
    fputs(".SH ENVIRONMENT\n", out);
    print_item(out, "WARPLINT_CACHE_DIR",
               "The cache; by default $XDG_CACHE_HOME/warplint or ~/.cache/warplint.");
    print_item(out, "WARPLINT_CACHE_MB", "The size to which the cache is trimmed, in megabytes.");
    print_item(out, "NO_COLOR", "Turns colour off.");
    fputs(".SH FILES\n", out);
    print_item(out, ".warplint.yaml", "The project's settings.");
    print_item(out, ".warplint/history.db", "Stored runs, at the top of the repository.");
}
