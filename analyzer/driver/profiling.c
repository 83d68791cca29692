/* A profile as the workload. The files are analysed as usual, which gives the kernels that its
 * names are matched with. Those that have a kernel in it are then analysed again, with the launches
 * that really ran; so no other file's cache entry depends on the profile. */
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "driver/check.h"
#include "profile/match.h"

/* The time of a kernel's further shapes still counts as the kernel's. */
enum { MOST_SHAPES = 16 };

/* Unless the user chose, the prediction is for the card that was measured. */
static void choose_gpu(Check *check, const Profile *profile)
{
    const char *names[] = {profile->device, profile->arch};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (check->request->targets.count + check->config->gpus.count > 0 || !names[i] ||
            !targets_find_gpu(check->config, names[i]))
            continue;
        CheckRequest *request = arena_copy(check->arena, check->request, 1, sizeof *request);
        request->targets = (Strings){0};
        VEC_PUSH(check->arena, &request->targets, targets_find_gpu(check->config, names[i])->name);
        check->request = request;
        check->gpu_is_profiled = true;
    }
}

/* A commit that does not have the config's profile is lent the working tree's. */
static Strings profile_paths(const Check *check)
{
    Strings paths = check->request->profiles;
    const char *path = check->config->profile;
    if (paths.count > 0 || !path)
        return paths;
    if (check->export && !file_exists(path))
        path = relocation_undo(&check->relocation, path);
    VEC_PUSH(check->arena, &paths, path);
    return paths;
}

bool profiling_start(Check *check, Error *error)
{
    Strings paths = profile_paths(check);
    if (paths.count == 0)
        return true;
    Profile *profile = ARENA_NEW(check->arena, Profile);
    profile->arena = check->arena;
    for (size_t i = 0; i < paths.count; i++)
        if (!profile_read(profile, paths.items[i], error))
            return false;
    if (profile->gap)
        messages_send(&check->workspace->messages, MESSAGE_NOTICE, "%s", profile->gap);
    if (check->request->profiles.count == 0)
        VEC_PUSH(check->arena, &check->settings, check->config->profile);
    check->profile = profile;
    choose_gpu(check, profile);
    return true;
}

/* The launches of one kernel of a task, the longest first. */
typedef VEC(const ProfiledLaunch *) ProfiledLaunches;

static const char *kernel_key(Arena *arena, const Kernel *kernel)
{
    return arena_printf(arena, "%s\n%s", kernel->unit, kernel->symbol);
}

static bool has_shape(const ObservedLaunch *shape)
{
    for (int axis = 0; axis < 3; axis++)
        if (shape->grid[axis] == 0 || shape->block[axis] == 0)
            return false;
    return true;
}

static void observe(Check *check, const Map *by_kernel, Order *order)
{
    const Kernels *kernels = &order->result.kernels;
    for (size_t k = 0; k < kernels->count; k++) {
        const ProfiledLaunches *ran =
            map_get(by_kernel, kernel_key(check->arena, &kernels->items[k]));
        for (size_t i = 0; ran && i < ran->count && i < MOST_SHAPES; i++) {
            ObservedLaunch shape = ran->items[i]->shape;
            shape.kernel = kernels->items[k].symbol;
            const ProfileTime *time = &ran->items[i]->time;
            shape.duration_ns = time->launches > 0 ? time->total_ns / time->launches : 0;
            if (has_shape(&shape))
                VEC_PUSH(check->arena, &order->job.observed, shape);
        }
    }
}

static bool same_shape(const ObservedLaunch *a, const ObservedLaunch *b)
{
    return memcmp(a->grid, b->grid, sizeof a->grid) == 0 &&
           memcmp(a->block, b->block, sizeof a->block) == 0 && a->shared_bytes == b->shared_bytes;
}

static void add_times(const Job *job, const ProfiledLaunches *ran, Kernel *kernel)
{
    for (size_t i = 0; i < ran->count; i++) {
        kernel->profile = profile_time_sum(kernel->profile, ran->items[i]->time);
        for (size_t l = 0; l < kernel->launches.count; l++) {
            Launch *launch = &kernel->launches.items[l];
            uint32_t observation = launch->setup.observation;
            if (observation > 0 && observation <= job->observed.count &&
                same_shape(&job->observed.items[observation - 1], &ran->items[i]->shape))
                launch->profile = profile_time_sum(launch->profile, ran->items[i]->time);
        }
    }
}

static bool was_seen(const ProfiledLaunches *ran, const LaunchSetup *setup, bool with_grid)
{
    for (size_t i = 0; i < ran->count; i++)
        if (profile_block_fits(&ran->items[i]->shape, setup) &&
            (!with_grid || memcmp(ran->items[i]->shape.grid, setup->grid, sizeof setup->grid) == 0))
            return true;
    return false;
}

