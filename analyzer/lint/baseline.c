#include "lint/baseline.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"

int baseline_order(const void *a, const void *b)
{
    const BaselineEntry *left = a;
    const BaselineEntry *right = b;
    int order = strcmp(left->kernel, right->kernel);
    if (order == 0)
        order = strcmp(left->file, right->file);
    return order != 0 ? order : strcmp(left->what, right->what);
}

static size_t first_of_kernel(const BaselineEntries *entries, const char *kernel)
{
    size_t low = 0;
    for (size_t high = entries->count; low < high;) {
        size_t middle = low + ((high - low) / 2);
        if (strcmp(entries->items[middle].kernel, kernel) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool file_is_gone(Arena *arena, const Baseline *baseline, const char *file)
{
    return !file_exists(path_join(arena, baseline->root, file));
}

static const BaselineEntry *find(Arena *arena, const Baseline *baseline,
                                 const BaselineEntries *entries, BaselineEntry key)
{
    const BaselineEntry *moved = NULL;
    for (size_t i = first_of_kernel(entries, key.kernel);
         i < entries->count && text_equal(entries->items[i].kernel, key.kernel); i++) {
        const BaselineEntry *entry = &entries->items[i];
        if (!text_equal(entry->what, key.what))
            continue;
        if (text_equal(entry->file, key.file))
            return entry;
        if (!moved && file_is_gone(arena, baseline, entry->file))
            moved = entry;
    }
    return moved;
}

static BaselineEntry key_of(Arena *arena, const Kernel *kernel, const char *name, const char *what)
{
    return (BaselineEntry){text_valid_utf8(arena, kernel->at.file), name, what};
}

uint32_t baseline_accepted(Arena *arena, const Baseline *baseline, const Kernel *kernel,
                           const char *rule)
{
    const BaselineEntry *entry =
        find(arena, baseline, &baseline->accepted, key_of(arena, kernel, kernel->family, rule));
    return entry ? entry->count : 0;
}

const Snapshot *baseline_figures(Arena *arena, const Baseline *baseline, const Kernel *kernel)
{
    const BaselineEntry *entry = find(arena, baseline, &baseline->figures,
                                      key_of(arena, kernel, kernel->name, kernel->arch));
    return entry ? &entry->snapshot : NULL;
}

/* What a run saw. */
typedef struct {
    Map whole_files; /* analysed with no kernel lost or skipped */
    Map kernels;     /* by `kernel_key`, under both family and name */
} Coverage;

static const char *kernel_key(Arena *arena, const char *file, const char *name)
{
    return arena_printf(arena, "%s\n%s", text_valid_utf8(arena, file), name);
}

static Coverage coverage_of(Arena *arena, const Run *run)
{
    Coverage coverage = {0};
    for (size_t i = 0; i < run->files.count; i++) {
        const FileReport *file = &run->files.items[i];
        if (file->status != FILE_FAILED && !file->incomplete && file->skipped.count == 0)
            map_add(arena, &coverage.whole_files, file->path);
    }
    for (size_t i = 0; i < run->kernels.count; i++) {
        const Kernel *kernel = &run->kernels.items[i];
        map_add(arena, &coverage.kernels, kernel_key(arena, kernel->at.file, kernel->family));
        map_add(arena, &coverage.kernels, kernel_key(arena, kernel->at.file, kernel->name));
    }
    return coverage;
}

static bool was_seen(Arena *arena, const Coverage *coverage, const BaselineEntry *entry)
{
    return map_get(&coverage->kernels, kernel_key(arena, entry->file, entry->kernel)) != NULL;
}

static bool is_obsolete(Arena *arena, const Baseline *baseline, const Coverage *coverage,
                        const BaselineEntry *entry)
{
    return !was_seen(arena, coverage, entry) && (map_get(&coverage->whole_files, entry->file) ||
                                                 file_is_gone(arena, baseline, entry->file));
}

/* Of entries with one key the first stays, with the sum of their counts. */
static BaselineEntries collapse(Arena *arena, BaselineEntries entries)
{
    BaselineEntries unique = {0};
    VEC_SORT(&entries, baseline_order);
    for (size_t i = 0; i < entries.count; i++) {
        if (i > 0 && baseline_order(VEC_LAST(&unique), &entries.items[i]) == 0)
            VEC_LAST(&unique)->count += entries.items[i].count;
        else
            VEC_PUSH(arena, &unique, entries.items[i]);
    }
    return unique;
}

void baseline_update(Arena *arena, Baseline *baseline, const Run *run, const Verdicts *verdicts,
                     const Strings *judged_rules)
{
    Coverage coverage = coverage_of(arena, run);
    BaselineEntries accepted = {0};
    for (size_t i = 0; i < verdicts->count; i++) {
        const Kernel *kernel = verdicts->items[i].kernel;
        VEC_PUSH(arena, &accepted,
                 key_of(arena, kernel, kernel->family, verdicts->items[i].finding.rule));
        VEC_LAST(&accepted)->count = 1;
    }
    for (size_t i = 0; i < baseline->accepted.count; i++) {
        const BaselineEntry *old = &baseline->accepted.items[i];
        bool judged = was_seen(arena, &coverage, old) && strings_contain(judged_rules, old->what);
        if (!judged && !is_obsolete(arena, baseline, &coverage, old))
            VEC_PUSH(arena, &accepted, *old);
    }

    BaselineEntries figures = {0};
    for (size_t i = 0; i < run->kernels.count; i++) {
        const Kernel *kernel = &run->kernels.items[i];
        if (kernel->in_system_header)
            continue;
        VEC_PUSH(arena, &figures, key_of(arena, kernel, kernel->name, kernel->arch));
        VEC_LAST(&figures)->snapshot = snapshot_take(kernel);
    }
    for (size_t i = 0; i < baseline->figures.count; i++)
        if (!is_obsolete(arena, baseline, &coverage, &baseline->figures.items[i]))
            VEC_PUSH(arena, &figures, baseline->figures.items[i]);

    baseline->accepted = collapse(arena, accepted);
    baseline->figures = collapse(arena, figures);
}
