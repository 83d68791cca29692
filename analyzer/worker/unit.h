/* The way from a Job to a UnitResult, within one process. */
#ifndef WARPLINT_WORKER_UNIT_H
#define WARPLINT_WORKER_UNIT_H

#include "result/job.h"
#include "result/record.h"

/* Where to stop, printing that stage to standard output. */
typedef enum { STAGE_SOURCE_LLVM, STAGE_LLVM, STAGE_IR, STAGE_RESULT } Stage;

/* LLVM's objects are left to the end of the process, which is the quickest way to free them. */
UnitResult unit_analyse(Arena *arena, const Job *job, Stage last);

#endif