/* A profile is older than the source, and must not hide what the source says. So a launch that the
 * source spells out in full stays beside the observed ones, and so does any with a fixed block if
 * the profile has none of the source's blocks. */
static void keep_source_launches(Check *check, const ProfiledLaunches *ran, const Kernel *source,
                                 Kernel *kernel)
{
    if (kernel->launches.count == 0 || kernel->launches.items[0].setup.observation == 0)
        return;
    bool agrees = false;
    for (size_t i = 0; i < source->launches.count; i++) {
        const LaunchSetup *setup = &source->launches.items[i].setup;
        agrees |= !setup->site.file || setup->block_basis != BASIS_EXACT || setup->block_is_bound ||
                  setup->block_is_default || was_seen(ran, setup, false);
    }
    kernel->launches.capacity = kernel->launches.count;
    for (size_t i = 0; i < source->launches.count; i++) {
        const LaunchSetup *setup = &source->launches.items[i].setup;
        bool is_full = setup->grid_basis == BASIS_EXACT && setup->block_basis == BASIS_EXACT &&
                       !setup->block_is_bound;
        if (!agrees || (is_full && !was_seen(ran, setup, true)))
            VEC_PUSH(check->arena, &kernel->launches, source->launches.items[i]);
    }
    if (!agrees)
        messages_send(
            &check->workspace->messages, MESSAGE_NOTICE,
            "the profile ran %s with another block than %s gives it; is it of an older build?",
            kernel->name, source->launches.items[0].setup.site.file);
}

static void finish_order(Check *check, const Map *by_kernel, const UnitResult *first, Order *order)
{
    const Kernels *from_source = &first->kernels;
    if (order->result.file.status == first->file.status)
        order->result.file = first->file; /* with what linking had to say */
    Map sources = {0};
    for (size_t k = 0; k < from_source->count; k++)
        map_put(check->arena, &sources, from_source->items[k].symbol, &from_source->items[k]);
    for (size_t k = 0; k < order->result.kernels.count; k++) {
        Kernel *kernel = &order->result.kernels.items[k];
        const ProfiledLaunches *ran = map_get(by_kernel, kernel_key(check->arena, kernel));
        const Kernel *source = map_get(&sources, kernel->symbol);
        if (!ran || !source)
            continue;
        add_times(&order->job, ran, kernel);
        keep_source_launches(check, ran, source, kernel);
    }
}

/* Fills the run's summary, and returns the launches of each kernel_key. */
static Map match_kernels(Check *check, Run *run)
{
    Arena *arena = check->arena;
    const Profile *profile = check->profile;
    KernelRefs kernels = {0};
    for (size_t t = 0; t < check->tasks.count; t++)
        for (size_t k = 0; k < check->tasks.items[t]->order.result.kernels.count; k++)
            VEC_PUSH(arena, &kernels, &check->tasks.items[t]->order.result.kernels.items[k]);
    const ProfileMatch *matches = profile_match(arena, profile, &kernels);
    Map by_kernel = {0};
    for (size_t i = 0; i < profile->launches.count; i++) {
        if (!matches[i].kernel)
            continue;
        const char *key = kernel_key(arena, matches[i].kernel);
        if (!map_get(&by_kernel, key))
            map_put(arena, &by_kernel, key, ARENA_NEW(arena, ProfiledLaunches));
        ProfiledLaunches *ran = map_get(&by_kernel, key);
        VEC_PUSH(arena, ran, profile->launches.items[i]);
    }
    run->profile = profile_summary(arena, profile, matches);
    Strings paths = profile_paths(check);
    Strings names = {0};
    for (size_t i = 0; i < paths.count; i++)
        VEC_PUSH(arena, &names, path_basename(paths.items[i]));
    run->profile.files = text_join(arena, &names, ", ");
    return by_kernel;
}

bool profiling_apply(Check *check, Run *run, Error *error)
{
    if (!check->profile)
        return true;
    Arena *arena = check->arena;
    Map by_kernel = match_kernels(check, run);
    UnitResult *firsts = ARENA_ARRAY(arena, UnitResult, check->tasks.count);
    Orders again = {0};
    for (size_t t = 0; t < check->tasks.count; t++) {
        Order *order = &check->tasks.items[t]->order;
        firsts[t] = order->result;
        observe(check, &by_kernel, order);
        order->deadline = 0;
        if (order->job.observed.count > 0)
            VEC_PUSH(arena, &again, order);
    }
    if (!pool_run(check->workspace->pool, arena, check->cache, &again, error))
        return false;
    for (size_t i = 0; i < again.count; i++)
        tasks_shorten_paths(check, &again.items[i]->result);
    for (size_t t = 0; t < check->tasks.count; t++)
        finish_order(check, &by_kernel, &firsts[t], &check->tasks.items[t]->order);
    return true;
}
