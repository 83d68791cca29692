/* Which units does a change affect? Those that changed, and those that read a changed file. A graph
 * of #include lines nominates them, and what each really read then decides. A changed setting
 * counts as a change to every file that it governs. */
#include <limits.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/source.h"
#include "driver/check.h"
#include "project/makefile.h"
#include "project/scan.h"

typedef struct {
    Check *check;
    const Staged *staged;
    IncludeGraph *graph;
    Strings paths;   /* the files and folders that changed */
    Map changed;     /* the same */
    Strings gone;    /* those that a header's name may no longer lead to, or through */
    Strings aliases; /* of deleted files, by way of links */
    ChangedSources rewritten;
} Affected;

static const char *absolute(const Affected *affected, const char *name)
{
    return path_join(affected->check->arena, affected->check->root, name);
}

static void add_path(Affected *affected, const char *path)
{
    if (map_add(affected->check->arena, &affected->changed, path))
        VEC_PUSH(affected->check->arena, &affected->paths, path);
}

/* As far as it lies within the paths that were asked for. */
static bool add_if_asked_for(Affected *affected, const char *path)
{
    const Strings *asked = &affected->check->paths;
    size_t known = affected->paths.count;
    for (size_t i = 0; i < asked->count; i++)
        if (path_inside(asked->items[i], path))
            add_path(affected, path);
        else if (path_inside(path, asked->items[i]))
            add_path(affected, asked->items[i]);
    return affected->paths.count > known;
}

static void add_change(Affected *affected, const TreeChange *change)
{
    Check *check = affected->check;
    Arena *arena = check->arena;
    const char *path = absolute(affected, change->after.path);
    if (check_is_setting(path)) {
        const char *folder = path_directory(arena, path);
        bool reaches_all =
            text_ends_with(path, ".json") || (makefile_may_be_included(path) &&
                                              !text_is_one_of(path_basename(path), MAKEFILE_NAMES));
        add_if_asked_for(affected, reaches_all ? check->root : folder);
    } else if (strings_contain(&check->settings, path)) {
        add_if_asked_for(affected, check->root);
    }
    if (!add_if_asked_for(affected, path))
        return;
    if (change->after.kind == ENTRY_LINK)
        add_path(affected, path_resolve(arena, path));
    if (change->before.kind != ENTRY_ABSENT &&
        (change->before.kind != ENTRY_FILE || change->after.kind != ENTRY_FILE))
        VEC_PUSH(arena, &affected->gone, path);
}

static void add_walked(Check *check, const char *folder, Strings *files)
{
    WalkEntries found =
        walk_sources(check->arena, &check->search.ignores, folder, folder, SIZE_MAX);
    for (size_t i = 0; i < found.count; i++)
        if (!found.items[i].problem)
            VEC_PUSH(check->arena, files, found.items[i].path);
}

/* The file system no longer shows that these led to the file. */
static void add_aliases(Affected *affected, const Strings *links, const char *deleted)
{
    Arena *arena = affected->check->arena;
    for (size_t i = 0; i < links->count; i++) {
        char target[PATH_MAX];
        ssize_t length = readlink(links->items[i], target, sizeof target);
        if (length < 0)
            continue;
        const char *end = path_join(arena, path_directory(arena, links->items[i]),
                                    arena_strndup(arena, target, (size_t)length));
        const char *rest = path_inside(path_resolve(arena, end), deleted);
        if (rest)
            VEC_PUSH(arena, &affected->aliases,
                     path_normalise(arena, path_join(arena, links->items[i], rest)));
    }
}

