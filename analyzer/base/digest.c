#include "base/digest.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

void digest_add_bytes(Digest *digest, const void *bytes, size_t length)
{
    XXH128_hash_t piece = XXH3_128bits(bytes, length);
    const uint64_t chained[] = {digest->high, digest->low, piece.high64, piece.low64};
    XXH128_hash_t whole = XXH3_128bits(chained, sizeof chained);
    *digest = (Digest){whole.high64, whole.low64};
}

void digest_add_integer(Digest *digest, uint64_t value)
{
    digest_add_bytes(digest, &value, sizeof value);
}

void digest_add_text(Digest *digest, const char *text)
{
    digest_add_bytes(digest, text ? text : "", text ? strlen(text) + 1 : 0);
}

void digest_add_strings(Digest *digest, const Strings *strings)
{
    digest_add_integer(digest, strings->count);
    for (size_t i = 0; i < strings->count; i++)
        digest_add_text(digest, strings->items[i]);
}

bool digest_equal(Digest a, Digest b)
{
    return a.high == b.high && a.low == b.low;
}

const char *digest_hex(Arena *arena, Digest digest)
{
    return arena_printf(arena, "%016" PRIx64 "%016" PRIx64, digest.high, digest.low);
}
