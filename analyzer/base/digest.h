/* 128-bit content hashes (xxHash), for cache keys and fingerprints. Not for security. */
#ifndef WARPLINT_BASE_DIGEST_H
#define WARPLINT_BASE_DIGEST_H

#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

/* Start from a zeroed one. The result depends on how the input is split over calls. */
typedef struct {
    uint64_t high, low;
} Digest;

void digest_add_bytes(Digest *digest, const void *bytes, size_t length);
void digest_add_integer(Digest *digest, uint64_t value);
/* NULL differs from the empty string. */
void digest_add_text(Digest *digest, const char *text);
void digest_add_strings(Digest *digest, const Strings *strings);
bool digest_equal(Digest a, Digest b);
/* 32 hexadecimal digits. */
const char *digest_hex(Arena *arena, Digest digest);

#endif
