/* When are estimates replaced by nvcc's figures? From logs, always; by running nvcc, for every file
 * if that is asked for, and otherwise only where a finding would rest on an estimate. */
#include "base/interrupt.h"
#include "base/text.h"
#include "driver/check.h"

typedef VEC(Task *) TaskList;

static bool apply_log(Check *check, const char *path, Error *error)
{
    const PtxasLog *log = ptxas_log_read(check->arena, path, error);
    if (!log)
        return false;
    size_t kernel_count = 0;
    size_t applied = 0;
    for (size_t i = 0; i < check->tasks.count; i++) {
        Kernels *kernels = &check->tasks.items[i]->order.result.kernels;
        kernel_count += kernels->count;
        for (size_t k = 0; k < kernels->count; k++)
            applied += ptxas_log_apply(log, &kernels->items[k]);
    }
    if (applied == 0 && kernel_count > 0)
        fprintf(stderr,
                "warplint: %s has none of these kernels for this architecture; choose the build's "
                "with --arch\n",
                text_printable(check->arena, path));
    return true;
}

static bool run_nvcc(Check *check, const TaskList *tasks, Error *error)
{
    Measurement *measurements = ARENA_ARRAY(check->arena, Measurement, tasks->count);
    for (size_t i = 0; i < tasks->count; i++) {
        Order *order = &tasks->items[i]->order;
        if (!pool_equip(check->pool, &order->job, error))
            return false;
        measurements[i] = (Measurement){.job = &order->job, .result = &order->result};
        if (!check->toolkit.nvcc)
            measurements[i].failure = "nvcc was not found";
    }
    if (check->toolkit.nvcc)
        check->nvcc_version = measure_units(check->arena, &check->toolkit, measurements,
                                            tasks->count, check->parallel);
    for (size_t i = 0; i < tasks->count; i++)
        tasks->items[i]->measure_failure = measurements[i].failure;
    return !interrupt_requested() || FAIL(error, "interrupted");
}

static TaskList tasks_with_kernels(const Check *check)
{
    TaskList tasks = {0};
    for (size_t i = 0; i < check->tasks.count; i++)
        if (check->tasks.items[i]->order.result.kernels.count > 0)
            VEC_PUSH(check->arena, &tasks, check->tasks.items[i]);
    return tasks;
}

static TaskList tasks_to_confirm(const Check *check, const LintOptions *lint, const Run *run)
{
    const bool *wanted = lint_wants_measurement(check->arena, run, lint);
    TaskList tasks = {0};
    IntMap listed = {0};
    for (size_t i = 0; i < run->kernels.count; i++) {
        Task *task = wanted[i] ? tasks_find(check, &run->kernels.items[i]) : NULL;
        if (task && (*intmap_slot(check->arena, &listed, (uintptr_t)task))++ == 0)
            VEC_PUSH(check->arena, &tasks, task);
    }
    return tasks;
}

bool measuring_apply(Check *check, const LintOptions *lint, Run *run, Error *error)
{
    const CheckRequest *request = check->request;
    for (size_t i = 0; i < request->ptxas_logs.count; i++)
        if (!apply_log(check, request->ptxas_logs.items[i], error))
            return false;

    TaskList tasks = {0};
    if (request->measure == MEASURE_ALWAYS) {
        tasks = tasks_with_kernels(check);
    } else if (request->measure == MEASURE_TO_CONFIRM && check->toolkit.nvcc && !request->no_lint) {
        tasks_assemble(check, run);
        tasks = tasks_to_confirm(check, lint, run);
        if (tasks.count == 0)
            return true;
    }
    if (tasks.count > 0 && !run_nvcc(check, &tasks, error))
        return false;
    tasks_assemble(check, run);
    return true;
}
