/* Objects by an integer key, in the order of their arrival. A zeroed one is empty. */
#ifndef WARPLINT_ANALYSIS_WARPS_INDEX_H
#define WARPLINT_ANALYSIS_WARPS_INDEX_H

#include "base/map.h"
#include "base/vec.h"

typedef struct {
    IntMap ranks;
    VEC(void *) objects;
} Index;

/* The key's object, or NULL. */
static inline void *index_find(const Index *index, uint64_t key)
{
    const uint64_t *rank = intmap_find(&index->ranks, key);
    return rank ? index->objects.items[*rank - 1] : NULL;
}

/* The key's object, added as NULL if absent. The pointer holds until the next call. */
static inline void **index_slot(Arena *arena, Index *index, uint64_t key)
{
    uint64_t *rank = intmap_slot(arena, &index->ranks, key);
    if (*rank == 0) {
        VEC_PUSH(arena, &index->objects, NULL);
        *rank = index->objects.count;
    }
    return &index->objects.items[*rank - 1];
}

/* The key's object, added as so many zeroed bytes if absent. */
static inline void *index_object(Arena *arena, Index *index, uint64_t key, size_t bytes)
{
    void **slot = index_slot(arena, index, key);
    if (!*slot)
        *slot = arena_alloc(arena, 1, bytes);
    return *slot;
}

#endif
