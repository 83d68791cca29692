/* Three digests (checksum, stamps, contents), then strings that each end in a NUL: the includes,
 * an empty one, the absent files, an empty one, the result. There are hundreds of includes, and
 * reading them as JSON would be most of the time that an unchanged file takes. */
#include "driver/cache_entry.h"

#include <string.h>

static Digest checksum(const char *bytes, size_t length)
{
    Digest digest = {0};
    digest_add_bytes(&digest, bytes + sizeof digest, length - sizeof digest);
    return digest;
}

static void append_list(Text *text, const Strings *list)
{
    for (size_t i = 0; i < list->count; i++)
        text_append_bytes(text, list->items[i], strlen(list->items[i]) + 1);
    text_append_char(text, '\0');
}

Text cache_entry_encode(Arena *arena, const CacheEntry *entry)
{
    Text text = text_new(arena);
    const Digest digests[] = {{0}, entry->stamps, entry->contents};
    text_append_bytes(&text, digests, sizeof digests);
    append_list(&text, &entry->includes);
    append_list(&text, &entry->absent);
    text_append_bytes(&text, entry->result, strlen(entry->result) + 1);
    Digest sum = checksum(text.chars, text.length);
    memcpy(text.chars, &sum, sizeof sum);
    return text;
}

/* Returns what follows the list, or `end`. */
static const char *read_list(Arena *arena, const char *at, const char *end, Strings *list)
{
    for (; at < end && *at; at += strlen(at) + 1)
        VEC_PUSH(arena, list, at);
    return at < end ? at + 1 : end;
}

bool cache_entry_decode(Arena *arena, const char *bytes, size_t length, CacheEntry *entry)
{
    Digest digests[3];
    if (length <= sizeof digests || bytes[length - 1] != '\0')
        return false;
    memcpy(digests, bytes, sizeof digests);
    *entry = (CacheEntry){.stamps = digests[1], .contents = digests[2]};
    const char *end = bytes + length;
    const char *at = read_list(arena, bytes + sizeof digests, end, &entry->includes);
    entry->result = read_list(arena, at, end, &entry->absent);
    return entry->result < end && digest_equal(digests[0], checksum(bytes, length));
}
