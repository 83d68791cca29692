#include "cli/hardware.h"

#include "base/path.h"

bool hardware_config(Arena *arena, Config *config, Error *error)
{
    return config_load(arena, path_resolve(arena, "."), config, error);
}

const Gpu *hardware_find(Arena *arena, const Config *config, const char *name, Error *error)
{
    const Gpu *gpu = targets_find_gpu(config, name);
    if (gpu)
        return gpu;
    const char *closest = targets_closest_gpu(arena, config, name);
    if (closest)
        error_set(error, "unknown GPU '%s'; did you mean '%s'?", name, closest);
    else
        error_set(error, "unknown GPU '%s'; `warplint gpus` lists the known ones", name);
    return NULL;
}

Strings hardware_names(Arena *arena, const Arguments *arguments)
{
    Strings names = option_list(arena, arguments, "gpu");
    Strings archs = option_list(arena, arguments, "arch");
    strings_append(arena, &names, &archs);
    return names;
}
