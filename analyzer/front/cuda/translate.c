#include "front/cuda/translate.h"

#include "base/text.h"
#include "front/cuda/batches/batches.h"
#include "front/cuda/file_status.h"
#include "front/cuda/front.h"
#include "front/cuda/host/host.h"
#include "front/cuda/import/import.h"
#include "front/cuda/passes/passes.h"
#include "front/cuda/passes/walk.h"
#include "front/cuda/pytorch.h"
#include "front/cuda/syntax/facts.h"

/* Before inlining. A CuTe kernel has thousands. */
enum { HEAVY_FUNCTIONS = 2000 };

static void list_kernels(Front *front, IrModule *module, Translation *translation, FileReport *file)
{
    definitions_place_variables(&front->definitions, module);
    for (size_t i = 0; i < module->functions.count; i++) {
        const IrFunction *function = &module->functions.items[i];
        KernelCode code = {.module = module, .function = function};
        if (function->is_kernel &&
            front_name_kernel(front, function->symbol, function->loc, &code.kernel, file))
            VEC_PUSH(front->arena, &translation->kernels, code);
    }
}

static int compare_kernels(const void *left, const void *right)
{
    const Kernel *a = &((const KernelCode *)left)->kernel;
    const Kernel *b = &((const KernelCode *)right)->kernel;
    int order = loc_compare(a->at, b->at);
    return order ? order : text_compare(a->symbol, b->symbol);
}

static Translation translate(Arena *arena, const Job *job, UnitResult *result)
{
    Translation translation = {0};
    Front *front = front_read(arena, job, result);
    if (!front)
        return translation;

    if (job->linkage_only) {
        host_find_sites(arena, front->tree, &front->tree_errors, job, &result->linkage);
        front_close(front);
        return translation;
    }

    IrModules modules = {0};
    Error error;
    result->file.heavy = walk_definitions(arena, front->llvm).count > HEAVY_FUNCTIONS;
    import_prepare(front->llvm);
    if (!passes_prepare(front->llvm, job, &error) ||
        !batches_optimise_and_import(arena, job, front->llvm, &front->search.system_roots, &modules,
                                     &error)) {
        *result = unit_failure(job->path, arena_strdup(arena, error.message));
        front_close(front);
        return translation;
    }

    translation.sites =
        host_find_sites(arena, front->tree, &front->tree_errors, job, &result->linkage);
    for (size_t i = 0; i < modules.count; i++)
        list_kernels(front, modules.items[i], &translation, &result->file);
    Syntax syntax = {arena, front};
    for (size_t i = 0; i < translation.kernels.count; i++) {
        KernelCode *code = &translation.kernels.items[i];
        if (!code->kernel.in_system_header && job_wants_family(job, code->kernel.family))
            code->kernel.source = syntax_facts(&syntax, code->module, code->function);
    }
    front_close(front);
    VEC_SORT(&translation.kernels, compare_kernels);
    result->file.kernel_count = (uint32_t)translation.kernels.count;
    file_status_conclude(arena, &front->recovery, &front->definitions, &result->file);
    return translation;
}

/* Many builds take back PyTorch's -D__CUDA_NO_HALF_OPERATORS__ and its kin in code that we do not
 * read. The reading that keeps more kernels is taken. */
static Translation translate_either_way(Arena *arena, const Job *job, UnitResult *result)
{
    UnitResult other = *result;
    Translation translation = translate(arena, job, result);
    const Job *with = result->transient ? NULL : pytorch_job_with_half(arena, job, &result->file);
    if (!with)
        return translation;
    Translation second = translate(arena, with, &other);
    if (second.kernels.count <= translation.kernels.count)
        return translation;
    *result = other;
    result->other_flags = with->flags.preprocessor;
    return second;
}

/* The installed PyTorch may need what our CUDA headers lack, or may have dropped what the extension
 * uses. Again, the reading that keeps more kernels is taken. */
Translation cuda_translate(Arena *arena, const Job *job, UnitResult *result)
{
    UnitResult other = *result;
    Translation translation = translate_either_way(arena, job, result);
    FileReport first = result->file;
    const Job *without =
        first.incomplete && !result->transient ? pytorch_job_without(arena, job) : NULL;
    if (!without)
        return translation;
    Translation second = translate_either_way(arena, without, &other);
    /* Whichever is taken, the choice rests on the files of both. */
    strings_append(arena, &other.includes, &result->includes);
    strings_append(arena, &other.absent, &result->absent);
    strings_sort_unique(&other.includes);
    strings_sort_unique(&other.absent);
    result->includes = other.includes;
    result->absent = other.absent;
    result->transient = other.transient;
    if (second.kernels.count <= translation.kernels.count &&
        (first.status != FILE_FAILED || other.file.status == FILE_FAILED))
        return translation;
    *result = other;
    const char *also = other.file.status == FILE_PARTIAL ? other.file.reason : NULL;
    result->file.status = FILE_PARTIAL;
    result->file.reason_at = first.reason_at;
    result->file.reason = arena_printf(arena, "%s; read with the stand-in for PyTorch instead%s%s",
                                       first.reason, also ? ", and then " : "", also ? also : "");
    return second;
}
