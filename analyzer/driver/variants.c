/* Analyses units again with changes, for the trial of remedies. */
#include "base/text.h"
#include "driver/check.h"

static Order *order_for(const Check *check, const Task *task, const Variant *variant)
{
    Arena *arena = check->arena;
    Order *order = ARENA_NEW(arena, Order);
    Job *job = &order->job;
    *job = task->order.job;
    job->overlays.count = job->overlays.capacity = 0;
    job->settings.capacity = job->settings.count; /* so that a push copies them */
    for (size_t i = 0; i < variant->settings.count; i++)
        VEC_PUSH(arena, &job->settings, variant->settings.items[i]);
    for (size_t i = 0; i < variant->overlays.count; i++)
        VEC_PUSH(arena, &job->overlays, variant->overlays.items[i]);
    for (size_t i = 0; i < check->overlay_count; i++)
        if (!overlay_contents(variant->overlays.items, variant->overlays.count,
                              check->overlays[i].path))
            VEC_PUSH(arena, &job->overlays, check->overlays[i]);
    return order;
}

static const Kernel *counterpart(const Check *check, const Kernel *kernel, UnitResult *result)
{
    if (result->file.incomplete)
        return NULL;
    tasks_shorten_paths(check, result);
    const Targets *targets = &tasks_find(check, kernel)->targets;
    const Gpu *gpu = targets->items[0].gpu;
    for (size_t i = 0; i < targets->count; i++)
        if (text_equal(targets->items[i].gpu->name, kernel->gpu))
            gpu = targets->items[i].gpu;
    for (size_t i = 0; i < result->kernels.count; i++) {
        if (text_equal(result->kernels.items[i].symbol, kernel->symbol)) {
            Kernel rated = kernel_rated(check->arena, &result->kernels.items[i], gpu);
            return arena_copy(check->arena, &rated, 1, sizeof rated);
        }
    }
    return NULL;
}

void variants_analyse(void *context, Variant *const *variants, size_t count)
{
    const Check *check = context;
    VEC(Variant *) ordered = {0};
    VEC(Order *) orders = {0};
    for (size_t i = 0; i < count; i++) {
        const Task *task = tasks_find(check, variants[i]->kernel);
        if (!task)
            continue;
        VEC_PUSH(check->arena, &ordered, variants[i]);
        VEC_PUSH(check->arena, &orders, order_for(check, task, variants[i]));
    }
    if (!pool_run(check->pool, orders.items, orders.count, NULL))
        return;
    for (size_t i = 0; i < orders.count; i++)
        ordered.items[i]->changed =
            counterpart(check, ordered.items[i]->kernel, &orders.items[i]->result);
}
