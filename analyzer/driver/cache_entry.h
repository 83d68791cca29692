/* The bytes of one cached result. A checksum covers them, so that damage reads as a miss. */
#ifndef WARPLINT_DRIVER_CACHE_ENTRY_H
#define WARPLINT_DRIVER_CACHE_ENTRY_H

#include "base/digest.h"
#include "base/text.h"
#include "result/record.h"

typedef struct {
    Digest stamps;   /* of the includes' sizes and times; zero if too fresh to be trusted */
    Digest contents; /* of the includes */
    Strings includes, absent;
    const char *result; /* the UnitResult without those two lists, encoded */
} CacheEntry;

Text cache_entry_encode(Arena *arena, const CacheEntry *entry);
/* The entry points into `bytes`. */
bool cache_entry_decode(Arena *arena, const char *bytes, size_t length, CacheEntry *entry);

#endif
