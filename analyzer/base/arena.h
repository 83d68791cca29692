/* Bump allocation: everything taken from an arena is released with it. */
#ifndef WARPLINT_BASE_ARENA_H
#define WARPLINT_BASE_ARENA_H

#include <stddef.h>

typedef struct Arena Arena;

Arena *arena_new(void);
void arena_free(Arena *arena);

/* Zeroed room for `count` items, aligned for any type. Never NULL: exhausted memory is fatal. */
void *arena_alloc(Arena *arena, size_t count, size_t item_bytes);
void *arena_alloc_aligned(Arena *arena, size_t count, size_t item_bytes, size_t alignment);
void *arena_copy(Arena *arena, const void *items, size_t count, size_t item_bytes);

/* A copy of NULL is NULL. */
char *arena_strdup(Arena *arena, const char *text);
char *arena_strndup(Arena *arena, const char *text, size_t length);
char *arena_printf(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define ARENA_NEW(arena, Type) ((Type *)arena_alloc(arena, 1, sizeof(Type)))
#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_alloc(arena, count, sizeof(Type)))

#endif
