#include "cli/hardware.h"

#include "base/path.h"
#include "base/text.h"
#include "config/config.h"

bool hardware_gpus(Arena *arena, Gpus *gpus, Error *error)
{
    Config config;
    if (!config_load(arena, path_resolve(arena, "."), &config, error))
        return false;
    size_t count;
    const Gpu *table = gpu_table(&count);
    *gpus = (Gpus){0};
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(arena, gpus, table[i]);
    for (size_t i = 0; i < config.custom_gpus.count; i++)
        VEC_PUSH(arena, gpus, config.custom_gpus.items[i]);
    return true;
}

const Gpu *hardware_find(Arena *arena, const Gpus *gpus, const char *name, Error *error)
{
    Strings names = {0};
    /* From the end, so that the config's rows come first. */
    for (size_t i = gpus->count; i-- > 0;) {
        if (text_equal(gpus->items[i].name, name))
            return &gpus->items[i];
        VEC_PUSH(arena, &names, gpus->items[i].name);
    }
    const Gpu *gpu = gpu_find(name);
    if (gpu)
        return gpu;
    const Arch *arch = arch_find(name);
    if (arch)
        return gpu_for_arch(arch);

    const char *closest = text_closest(name, &names);
    if (closest)
        error_set(error, "unknown GPU '%s'; did you mean '%s'?", name, closest);
    else
        error_set(error, "unknown GPU '%s'; `warplint gpus` lists the known ones", name);
    return NULL;
}
