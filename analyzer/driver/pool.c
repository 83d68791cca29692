#include "driver/pool.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/process.h"
#include "driver/cache.h"
#include "driver/progress.h"

/* The worker and clang make millions of small allocations and then end. A heap that grows in large
 * steps, never shrinks and keeps more freed blocks at hand saves about 5% of their time. */
static const char malloc_tuning[] =
    "GLIBC_TUNABLES=glibc.malloc.top_pad=8388608:glibc.malloc.trim_threshold=268435456:"
    "glibc.malloc.mmap_threshold=33554432:glibc.malloc.tcache_count=200";

typedef struct {
    Order *order;
    Digest key;
} Miss;

struct Pool {
    Arena *arena;
    Installation installation;
    Cache *cache;
    const char *scratch; /* NULL until it is needed */
    unsigned worker_count;
    Process *workers;
    const Miss **assigned; /* by worker; NULL while it is idle */
};

Pool *pool_open(Arena *arena, const Installation *installation, unsigned worker_count)
{
    Pool *pool = ARENA_NEW(arena, Pool);
    *pool = (Pool){.arena = arena,
                   .installation = *installation,
                   .cache = cache_open(arena, installation),
                   .worker_count = worker_count,
                   .workers = ARENA_ARRAY(arena, Process, worker_count),
                   .assigned = ARENA_ARRAY(arena, const Miss *, worker_count)};
    return pool;
}

void pool_close(Pool *pool)
{
    /* An idle worker may have yet to reap its last job. */
    for (unsigned i = 0; i < pool->worker_count; i++) {
        if (pool->assigned[i] || interrupt_requested())
            process_kill(&pool->workers[i]);
        else
            process_dismiss(&pool->workers[i]);
    }
    if (!pool->scratch)
        return;
    file_remove_tree(pool->scratch);
    if (pool->installation.cache && !interrupt_requested())
        cache_trim(pool->installation.cache);
}

bool pool_equip(Pool *pool, Job *job, Error *error)
{
    if (!pool->scratch)
        pool->scratch = file_make_temporary_directory(pool->arena, error);
    job->headers = pool->installation.headers;
    job->cache = pool->installation.cache;
    job->scratch = pool->scratch;
    return pool->scratch != NULL;
}

static bool start_worker(Pool *pool, Process *worker, Error *error)
{
    /* clang looks for -include NAME in its working directory first, which is not the build's. */
    Command command = {.directory = "/", .own_group = true, .serves = true};
    VEC_PUSH(pool->arena, &command.arguments, pool->installation.starter);
    VEC_PUSH(pool->arena, &command.arguments, pool->installation.worker);
    /* What the compiler leaves behind when it is killed goes with the scratch folder. */
    VEC_PUSH(pool->arena, &command.environment,
             arena_printf(pool->arena, "TMPDIR=%s", pool->scratch));
    if (!getenv("GLIBC_TUNABLES"))
        VEC_PUSH(pool->arena, &command.environment, malloc_tuning);
    return process_start(pool->arena, &command, worker, error);
}

static bool assign(Pool *pool, unsigned slot, const Miss *miss, Error *error)
{
    Process *worker = &pool->workers[slot];
    if (!pool_equip(pool, &miss->order->job, error) ||
        (!worker->running && !start_worker(pool, worker, error)))
        return false;
    Arena *scratch = arena_new();
    /* If the worker has died, waiting for it will tell. */
    process_send(worker, codec_encode(scratch, &job_codec, &miss->order->job));
    arena_free(scratch);
    worker->deadline = miss->order->deadline;
    pool->assigned[slot] = miss;
    return true;
}

static void fail_order(Pool *pool, Order *order, const Process *worker, const char *problem)
{
    const char *reason = problem;
    if (worker->signal)
        reason = arena_printf(pool->arena, "the analysis was ended by a signal (%s)",
                              strsignal(worker->signal));
    else if (!worker->running)
        reason = arena_printf(pool->arena, "the analysis stopped with status %d: %.300s",
                              worker->exit_code, text_trim(pool->arena, worker->errors.chars));
    order->result.file =
        (FileReport){.path = order->job.path, .status = FILE_FAILED, .reason = reason};
}

