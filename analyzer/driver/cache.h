/* Results by content. The key covers the job and its file; an entry holds while the files that it
 * included are unchanged and those that it missed are still missing. Any failure is a miss. */
#ifndef WARPLINT_DRIVER_CACHE_H
#define WARPLINT_DRIVER_CACHE_H

#include "driver/installation.h"
#include "result/job.h"
#include "result/record.h"

typedef struct Cache Cache;

/* With no cache folder in the installation, it only ever misses. Files are read once in its life.
 */
Cache *cache_open(Arena *arena, const Installation *installation);

Digest cache_key(Cache *cache, const Job *job);
bool cache_load(Cache *cache, Digest key, const Job *job, UnitResult *result);
void cache_store(Cache *cache, Digest key, const Job *job, const UnitResult *result);

/* A copy of the result in the cache's arena, sharing the names of includes with all others. */
UnitResult cache_adopt(Cache *cache, const UnitResult *result);

/* Deletes the least recently used files above $WARPLINT_CACHE_MB. Does nothing if it did so
 * moments ago. */
void cache_trim(const char *folder);

#endif
