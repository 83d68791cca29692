/* Where is the CUDA toolkit? */
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "measure/measure.h"

static const char *const root_variables[] = {"CUDA_HOME", "CUDA_PATH"};
static const char *const usual_roots[] = {"/usr/local/cuda", "/opt/cuda"};

static bool has_headers(Arena *arena, const char *root)
{
    return root && root[0] == '/' && file_exists(path_join(arena, root, "include/cuda_runtime.h"));
}

static const char *root_beside(Arena *arena, const char *nvcc)
{
    const char *root = path_directory(arena, path_directory(arena, path_resolve(arena, nvcc)));
    if (has_headers(arena, root))
        return root;
    /* conda keeps the headers in a folder for each processor. */
    Strings targets = {0};
    const char *folder = path_join(arena, root, "targets");
    file_list_directory(arena, folder, &targets, NULL);
    for (size_t i = 0; i < targets.count; i++)
        if (has_headers(arena, path_join(arena, folder, targets.items[i])))
            return path_join(arena, folder, targets.items[i]);
    return NULL;
}

static const char *named_or_usual_root(Arena *arena)
{
    for (size_t i = 0; i < COUNT_OF(root_variables); i++)
        if (has_headers(arena, getenv(root_variables[i])))
            return path_resolve(arena, getenv(root_variables[i]));
    for (size_t i = 0; i < COUNT_OF(usual_roots); i++)
        if (has_headers(arena, usual_roots[i]))
            return path_resolve(arena, usual_roots[i]);
    return NULL;
}

bool toolkit_find(Arena *arena, Toolkit *toolkit)
{
    toolkit->nvcc = path_find_program(arena, "nvcc");
    toolkit->root = toolkit->nvcc ? root_beside(arena, toolkit->nvcc) : NULL;
    if (!toolkit->root)
        toolkit->root = named_or_usual_root(arena);
    if (toolkit->root && !toolkit->nvcc) {
        const char *nvcc = path_join(arena, toolkit->root, "bin/nvcc");
        toolkit->nvcc = access(nvcc, X_OK) == 0 ? nvcc : NULL;
    }
    return toolkit->root || toolkit->nvcc;
}
