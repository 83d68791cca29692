/* A response file, which may name itself as "f", is expanded in full or refused with a reason. */
#include <assert.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "project/words.h"
#include "tools/testing/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Without a slash, no input can name a file outside the temporary folder. */
    if (size > 0 && memchr(data, '/', size))
        return 0;
    Arena *arena = arena_new();
    const char *folder = file_make_temporary_directory(arena, NULL);
    bool written = folder && file_write(path_join(arena, folder, "f"), data, size, NULL);
    assert(written);
    Strings words = words_split(arena, "--options-file f"), expanded;
    Error error = {0};
    if (words_expand(arena, &words, folder, &expanded, &error))
        for (size_t i = 0; i < expanded.count; i++)
            assert(expanded.items[i][0] != '@');
    else
        assert(error.message[0] != '\0');
    file_remove_tree(folder);
    arena_free(arena);
    return 0;
}