/* The graph of what a check of the whole commit would find. */
static bool build_graph(Affected *affected, Error *error)
{
    Check *check = affected->check;
    Arena *arena = check->arena;
    const Staged *staged = affected->staged;
    IncludeSources sources = {0};
    Strings candidates = {0};
    bool with_hosts = false;
    for (size_t i = 0; i < staged->changes.count; i++) {
        const TreeEntry *entry = &staged->changes.items[i].after;
        with_hosts |= entry->kind != ENTRY_FILE || walk_is_header(entry->path);
    }
    for (size_t i = 0; i < staged->index.entries.count; i++) {
        const TreeEntry *entry = &staged->index.entries.items[i];
        const char *path = absolute(affected, entry->path);
        const char *resolved = entry->kind == ENTRY_LINK ? path_resolve(arena, path) : path;
        if (entry->kind != ENTRY_SUBMODULE)
            VEC_PUSH(arena, entry->kind == ENTRY_LINK ? &sources.links : &sources.files, path);
        if (entry->kind != ENTRY_FILE && file_is_directory(resolved)) {
            /* The folders that links lead to inside the root are listed under their own names. */
            if (entry->kind == ENTRY_SUBMODULE ||
                (!path_inside(check->root, resolved) && !path_inside(resolved, check->root))) {
                Strings walked = {0};
                add_walked(check, resolved, &walked);
                strings_append(arena, &sources.files, &walked);
                strings_append(arena, &candidates, &walked);
            }
        } else if (walk_is_source(path) && !walk_passes_over(arena, entry->path)) {
            VEC_PUSH(arena, &candidates, resolved);
        }
    }
    for (size_t i = 0; i < staged->changes.count; i++) {
        const TreeChange *change = &staged->changes.items[i];
        const char *path = absolute(affected, change->after.path);
        if (change->after.kind == ENTRY_ABSENT) {
            add_aliases(affected, &sources.links, path);
            VEC_PUSH(arena, change->before.kind == ENTRY_FILE ? &sources.files : &sources.links,
                     path);
        } else if (staged->working_tree && walk_is_source(path)) {
            VEC_PUSH(arena, &candidates, path_resolve(arena, path));
        }
    }
    strings_append(arena, &sources.files, &affected->aliases);
    for (size_t i = 0; with_hosts && i < candidates.count; i++)
        if (walk_source_kind(candidates.items[i]) == SOURCE_HOST)
            VEC_PUSH(arena, &sources.hosts, candidates.items[i]);
    affected->graph = units_build_graph(check, &candidates, sources, error);
    return affected->graph != NULL;
}

static void add_orphans(Affected *affected, const char *folder, const char *name)
{
    Strings orphans = includers_find_orphans(affected->graph, folder, name);
    for (size_t i = 0; i < orphans.count; i++)
        add_path(affected, orphans.items[i]);
}

/* A file that is no longer included, or that a new namesake hides, is now analysed by itself. */
static void add_released(Affected *affected, const TreeChange *change, Text old_text)
{
    Check *check = affected->check;
    Arena *arena = check->arena;
    const char *path = absolute(affected, change->after.path);
    if (!map_get(&affected->changed, path))
        return;
    if (change->before.kind != ENTRY_FILE && walk_is_header(path))
        add_orphans(affected, "/", path_basename(path));
    if (!old_text.chars || !source_decode(arena, &old_text))
        return;
    VEC_PUSH(arena, &affected->rewritten, (ChangedSource){path, old_text});
    const Strings *before = &scan_text(arena, NULL, path, &old_text)->includes;
    const Strings *after = &scan_file(arena, &check->search.scans, path)->includes;
    for (size_t i = 0; i < before->count; i++)
        if (change->after.kind == ENTRY_ABSENT || !strings_contain(after, before->items[i]))
            add_orphans(affected, path_directory(arena, path), before->items[i]);
}

static bool has_changed(const Affected *affected, const char *path)
{
    const Check *check = affected->check;
    return map_has_path(&affected->changed,
                        relocation_twin(check->arena, &check->relocation, path));
}

/* A header that is gone may have been the one that it found before. */
static bool may_have_read(const Affected *affected, const UnitResult *result, const char *gone)
{
    for (size_t i = 0; i < result->includes.count; i++)
        if (text_equal(path_basename(result->includes.items[i]), path_basename(gone)))
            return true;
    for (size_t i = 0; i < result->absent.count; i++)
        if (path_inside(result->absent.items[i], gone) ||
            has_changed(affected, result->absent.items[i]))
            return true;
    return result->missing_headers.count > 0 || result->file.status == FILE_FAILED;
}

