/* One entry for each instantiation and GPU, however many units include its header. */
#include "base/map.h"
#include "base/text.h"
#include "result/record.h"

static const char *place_key(Arena *arena, Loc at)
{
    return arena_printf(arena, "%s:%u", at.file ? at.file : "", at.line);
}

static bool is_launched(const Kernel *kernel)
{
    return kernel->launches.count > 0 && kernel->launches.items[0].setup.site.file;
}

static bool has_site(const Kernel *kernel, size_t count, Loc site)
{
    for (size_t i = 0; i < count; i++)
        if (loc_compare(kernel->launches.items[i].setup.site, site) == 0)
            return true;
    return false;
}

/* Under other macros, the same symbol is other code; its launches do not belong to `kept`. */
static bool is_same_code(const Kernel *a, const Kernel *b)
{
    const Usage *x = &a->resources.estimate;
    const Usage *y = &b->resources.estimate;
    return x->registers.value == y->registers.value &&
           x->stack_bytes.value == y->stack_bytes.value &&
           x->static_shared_bytes.value == y->static_shared_bytes.value;
}

static int by_site(const void *a, const void *b)
{
    return loc_compare(((const Launch *)a)->setup.site, ((const Launch *)b)->setup.site);
}

static void absorb(Arena *arena, Kernel *kept, const Kernel *other)
{
    if (!is_launched(other))
        return;
    if (!is_launched(kept)) {
        *kept = *other;
        return;
    }
    size_t own = kept->launches.count;
    kept->launches.capacity = own; /* so that pushing copies them */
    for (size_t i = 0; i < other->launches.count && is_same_code(kept, other); i++)
        if (!has_site(kept, own, other->launches.items[i].setup.site))
            VEC_PUSH(arena, &kept->launches, other->launches.items[i]);
    if (kept->launches.count > own) /* so that the order does not depend on sharding */
        VEC_SORT(&kept->launches, by_site);
}

static void merge_kernels(Arena *arena, Arena *scratch, Run *run)
{
    Map instantiated = {0};
    for (size_t i = 0; i < run->kernels.count; i++)
        if (!run->kernels.items[i].instantiation_assumed)
            map_add(scratch, &instantiated, place_key(scratch, run->kernels.items[i].at));

    Map seen = {0};
    size_t count = 0;
    for (size_t i = 0; i < run->kernels.count; i++) {
        const Kernel *kernel = &run->kernels.items[i];
        const char *place = place_key(scratch, kernel->at);
        if (kernel->instantiation_assumed && map_get(&instantiated, place))
            continue;
        const char *key = arena_printf(scratch, "%s %s %s", place, kernel->symbol, kernel->gpu);
        Kernel *kept = map_get(&seen, key);
        if (kept) {
            absorb(arena, kept, kernel);
            continue;
        }
        run->kernels.items[count] = *kernel;
        map_put(scratch, &seen, key, &run->kernels.items[count++]);
    }
    run->kernels.count = count;
}

static void forget_covered_templates(Arena *arena, Arena *scratch, Run *run)
{
    Map covered = {0};
    for (size_t i = 0; i < run->kernels.count; i++)
        map_add(scratch, &covered, place_key(scratch, run->kernels.items[i].at));
    for (size_t f = 0; f < run->files.count; f++) {
        FileReport *file = &run->files.items[f];
        const SkippedKernel *all = file->skipped.items;
        size_t count = file->skipped.count;
        file->skipped.count = file->skipped.capacity = 0;
        for (size_t i = 0; i < count; i++)
            if (all[i].lost || map_add(scratch, &covered, place_key(scratch, all[i].at)))
                VEC_PUSH(arena, &file->skipped, all[i]);
    }
}

void run_merge_duplicates(Arena *arena, Run *run)
{
    Arena *scratch = arena_new();
    run_sort(run);
    merge_kernels(arena, scratch, run);
    forget_covered_templates(arena, scratch, run);
    run_sort(run);
    arena_free(scratch);
}