static void take_answer(Pool *pool, Process *worker, const Miss *miss)
{
    Order *order = miss->order;
    Arena *scratch = arena_new();
    UnitResult result;
    Error error;
    if (worker->timed_out) {
        order->left_out = true;
    } else if (codec_decode(scratch, &unit_result_codec, worker->output.chars,
                            worker->output.length, &result, &error)) {
        cache_store(pool->cache, miss->key, &order->job, &result);
        order->result = cache_adopt(pool->cache, &result);
    } else {
        fail_order(pool, order, worker,
                   arena_printf(pool->arena, "the worker's answer is damaged: %s", error.message));
    }
    /* Nothing but a crash or a sanitizer writes there. */
    if (worker->running && worker->errors.length > 0)
        fputs(worker->errors.chars, stderr);
    worker->output.length = 0;
    worker->deadline = 0;
    arena_free(scratch);
}

static bool is_late(const Order *order)
{
    return order->deadline > 0 && process_clock() > order->deadline;
}

typedef struct {
    const Miss *next, *end;
    size_t busy;
} Queue;

static bool fill_idle_workers(Pool *pool, Queue *queue, Error *error)
{
    for (unsigned slot = 0; slot < pool->worker_count; slot++) {
        for (; queue->next != queue->end && is_late(queue->next->order); queue->next++)
            queue->next->order->left_out = true;
        if (pool->assigned[slot] || queue->next == queue->end)
            continue;
        if (!assign(pool, slot, queue->next++, error))
            return false;
        queue->busy++;
    }
    return true;
}

static bool collect_one(Pool *pool, Queue *queue, Error *error)
{
    size_t slot = process_wait_any(pool->workers, pool->worker_count);
    Process *worker = &pool->workers[slot];
    if (interrupt_requested())
        return FAIL(error, "interrupted");
    if (!worker->running && worker->exit_code == PROCESS_CANNOT_RUN)
        return FAIL(error, "%s", text_trim(pool->arena, worker->errors.chars));
    if (pool->assigned[slot]) {
        take_answer(pool, worker, pool->assigned[slot]);
        pool->assigned[slot] = NULL;
        queue->busy--;
    }
    return true;
}

static const char *some_busy_path(const Pool *pool)
{
    unsigned slot = 0;
    while (!pool->assigned[slot])
        slot++;
    return pool->assigned[slot]->order->job.path;
}

bool pool_run(Pool *pool, Order *const *orders, size_t count, Error *error)
{
    VEC(Miss) misses = {0};
    for (size_t i = 0; i < count && !interrupt_requested(); i++) {
        Digest key = cache_key(pool->cache, &orders[i]->job);
        if (!cache_load(pool->cache, key, &orders[i]->job, &orders[i]->result))
            VEC_PUSH(pool->arena, &misses, (Miss){orders[i], key});
    }
    if (interrupt_requested())
        return FAIL(error, "interrupted");
    if (misses.count == 0)
        return true;

    for (size_t i = 0; i < misses.count && misses.count < pool->worker_count; i++)
        misses.items[i].order->job.spare_cores = (uint32_t)(pool->worker_count / misses.count) - 1;
    Queue queue = {misses.items, misses.items + misses.count, 0};
    Progress progress = progress_start();
    bool ok = fill_idle_workers(pool, &queue, error);
    while (ok && queue.busy > 0) {
        size_t waiting = (size_t)(queue.end - queue.next) + queue.busy;
        progress_show(&progress, count - waiting, count, some_busy_path(pool));
        ok = collect_one(pool, &queue, error) && fill_idle_workers(pool, &queue, error);
    }
    progress_clear(&progress);
    return ok;
}
