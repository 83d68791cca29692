/* The reverse include map. An #include line is taken to mean every file whose path ends in the
 * name that it gives, unless there is such a file right beside the includer. */
#include "base/file.h"
#include "base/path.h"
#include "project/project.h"
#include "project/scan.h"
#include "project/walk.h"

static bool may_mean(Arena *arena, const char *includer, const char *name, const char *header)
{
    const char *beside = path_join(arena, path_directory(arena, includer), name);
    if (file_exists(beside))
        return text_equal(path_resolve(arena, beside), header);
    name = path_normalise(arena, name);
    while (text_starts_with(name, "../"))
        name += 3;
    return text_ends_with(header, path_join(arena, "/", name));
}

static bool includes(Arena *arena, Map *scans, const char *includer, const char *header)
{
    const Strings *names = &scan_file(arena, scans, includer)->includes;
    for (size_t i = 0; i < names->count; i++)
        if (text_equal(path_basename(names->items[i]), path_basename(header)) &&
            may_mean(arena, includer, names->items[i], header))
            return true;
    return false;
}

Strings project_includers(Arena *arena, const char *root, const Strings *headers)
{
    Map scans = {0}, mentions = {0}, reached = {0};
    WalkEntries files = walk_sources(arena, root, root, SIZE_MAX);
    for (size_t i = 0; i < files.count; i++) {
        const Strings *names = &scan_file(arena, &scans, files.items[i].path)->includes;
        for (size_t j = 0; j < names->count; j++)
            scan_list_under(arena, &mentions, path_basename(names->items[j]), files.items[i].path);
    }

    Strings queue = {0}, found = {0};
    for (size_t i = 0; i < headers->count; i++)
        VEC_PUSH(arena, &queue, path_resolve(arena, path_join(arena, root, headers->items[i])));
    for (size_t i = 0; i < queue.count; i++) {
        const Strings *candidates = map_get(&mentions, path_basename(queue.items[i]));
        for (size_t j = 0; candidates && j < candidates->count; j++) {
            const char *path = candidates->items[j];
            if (!includes(arena, &scans, path, queue.items[i]) || !map_add(arena, &reached, path))
                continue;
            VEC_PUSH(arena, &queue, path);
            SourceKind kind = walk_source_kind(path);
            if (kind == SOURCE_CUDA || kind == SOURCE_HOST)
                VEC_PUSH(arena, &found, path);
        }
    }
    return found;
}
