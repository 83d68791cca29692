#include "lint/edit.h"

#include <string.h>

Strings edits_files(Arena *arena, const Edits *edits)
{
    Strings files = {0};
    for (size_t i = 0; i < edits->count; i++)
        VEC_PUSH(arena, &files, edits->items[i].at.file);
    strings_sort_unique(&files);
    return files;
}

static bool same_edit(const Edit *a, const Edit *b)
{
    return loc_compare(a->at, b->at) == 0 && a->length == b->length &&
           text_equal(a->replacement, b->replacement);
}

bool edits_clash(const Edits *a, const Edits *b)
{
    for (size_t i = 0; i < a->count; i++) {
        for (size_t j = 0; j < b->count; j++) {
            const Edit *one = &a->items[i];
            const Edit *other = &b->items[j];
            if (loc_same_line(one->at, other->at) && !same_edit(one, other) &&
                one->at.column <= other->at.column + other->length &&
                other->at.column <= one->at.column + one->length)
                return true;
        }
    }
    return false;
}

static int by_place(const void *a, const void *b)
{
    return loc_compare(((const Edit *)a)->at, ((const Edit *)b)->at);
}

bool edits_apply(const Edits *edits, const char *file, const Text *text, Text *changed)
{
    Edits sorted = {0};
    for (size_t i = 0; i < edits->count; i++)
        if (text_equal(edits->items[i].at.file, file))
            VEC_PUSH(text->arena, &sorted, edits->items[i]);
    VEC_SORT(&sorted, by_place);

    *changed = text_new(text->arena);
    const char *copied = text->chars;
    const char *line = text->chars;
    uint32_t line_number = 1;
    for (size_t i = 0; i < sorted.count; i++) {
        const Edit *edit = &sorted.items[i];
        if (i > 0 && same_edit(edit, edit - 1))
            continue;
        for (; line_number < edit->at.line && *line; line_number++) {
            line += strcspn(line, "\r\n");
            line += text_starts_with(line, "\r\n") ? 2 : *line != '\0';
        }
        if (edit->at.column - 1 + edit->length > strcspn(line, "\r\n") ||
            line + edit->at.column - 1 < copied)
            return false;
        const char *start = line + edit->at.column - 1;
        text_append_bytes(changed, copied, (size_t)(start - copied));
        text_append(changed, edit->replacement);
        copied = start + edit->length;
    }
    text_append_bytes(changed, copied, (size_t)(text->chars + text->length - copied));
    return true;
}
