/* Completion scripts. Commands, options and their choices are completed; all else as a file. */
#include <string.h>

#include "base/text.h"
#include "cli/help.h"
#include "hardware/gpu.h"

/* The values that an option takes, between spaces; NULL if they are not a fixed set. */
static const char *choices_of(Arena *arena, const Option *option)
{
    Strings choices = {0};
    size_t count;
    if (option->value && strchr(option->value, '|')) {
        choices = text_split(arena, option->value, '|');
    } else if (text_equal(option->name, "gpu")) {
        const Gpu *gpus = gpu_table(&count);
        for (size_t i = 0; i < count; i++)
            VEC_PUSH(arena, &choices, gpus[i].name);
    } else if (text_equal(option->name, "arch")) {
        const Arch *archs = arch_table(&count);
        for (size_t i = 0; i < count; i++)
            VEC_PUSH(arena, &choices, archs[i].name);
    }
    return choices.count > 0 ? text_join(arena, &choices, " ") : NULL;
}

/* A shell `case` that sets `offered`; bash and zsh both read it. */
static void print_word_table(Arena *arena, FILE *out)
{
    fputs("    case \"$command $previous $current\" in\n", out);
    for (const CliCommand *const *command = cli_commands; *command; command++) {
        OptionList options = cli_options_of(arena, *command);
        Strings names = {0};
        for (size_t i = 0; i < options.count; i++) {
            const char *choices = choices_of(arena, options.items[i]);
            VEC_PUSH(arena, &names, arena_printf(arena, "--%s", options.items[i]->name));
            if (choices)
                fprintf(out, "    '%s %s '*) offered='%s' ;;\n", (*command)->name,
                        *VEC_LAST(&names), choices);
        }
        VEC_PUSH(arena, &names, "--help");
        fprintf(out, "    '%s '*' -'*) offered='%s' ;;\n", (*command)->name,
                text_join(arena, &names, " "));
    }
    fputs("    *' warplint '* | */warplint' '* | 'help help '*) offered='", out);
    for (const CliCommand *const *command = cli_commands; *command; command++)
        fprintf(out, "%s%s", command == cli_commands ? "" : " ", (*command)->name);
    fputs("' ;;\n    esac\n", out);
}

static void print_bash(Arena *arena, FILE *out)
{
    fputs("_warplint() {\n"
          "    local command=${COMP_WORDS[1]} current=$2 previous=$3 offered=\n",
          out);
    print_word_table(arena, out);
    fputs("    mapfile -t COMPREPLY < <(compgen -W \"$offered\" -- \"$current\")\n"
          "}\n"
          "complete -o default -F _warplint warplint\n",
          out);
}

static void print_zsh(Arena *arena, FILE *out)
{
    fputs("#compdef warplint\n"
          "    local command=$words[2] current=$words[CURRENT] previous=$words[CURRENT-1] "
          "offered=\n",
          out);
    print_word_table(arena, out);
    fputs("    if [[ -n $offered ]]; then compadd -- ${=offered}; else _files; fi\n", out);
}

static void print_fish_description(FILE *out, const char *text)
{
    fputs(" -d '", out);
    for (; *text; text++)
        fprintf(out, *text == '\'' || *text == '\\' ? "\\%c" : "%c", *text);
    fputs("'\n", out);
}

static void print_fish(Arena *arena, FILE *out)
{
    for (const CliCommand *const *command = cli_commands; *command; command++) {
        fprintf(out, "complete -c warplint -n __fish_use_subcommand -f -a %s", (*command)->name);
        print_fish_description(out, (*command)->summary);
        OptionList options = cli_options_of(arena, *command);
        for (size_t i = 0; i < options.count; i++) {
            const Option *option = options.items[i];
            const char *choices = choices_of(arena, option);
            fprintf(out, "complete -c warplint -n '__fish_seen_subcommand_from %s' -l %s",
                    (*command)->name, option->name);
            if (option->letter)
                fprintf(out, " -s %c", option->letter);
            if (choices)
                fprintf(out, " -x -a '%s'", choices);
            else if (option->value)
                fputs(" -r", out);
            print_fish_description(out, option->help);
        }
    }
}

void help_print_completions(Arena *arena, FILE *out, const char *shell)
{
    if (text_equal(shell, "bash"))
        print_bash(arena, out);
    else if (text_equal(shell, "zsh"))
        print_zsh(arena, out);
    else
        print_fish(arena, out);
}
