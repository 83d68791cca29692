#include "worker/unit.h"

#include <llvm-c/Core.h>

#include "analysis/warps/warps.h"
#include "front/front.h"
#include "front/host/host.h"
#include "front/import/import.h"
#include "front/passes/passes.h"

static Kernel analyse_kernel(Arena *arena, const Job *job, const HostSites *sites,
                             const IrModule *module, const IrFunction *function, Kernel kernel)
{
    Placement placement = {0};
    kernel.resources = resources_compute(arena, module, function, job, &placement);
    LaunchSetups setups =
        host_plan_launches(arena, sites, module, function, kernel.name, kernel.family);
    for (size_t i = 0; i < setups.count; i++) {
        Launch launch = {.setup = setups.items[i]};
        // PENDING launch.traffic = warps_run(arena, module, function, &placement, &launch.setup,
        // job);
        VEC_PUSH(arena, &kernel.launches, launch);
    }
    (void)sites, (void)module, (void)placement;
    return kernel;
}

static void print_llvm(LLVMModuleRef llvm)
{
    char *text = LLVMPrintModuleToString(llvm);
    fputs(text, stdout);
    LLVMDisposeMessage(text);
}

UnitResult unit_analyse(Arena *arena, const Job *job, Stage last)
{
    UnitResult result = {.file.path = job->path};
    Front *read = front_read(arena, job, &result);
    if (!read)
        return result;
    Front front = *read;
    Error error = {0};
    bool ok = true;
    if (last > STAGE_SOURCE_LLVM) {
        import_prepare(front.llvm);
        ok = passes_run(front.llvm, job, &error);
    }
    if (!ok) {
        result.file.status = FILE_FAILED;
        result.file.reason = arena_strdup(arena, error.message);
        return result;
    }
    if (last <= STAGE_LLVM) {
        print_llvm(front.llvm);
        return result;
    }
    IrModule *module = ARENA_NEW(arena, IrModule);
    module = import_module(arena, front.llvm, &front.search.system_roots);
    if (last == STAGE_IR) {
        for (size_t i = 0; i < module->functions.count; i++)
            ir_dump(stdout, module, &module->functions.items[i]);
        if (!ir_validate(module, &error))
            fprintf(stderr, "invalid IR: %s\n", error.message);
        return result;
    }
    const HostSites *sites = host_find_sites(arena, front.tree, job);

    definitions_place_variables(&read->definitions, module);
    for (size_t i = 0; i < module->functions.count; i++) {
        const IrFunction *function = &module->functions.items[i];
        Kernel kernel;
        if (function->is_kernel &&
            front_name_kernel(read, function->symbol, function->loc, &kernel, &result.file))
            VEC_PUSH(arena, &result.kernels,
                     analyse_kernel(arena, job, sites, module, function, kernel));
    }
    front_conclude(read, &result);
    return result;
}
