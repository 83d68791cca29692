/* Growable arrays in an arena. A zeroed one is empty; pushing may move the items. */
#ifndef WARPLINT_BASE_VEC_H
#define WARPLINT_BASE_VEC_H

#include <stdbool.h>
#include <stddef.h>

#include "base/arena.h"

#define VEC(Type)                                                                                  \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Appends a value, which may be a compound literal. `vec` is evaluated more than once. */
#define VEC_PUSH(arena, vec, ...)                                                                  \
    ((void)((vec)->items = (__typeof__((vec)->items))vec_make_room(                                \
                arena, (void *)(vec)->items, (vec)->count, &(vec)->capacity,                       \
                sizeof(__typeof__(*(vec)->items)))),                                               \
     (void)((vec)->items[(vec)->count] = (__VA_ARGS__)), (void)(vec)->count++)

#define VEC_LAST(vec) (&(vec)->items[(vec)->count - 1])

/* A stable sort, so that output never depends on the C library. */
#define VEC_SORT(vec, compare)                                                                     \
    sort_stable((void *)(vec)->items, (vec)->count, sizeof(__typeof__(*(vec)->items)), compare)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* -1, 0 or 1, for comparison functions. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

typedef VEC(const char *) Strings;

void *vec_make_room(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_bytes);
void sort_stable(void *items, size_t count, size_t item_bytes,
                 int (*compare)(const void *, const void *));

void strings_append(Arena *arena, Strings *to, const Strings *from);
/* Appends every item of an array. */
#define STRINGS_PUSH_ALL(arena, to, array)                                                         \
    strings_append(arena, to, &(Strings){(const char **)(array), COUNT_OF(array), 0})
bool strings_contain(const Strings *strings, const char *text);
void strings_sort_unique(Strings *strings);

#endif
