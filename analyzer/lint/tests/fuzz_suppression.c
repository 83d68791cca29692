/* Any bytes as a source file: the tokens and the suppression comments must keep to its lines. */
#include <assert.h>

#include "lint/suppression.h"
#include "tools/testing/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena *arena = arena_new();
    Text text = text_new(arena);
    text_append_bytes(&text, data, size);
    Listing listing = listing_parse(arena, "input.cu", &text);
    Suppressions suppressions = suppressions_parse(arena, &listing);
    for (size_t i = 0; i < suppressions.count; i++) {
        const Suppression *suppression = &suppressions.items[i];
        assert(suppression->at.line >= 1 && suppression->at.line <= suppression->first_line);
        assert(suppression->first_line <= suppression->last_line);
        assert(suppression->last_line <= listing.lines.count);
    }
    arena_free(arena);
    return 0;
}
