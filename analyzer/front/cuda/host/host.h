/* How does the host code launch each kernel?
 *
 * tree/ translates libclang's cursors. interpreter/ executes that tree symbolically and notes the
 * launches that it passes. sites.c chooses where it starts, stored.c adds the kernels that
 * containers hold, and export.c makes plain data of what it found. */
#ifndef WARPLINT_FRONT_CUDA_HOST_HOST_H
#define WARPLINT_FRONT_CUDA_HOST_HOST_H

#include <clang-c/Index.h>

#include "analysis/launch/sites.h"
#include "front/cuda/problem.h"
#include "result/job.h"
#include "result/linkage.h"

/* The sites of the file's kernels, with those that the job brings from other files. The translation
 * unit may hold the errors, and the results do not refer to it. */
LaunchSites host_find_sites(Arena *arena, CXTranslationUnit unit, const Problems *errors,
                            const Job *job, Linkage *linkage);

#endif
