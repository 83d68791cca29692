/* `warplint explain`: one rule, from its descriptor. */
#include "base/table.h"
#include "cli/help.h"
#include "rules/rule.h"

static void print_code(Arena *arena, bool colour, Style style, const char *code)
{
    Strings lines = text_split(arena, code, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        fputs(*lines.items[i] ? "\n    " : "\n", stdout);
        style_print(stdout, colour, style, lines.items[i]);
    }
    putchar('\n');
}

static int run(Arena *arena, const Arguments *arguments)
{
    if (arguments->operands.count != 1)
        return cli_fail("explain takes the name of one rule; `warplint rules` lists them");
    Error error;
    const Rule *rule = rules_require(arena, arguments->operands.items[0], &error);
    if (!rule)
        return cli_fail("%s", error.message);

    bool colour = style_wanted(stdout);
    style_print(stdout, colour, STYLE_BOLD, rule->name);
    printf(" (%s): %s\n\n", severity_names[rule->severity], rule->summary);
    help_print_wrapped(arena, stdout, rule->why, 0, 0);
    print_code(arena, colour, STYLE_RED, rule->before);
    help_print_wrapped(arena, stdout, rule->fix, 0, 0);
    print_code(arena, colour, STYLE_GREEN, rule->after);
    if (rule->check)
        printf("To silence it for a line or a kernel: // warplint: ignore[%s]\n", rule->name);
    else
        printf("To switch it off: --ignore %s\n", rule->name);
    return EXIT_CLEAN;
}

const CliCommand command_explain = {
    .name = "explain",
    .operands = "RULE",
    .summary = "Say what a rule finds, why it matters and how to fix it",
    .run = run,
};
