#include "driver/targets.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

static const char default_gpu[] = "h100-sxm";

static const Gpu *find_product(const Config *config, const char *name)
{
    for (size_t i = 0; i < config->custom_gpus.count; i++)
        if (text_equal(config->custom_gpus.items[i].name, name))
            return &config->custom_gpus.items[i];
    return gpu_find(name);
}

/* Keeps the letter of "sm_90a", since code for it may not compile for plain sm_90. */
static const char *spell_arch(Arena *arena, const Arch *arch, const char *name)
{
    char last = name[strlen(name) - 1];
    return isalpha((unsigned char)last) ? arena_printf(arena, "%s%c", arch->name, last)
                                        : arch->name;
}

static bool add_target(Arena *arena, const char *name, const Config *config,
                       const Strings *build_archs, Targets *targets)
{
    Target target = {.gpu = find_product(config, name)};
    const Arch *arch = target.gpu ? target.gpu->arch : arch_find(name);
    if (!arch)
        return false;
    target.arch = target.gpu ? arch->name : spell_arch(arena, arch, name);
    if (!target.gpu)
        target.gpu = gpu_for_arch(arch);
    for (size_t i = 0; i < build_archs->count && target.arch == arch->name; i++)
        if (arch_find(build_archs->items[i]) == arch)
            target.arch = spell_arch(arena, arch, build_archs->items[i]);
    for (size_t i = 0; i < targets->count; i++)
        if (targets->items[i].gpu == target.gpu)
            return true;
    VEC_PUSH(arena, targets, target);
    return true;
}

static bool fail_unknown(Arena *arena, const char *name, Error *error)
{
    size_t count;
    const Gpu *gpus = gpu_table(&count);
    Strings names = {0};
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(arena, &names, gpus[i].name);
    const char *closest = text_closest(name, &names);
    return FAIL(error, "unknown GPU or architecture '%s'; %s'warplint gpus' lists them", name,
                closest ? arena_printf(arena, "did you mean %s? ", closest) : "");
}

bool targets_choose(Arena *arena, const Strings *asked, const Config *config,
                    const Strings *build_archs, Targets *targets, Error *error)
{
    *targets = (Targets){0};
    const Strings *names = asked->count > 0 ? asked : &config->gpus;
    for (size_t i = 0; i < names->count; i++)
        if (!add_target(arena, names->items[i], config, build_archs, targets))
            return fail_unknown(arena, names->items[i], error);
    /* A build may also name architectures too old or too new for the table. */
    for (size_t i = 0; names->count == 0 && i < build_archs->count; i++)
        add_target(arena, build_archs->items[i], config, build_archs, targets);
    if (targets->count == 0)
        add_target(arena, default_gpu, config, build_archs, targets);
    return true;
}
