/* How are PyTorch's headers read, and what stands in for them where there are none? */
#ifndef WARPLINT_FRONT_CUDA_PYTORCH_H
#define WARPLINT_FRONT_CUDA_PYTORCH_H

#include "result/job.h"
#include "result/record.h"

/* Among our headers. */
#define PYTORCH_STAND_IN "warplint/torch/stand_in.h"
#define PYTORCH_TENSORS "warplint/precompiled/pytorch_tensors.h"
#define PYTORCH_EXTENSION "warplint/precompiled/pytorch_extension.h"
#define PYTORCH_WITHOUT_PYTHON "warplint/torch/without_python"

/* The job's include folders that hold PyTorch and Python, with those of ours that make up for what
 * is missing beside them, in the order of the search. Empty if the job has no PyTorch. Like a
 * toolkit's, they are not the user's, and so can be precompiled. */
Strings pytorch_library_folders(Arena *arena, const Job *job);

/* The same job without PyTorch's headers; NULL if it has none. */
const Job *pytorch_job_without(Arena *arena, const Job *job);

/* If the report shows that the file needs the operators of half, and PyTorch's macros that remove
 * them were only surmised, the same job without those; else NULL. */
const Job *pytorch_job_with_half(Arena *arena, const Job *job, const FileReport *report);

/* The header of ours that stands in for one of PyTorch's. It includes PYTORCH_STAND_IN. */
const char *pytorch_stand_in_for(const char *header);

/* The header of ours to precompile for a file that includes these; NULL if none is PyTorch's. */
const char *pytorch_popular_header(const Strings *included);

#endif
