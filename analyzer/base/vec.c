#include "base/vec.h"

#include <string.h>

enum { SORT_STACK_BYTES = 1024 };

void *vec_make_room(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_bytes)
{
    if (count < *capacity)
        return items;
    *capacity = count < 2 ? 4 : 2 * count;
    void *grown = arena_alloc(arena, *capacity, item_bytes);
    if (count > 0)
        memcpy(grown, items, count * item_bytes);
    return grown;
}

typedef struct {
    size_t item_bytes;
    int (*compare)(const void *, const void *);
    char *scratch;
} Sorter;

static void merge_sort(const Sorter *sorter, char *items, size_t count)
{
    if (count < 2)
        return;
    size_t size = sorter->item_bytes;
    size_t half = count / 2;
    char *right = items + (half * size);
    const char *end = items + (count * size);
    merge_sort(sorter, items, half);
    merge_sort(sorter, right, count - half);

    const char *left = memcpy(sorter->scratch, items, half * size);
    const char *left_end = left + (half * size);
    for (char *out = items; left < left_end; out += size) {
        if (right < end && sorter->compare(right, left) < 0) {
            memcpy(out, right, size);
            right += size;
        } else {
            memcpy(out, left, size);
            left += size;
        }
    }
}

void sort_stable(void *items, size_t count, size_t item_bytes,
                 int (*compare)(const void *, const void *))
{
    /* Most lists are short, and a new arena would cost more than sorting them. */
    _Alignas(max_align_t) char room[SORT_STACK_BYTES];
    Arena *scratch = count / 2 * item_bytes > sizeof room ? arena_new() : NULL;
    Sorter sorter = {item_bytes, compare,
                     scratch ? arena_alloc(scratch, count / 2, item_bytes) : room};
    merge_sort(&sorter, items, count);
    arena_free(scratch);
}

void strings_append(Arena *arena, Strings *to, const Strings *from)
{
    for (size_t i = 0; i < from->count; i++)
        VEC_PUSH(arena, to, from->items[i]);
}

bool strings_contain(const Strings *strings, const char *text)
{
    for (size_t i = 0; i < strings->count; i++)
        if (strcmp(strings->items[i], text) == 0)
            return true;
    return false;
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort_unique(Strings *strings)
{
    VEC_SORT(strings, compare_strings);
    size_t kept = 0;
    for (size_t i = 0; i < strings->count; i++)
        if (kept == 0 || strcmp(strings->items[kept - 1], strings->items[i]) != 0)
            strings->items[kept++] = strings->items[i];
    strings->count = kept;
}
