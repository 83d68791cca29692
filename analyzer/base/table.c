#include "base/table.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

enum { COLUMN_GAP = 2 };

bool style_wanted(FILE *stream)
{
    const char *no_colour = getenv("NO_COLOR");
    if ((no_colour && no_colour[0]) || text_equal(getenv("TERM"), "dumb"))
        return false;
    return isatty(fileno(stream));
}

static void print_styled(FILE *out, bool colour, Style style, const char *printable)
{
    static const char *const codes[] = {
        [STYLE_BOLD] = "1",      [STYLE_DIM] = "2",    [STYLE_RED] = "1;31",
        [STYLE_YELLOW] = "1;33", [STYLE_GREEN] = "32", [STYLE_CYAN] = "36",
    };
    if (colour && style != STYLE_PLAIN)
        fprintf(out, "\033[%sm%s\033[0m", codes[style], printable);
    else
        fputs(printable, out);
}

void style_print(FILE *out, bool colour, Style style, const char *text)
{
    Arena *scratch = arena_new();
    print_styled(out, colour, style, text_printable(scratch, text));
    arena_free(scratch);
}

Table table_new(Arena *arena, const char *alignment)
{
    return (Table){.arena = arena, .alignment = alignment};
}

void table_add(Table *table, Style style, const char *text)
{
    VEC_PUSH(table->arena, &table->cells, (TableCell){text_printable(table->arena, text), style});
}

void table_add_titles(Table *table, const char *titles)
{
    Strings each = text_split(table->arena, titles, '|');
    for (size_t i = 0; i < each.count; i++)
        table_add(table, STYLE_DIM, each.items[i]);
}

void table_add_topic(Table *table, const char *label, const char *format, ...)
{
    Text text = text_new(table->arena);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    table_add(table, STYLE_DIM, label);
    table_add(table, STYLE_PLAIN, text.chars);
}

void table_print(FILE *out, bool colour, const char *indent, const Table *table)
{
    size_t columns = strlen(table->alignment);
    size_t *widths = ARENA_ARRAY(table->arena, size_t, columns);
    for (size_t i = 0; i < table->cells.count; i++) {
        size_t width = text_width(table->cells.items[i].text);
        if (width > widths[i % columns])
            widths[i % columns] = width;
    }
    size_t owed = 0; /* spaces are written only before more text, so that no line ends in them */
    for (size_t i = 0; i < table->cells.count; i++) {
        const TableCell *cell = &table->cells.items[i];
        size_t column = i % columns;
        size_t slack = widths[column] - text_width(cell->text);
        bool right = table->alignment[column] == 'r';
        if (column == 0) {
            fputs(indent, out);
            owed = 0;
        }
        owed += right ? slack : 0;
        if (cell->text[0]) {
            fprintf(out, "%*s", (int)owed, "");
            print_styled(out, colour, cell->style, cell->text);
            owed = 0;
        }
        owed += COLUMN_GAP + (right ? 0 : slack);
        if (column + 1 == columns || i + 1 == table->cells.count)
            fputc('\n', out);
    }
}
