/* `warplint diff` for a terminal. */
#include "base/table.h"
#include "base/text.h"
#include "report/comparison.h"
#include "report/words.h"

static void print_change_table(Arena *arena, FILE *out, bool colour, const Comparison *comparison)
{
    Table table = table_new(arena, "llrrrrrrrl");
    table_add_titles(&table, arena_printf(arena, "kernel|GPU|%s|", vital_titles));
    for (size_t i = 0; i < comparison->changes.count; i++) {
        const KernelChange *change = &comparison->changes.items[i];
        const Kernel *kernel = change_kernel(change);
        Style style = shift_style(change->shift);
        table_add(&table, STYLE_BOLD, kernel->name);
        table_add(&table, STYLE_PLAIN, kernel->gpu);
        for (Vital vital = 0; vital < VITAL_COUNT; vital++)
            table_add(&table, vital_differs(&change->old, &change->new, vital) ? style : STYLE_DIM,
                      change_vital_text(arena, change, vital, "->"));
        table_add(&table, style,
                  change->shift == SHIFT_WORSE ? "regression"
                                               : text_join(arena, &change->reasons, "; "));
    }
    table_print(out, colour, "", &table);
    fputc('\n', out);
}

/* "FILE:LINE: KIND: TEXT", as editors expect it. */
static void print_message(Arena *arena, FILE *out, bool colour, Loc at, Style style,
                          const char *kind, const char *text)
{
    if (at.file)
        style_print(out, colour, STYLE_BOLD,
                    at.line ? arena_printf(arena, "%s:%u: ", at.file, at.line)
                            : arena_printf(arena, "%s: ", at.file));
    style_print(out, colour, style, kind);
    fprintf(out, ": %s\n", text_printable(arena, text));
}

static void print_regressions(Arena *arena, FILE *out, bool colour, const Comparison *comparison)
{
    for (size_t i = 0; i < comparison->shift_counts[SHIFT_WORSE]; i++) {
        const KernelChange *change = &comparison->changes.items[i];
        const Kernel *kernel = change_kernel(change);
        print_message(arena, out, colour, kernel->at, STYLE_RED, "regression",
                      arena_printf(arena, "%s on %s: %s", kernel->name, kernel->gpu,
                                   text_join(arena, &change->reasons, "; ")));
        if (change->culprit)
            fprintf(out, "    caused by %s\n", text_printable(arena, change->culprit));
    }
}

static void print_new_findings(Arena *arena, FILE *out, bool colour, const Findings *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        const Finding *finding = &findings->items[i];
        print_message(arena, out, colour, finding->at, words_severity_style(finding->severity),
                      arena_printf(arena, "new %s", severity_names[finding->severity]),
                      arena_printf(arena, "%s [%s]", finding->message, finding->rule));
        if (finding->remedy)
            fprintf(out, "    remedy: %s\n", text_printable(arena, finding->remedy));
    }
}

void comparison_print_text(Arena *arena, FILE *out, bool colour, const Comparison *comparison)
{
    const Run *head = comparison->head;
    if (comparison->changes.count > 0)
        print_change_table(arena, out, colour, comparison);
    print_regressions(arena, out, colour, comparison);
    print_new_findings(arena, out, colour, &comparison->new_findings);
    for (size_t i = 0; i < head->files.count; i++) {
        const FileReport *file = &head->files.items[i];
        if (file->status != FILE_ANALYSED)
            print_message(arena, out, colour, (Loc){file->path}, STYLE_YELLOW,
                          file_status_names[file->status], file->reason ? file->reason : "");
    }
    for (size_t i = 0; i < comparison->caveats.count; i++)
        print_message(arena, out, colour, (Loc){0}, STYLE_CYAN, "note",
                      comparison->caveats.items[i]);

    style_print(out, colour, STYLE_PLAIN,
                arena_printf(arena, "%s -> %s: ", run_label(arena, &comparison->base->info),
                             run_label(arena, &head->info)));
    style_print(out, colour, comparison_regressed(comparison) ? STYLE_RED : STYLE_GREEN,
                comparison_verdict(arena, comparison));
    size_t harmless = comparison->shift_counts[SHIFT_HARMLESS];
    size_t same = comparison->shift_counts[SHIFT_SAME];
    fprintf(out, "; %zu harmless change%s, %zu kernel%s unchanged\n", harmless,
            text_plural(harmless), same, text_plural(same));
}
