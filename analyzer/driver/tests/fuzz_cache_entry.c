/* A cache entry as it is read, and the input again as the result inside a sound one: the checksum
 * would otherwise keep the fuzzer from the decoder. */
#include <assert.h>
#include <string.h>

#include "driver/cache_entry.h"
#include "tools/testing/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena *arena = arena_new();
    CacheEntry entry;
    cache_entry_decode(arena, (const char *)data, size, &entry);

    const char *result = arena_strndup(arena, (const char *)data, size);
    Text sound = cache_entry_encode(arena, &(CacheEntry){.result = result});
    bool read = cache_entry_decode(arena, sound.chars, sound.length, &entry);
    assert(read && text_equal(entry.result, result));

    UnitResult unit;
    if (codec_decode(arena, &unit_result_codec, result, strlen(result), &unit, NULL))
        codec_encode(arena, &unit_result_codec, &unit);
    arena_free(arena);
    return 0;
}
