/* Sets of small integers. Sets that meet in one operation have the same size. */
#ifndef WARPLINT_BASE_BITSET_H
#define WARPLINT_BASE_BITSET_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/arena.h"

typedef struct {
    uint64_t *words;
    size_t word_count;
} Bitset;

#define BITSET_END SIZE_MAX

static inline Bitset bitset_new(Arena *arena, size_t size)
{
    size_t word_count = (size + 63) / 64;
    return (Bitset){ARENA_ARRAY(arena, uint64_t, word_count), word_count};
}

static inline bool bitset_has(const Bitset *set, size_t member)
{
    return set->words[member / 64] >> (member % 64) & 1;
}

static inline void bitset_add(Bitset *set, size_t member)
{
    set->words[member / 64] |= UINT64_C(1) << (member % 64);
}

static inline void bitset_assign(Bitset *to, const Bitset *from)
{
    memcpy(to->words, from->words, to->word_count * sizeof *to->words);
}

/* The least member that is `from` or more, or BITSET_END. */
static inline size_t bitset_next(const Bitset *set, size_t from)
{
    uint64_t mask = ~UINT64_C(0) << (from % 64);
    for (size_t i = from / 64; i < set->word_count; i++, mask = ~UINT64_C(0))
        if (set->words[i] & mask)
            return (i * 64) + (size_t)__builtin_ctzll(set->words[i] & mask);
    return BITSET_END;
}

#endif
