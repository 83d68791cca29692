/* Runs a fuzz target on each file in a folder, for builds without libFuzzer. */
#include <stdio.h>

#include "base/file.h"
#include "base/path.h"
#include "tools/testing/fuzz.h"

int main(int argc, char **argv)
{
    Arena *arena = arena_new();
    Error error = {"expected a folder with at least one input"};
    Strings names = {0};
    bool ok = argc == 2 && file_list_directory(arena, argv[1], &names, &error) && names.count > 0;
    for (size_t i = 0; ok && i < names.count; i++) {
        Text input;
        ok = file_read(arena, path_join(arena, argv[1], names.items[i]), &input, &error);
        if (ok)
            LLVMFuzzerTestOneInput((const uint8_t *)input.chars, input.length);
    }
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    arena_free(arena);
    return ok ? 0 : 1;
}