static bool is_affected(const Affected *affected, const Order *order)
{
    const UnitResult *result = &order->result;
    if (order->left_out || result->transient || has_changed(affected, order->job.path) ||
        (result->file.status == FILE_FAILED && result->includes.count == 0))
        return true;
    for (size_t i = 0; i < result->includes.count; i++)
        if (has_changed(affected, result->includes.items[i]))
            return true;
    for (size_t i = 0; i < affected->gone.count; i++)
        if (may_have_read(affected, result, affected->gone.items[i]))
            return true;
    return false;
}

/* An old error elsewhere must not stop the commit. A file's architectures stay or go together. */
static void drop_unaffected(const Affected *affected)
{
    Check *check = affected->check;
    Map kept = {0};
    for (size_t i = 0; i < check->tasks.count; i++)
        if (is_affected(affected, &check->tasks.items[i]->order))
            map_add(check->arena, &kept, check->tasks.items[i]->order.job.path);
    size_t count = 0;
    for (size_t i = 0; i < check->tasks.count; i++)
        if (map_get(&kept, check->tasks.items[i]->order.job.path))
            check->tasks.items[count++] = check->tasks.items[i];
    check->tasks.count = count;
}

static bool needs_export(const Affected *affected, Strings paths, bool inside_submodules)
{
    Check *check = affected->check;
    strings_append(check->arena, &paths, &check->settings);
    if (check->needs_staged_files)
        check->unstaged_file = unstaged_find(check, affected->staged, &paths, inside_submodules);
    return check->unstaged_file != NULL;
}

bool staged_analyse(Check *check, const Staged *staged, Error *error)
{
    Arena *arena = check->arena;
    double budget = staged->budgeted ? check->config->staged_budget_seconds : 0;
    double deadline = budget > 0 ? process_clock() + budget : 0;
    Affected affected = {check, staged};
    if (staged->changes.count == 0)
        return true;
    if (!build_graph(&affected, error))
        return false;
    if (needs_export(&affected, includers_files(affected.graph), false))
        return true;

    for (size_t i = 0; i < staged->changes.count; i++)
        add_change(&affected, &staged->changes.items[i]);
    for (size_t i = 0; i < affected.aliases.count; i++)
        if (add_if_asked_for(&affected, affected.aliases.items[i]))
            VEC_PUSH(arena, &affected.gone, affected.aliases.items[i]);
    Map direct = {0};
    for (size_t i = 0; i < affected.paths.count; i++)
        map_add(arena, &direct, affected.paths.items[i]);
    for (size_t i = 0; i < staged->changes.count; i++)
        add_released(&affected, &staged->changes.items[i], staged->old_texts[i]);
    Strings nominated = includers_of(affected.graph, &affected.paths, true);
    nominated =
        framework_filter(arena, staged, &check->workspace->messages, check->root, &nominated);
    /* No graph shows what PTX rests on, and it is quick to read. */
    for (size_t i = 0; i < staged->index.entries.count && check->config->ptx.count > 0; i++) {
        const char *path = absolute(&affected, staged->index.entries.items[i].path);
        if (ptx_files_configured(check->config, path))
            VEC_PUSH(arena, &nominated, path);
    }
    if (!files_analyse_nominated(check, &nominated, &direct, deadline, error))
        return false;
    Strings inputs = check_inputs(check);
    drop_unaffected(&affected);
    Strings hosts = includers_hosts_of(affected.graph, &affected.paths);
    strings_append(arena, &hosts, &affected.paths);
    if (!callees_analyse(check, staged, affected.graph, &affected.rewritten, hosts, deadline,
                         error) ||
        !link_launches(check, error))
        return false;
    Strings linked = check_inputs(check);
    strings_append(arena, &inputs, &linked);
    needs_export(&affected, inputs, true);
    return true;
}
