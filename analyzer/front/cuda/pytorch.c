#include "front/cuda/pytorch.h"

#include "base/file.h"
#include "base/path.h"
#include "base/pytorch.h"
#include "front/cuda/toolkit.h"

static bool any_holds(Arena *arena, const Strings *folders, const char *header)
{
    for (size_t i = 0; i < folders->count; i++)
        if (file_exists(path_join(arena, folders->items[i], header)))
            return true;
    return false;
}

Strings pytorch_library_folders(Arena *arena, const Job *job)
{
    Strings given = {0}, folders = {0};
    bool has_pytorch = false;
    for (size_t i = 0; i < job->flags.preprocessor.count; i++) {
        const char *folder = flags_include_folder(job->flags.preprocessor.items[i]);
        if (!folder || strings_contain(&given, folder) || toolkit_owns_folder(arena, folder))
            continue;
        bool is_pytorch = pytorch_is_include_folder(arena, folder);
        has_pytorch |= is_pytorch;
        if (is_pytorch || text_ends_with(folder, PYTORCH_API_FOLDER) ||
            file_exists(path_join(arena, folder, "Python.h")) ||
            file_exists(path_join(arena, folder, "pybind11/pybind11.h")))
            VEC_PUSH(arena, &given, folder);
    }
    if (!has_pytorch)
        return folders;
    VEC_PUSH(arena, &folders, path_join(arena, job->headers, "warplint/torch/wrappers"));
    if (!any_holds(arena, &given, "Python.h") || !any_holds(arena, &given, "pybind11/pybind11.h"))
        VEC_PUSH(arena, &folders, path_join(arena, job->headers, PYTORCH_WITHOUT_PYTHON));
    strings_append(arena, &folders, &given);
    VEC_PUSH(arena, &folders, path_join(arena, job->headers, "warplint/torch/fallbacks"));
    return folders;
}

const Job *pytorch_job_without(Arena *arena, const Job *job)
{
    Strings folders = pytorch_library_folders(arena, job);
    if (folders.count == 0)
        return NULL;
    Job *without = arena_copy(arena, job, 1, sizeof *job);
    without->flags.preprocessor = (Strings){0};
    for (size_t i = 0; i < job->flags.preprocessor.count; i++) {
        const char *flag = job->flags.preprocessor.items[i], *folder = flags_include_folder(flag);
        if (!folder || !strings_contain(&folders, folder))
            VEC_PUSH(arena, &without->flags.preprocessor, flag);
    }
    return without;
}

/* clang names no type where an operator or a function has no overload for it. */
static bool names_half(const char *reason)
{
    return reason &&
           (strstr(reason, "half") || strstr(reason, "nv_bfloat16") ||
            strstr(reason, "no viable overloaded '") || strstr(reason, "no matching function"));
}

const Job *pytorch_job_with_half(Arena *arena, const Job *job, const FileReport *report)
{
    bool needs_half = report->status == FILE_FAILED && names_half(report->reason);
    for (size_t i = 0; i < report->skipped.count; i++)
        needs_half |= report->skipped.items[i].lost && names_half(report->skipped.items[i].reason);
    if (!needs_half || !strings_contain(&job->flags.preprocessor, PYTORCH_SURMISED_FLAG))
        return NULL;
    Job *with = arena_copy(arena, job, 1, sizeof *job);
    with->flags.preprocessor = (Strings){0};
    for (size_t i = 0; i < job->flags.preprocessor.count; i++)
        if (!text_starts_with(job->flags.preprocessor.items[i], "-D__CUDA_NO_"))
            VEC_PUSH(arena, &with->flags.preprocessor, job->flags.preprocessor.items[i]);
    return with;
}

const char *pytorch_stand_in_for(const char *header)
{
    const char *name = path_basename(header);
    if (text_is_one_of(name, "Atomic.cuh THCAtomics.cuh CUDAApplyUtils.cuh KernelUtils.cuh"))
        return "warplint/torch/atomics.h";
    if (text_is_one_of(name, "DeviceUtils.cuh THCDeviceUtils.cuh"))
        return "warplint/torch/warps.h";
    if (text_equal(name, "block_reduce.cuh"))
        return "warplint/torch/block_sums.h";
    if (text_starts_with(name, "GridSampler"))
        return text_ends_with(name, ".cuh") ? "warplint/torch/grid_sampler.h"
                                            : "warplint/torch/grid_modes.h";
    return text_equal(name, "UpSample.cuh") ? "warplint/torch/upsample.h" : PYTORCH_STAND_IN;
}

const char *pytorch_popular_header(const Strings *included)
{
    /* From the largest set to the smallest, each with the headers that call for it. */
    static const char *const sets[][2] = {
        {PYTORCH_EXTENSION,
         "torch/extension.h torch/all.h torch/torch.h torch/python.h torch/script.h "
         "torch/autograd.h"},
        {PYTORCH_TENSORS,
         "torch/types.h torch/library.h ATen/ATen.h ATen/Tensor.h ATen/core/Tensor.h "
         "ATen/Functions.h ATen/cuda/CUDAContext.h ATen/cuda/Exceptions.h c10/cuda/CUDAGuard.h"},
        {"warplint/precompiled/pytorch_types.h",
         "c10/cuda/CUDAException.h c10/cuda/CUDAStream.h c10/util/Half.h c10/util/BFloat16.h "
         "c10/util/complex.h"},
    };
    for (size_t s = 0; s < COUNT_OF(sets); s++)
        for (size_t i = 0; i < included->count; i++)
            if (text_is_one_of(included->items[i], sets[s][1]))
                return sets[s][0];
    return NULL;
}
