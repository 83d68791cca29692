/* `warplint rules`: the rules as a table, as JSON, or as the page docs/rules.md. */
#include "base/table.h"
#include "cli/help.h"
#include "report/json.h"
#include "report/words.h"
#include "rules/rule.h"

static const char introduction[] =
    "Errors are faults that follow from the source, and fail the run. Warnings and notes about "
    "performance are priced with the model, ranked by their share of the kernel's predicted time, "
    "and dropped below 5%. A finding that rests on estimated registers, spills or stack is "
    "confirmed or dropped with nvcc if that is installed; otherwise it is a note, unless the whole "
    "range of the estimate is over the limit. [Findings](findings.md) tells how to fix, suppress "
    "or accept them.";

static void print_table(Arena *arena, const Rule *const *rules, size_t count)
{
    Table table = table_new(arena, "lll");
    table_add_titles(&table, "rule|severity|finds");
    for (size_t i = 0; i < count; i++) {
        table_add(&table, STYLE_BOLD, rules[i]->name);
        table_add(&table, words_severity_style(rules[i]->severity),
                  severity_names[rules[i]->severity]);
        table_add(&table, STYLE_PLAIN, rules[i]->summary);
    }
    table_print(stdout, style_wanted(stdout), "", &table);
    puts("\n`warplint explain RULE` gives the reason, the remedy and an example.");
}

static void print_json(const Rule *const *rules, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        const Rule *rule = rules[i];
        json_array_append_new(list, json_pack("{ss ss ss ss ss ss ss}", "name", rule->name,
                                              "severity", severity_names[rule->severity], "summary",
                                              rule->summary, "why", rule->why, "fix", rule->fix,
                                              "before", rule->before, "after", rule->after));
    }
    json_print(stdout, json_pack("{si so}", "version", 1, "rules", list));
}

static void print_markdown(Arena *arena, const Rule *const *rules, size_t count)
{
    puts("# Rules\n\n<!-- Made by: warplint rules --format markdown > docs/rules.md -->\n");
    help_print_wrapped(arena, stdout, introduction, 0, 0);
    puts("\n| Rule | Severity | Finds |\n|---|---|---|");
    for (size_t i = 0; i < count; i++)
        printf("| [%s](#%s) | %s | %s |\n", rules[i]->name, rules[i]->name,
               severity_names[rules[i]->severity], rules[i]->summary);
    for (size_t i = 0; i < count; i++) {
        const Rule *rule = rules[i];
        printf("\n## %s\n\n%s (%s).\n\n", rule->name, rule->summary,
               severity_names[rule->severity]);
        help_print_wrapped(arena, stdout, rule->why, 0, 0);
        printf("\n```cuda\n%s```\n\n", rule->before);
        help_print_wrapped(arena, stdout, rule->fix, 0, 0);
        printf("\n```cuda\n%s```\n", rule->after);
    }
}

static int run(Arena *arena, const Arguments *arguments)
{
    if (arguments->operands.count > 0)
        return cli_fail("rules takes no operand; for one rule, use `warplint explain %s`",
                        arguments->operands.items[0]);
    size_t count;
    const Rule *const *rules = rules_all(&count);
    const char *format = option_value(arguments, "format");
    if (text_equal(format, "json"))
        print_json(rules, count);
    else if (text_equal(format, "markdown"))
        print_markdown(arena, rules, count);
    else
        print_table(arena, rules, count);
    return EXIT_CLEAN;
}

static const Option options[] = {
    {"format", 0, "text|json|markdown", "how to print the list (default: text)"},
    {0},
};

const CliCommand command_rules = {
    .name = "rules",
    .summary = "List the rules",
    .options = {options},
    .run = run,
};
