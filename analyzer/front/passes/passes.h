/* Our optimisation pipeline, which aims to decide as nvcc does. */
#ifndef WARPLINT_FRONT_PASSES_PASSES_H
#define WARPLINT_FRONT_PASSES_PASSES_H

#include <llvm-c/Types.h>

#include "result/job.h"

/* Takes clang's unoptimised IR (-O3 -disable-llvm-passes), after import_prepare. */
bool passes_run(LLVMModuleRef module, const Job *job, Error *error);

#endif
