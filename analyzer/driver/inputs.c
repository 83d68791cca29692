/* What must be watched to know that a check is out of date. */
#include "base/path.h"
#include "base/text.h"
#include "driver/check.h"

static void add_settings_above(Arena *arena, const char *path, Strings *inputs)
{
    static const char *const names[] = {CONFIG_FILE_NAME, ".warplint.yml", "setup.py", "Makefile",
                                        ".git/logs/HEAD"};
    while (!text_equal(path, "/")) {
        path = path_directory(arena, path);
        for (size_t i = 0; i < COUNT_OF(names); i++)
            VEC_PUSH(arena, inputs, path_join(arena, path, names[i]));
        Strings databases = project_database_places(arena, path);
        strings_append(arena, inputs, &databases);
    }
}

static void add_own_files(Arena *arena, const Check *check, const Strings *paths, Strings *own)
{
    for (size_t i = 0; i < paths->count; i++)
        if (path_inside(check->root, paths->items[i]))
            VEC_PUSH(arena, own, paths->items[i]);
}

Strings workspace_inputs(Arena *arena, const CheckRequest *request, const Check *check,
                         Strings *sources)
{
    Strings inputs = {0};
    *sources = (Strings){0};
    for (size_t i = 0; i < request->paths.count; i++)
        add_settings_above(arena, path_resolve(arena, request->paths.items[i]), &inputs);
    if (request->compile_commands)
        VEC_PUSH(arena, &inputs, project_named_database(arena, request->compile_commands));
    if (!check)
        return inputs;
    strings_append(arena, &inputs, &check->settings);
    for (size_t t = 0; t < check->callers.count; t++)
        VEC_PUSH(arena, &inputs, check->callers.items[t]->order.job.path);
    for (size_t t = 0; t < check->tasks.count; t++) {
        const Order *order = &check->tasks.items[t]->order;
        VEC_PUSH(arena, sources, order->job.path);
        add_own_files(arena, check, &order->result.includes, sources);
        add_own_files(arena, check, &order->result.absent, &inputs);
    }
    strings_sort_unique(sources);
    strings_append(arena, &inputs, sources);
    strings_sort_unique(&inputs);
    return inputs;
}
