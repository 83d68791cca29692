/* From a source file to its syntax tree and its unoptimised device IR. */
#ifndef WARPLINT_FRONT_FRONT_H
#define WARPLINT_FRONT_FRONT_H

#include <clang-c/Index.h>
#include <llvm-c/Types.h>

#include "result/job.h"
#include "result/record.h"

typedef struct {
    CXIndex index;
    CXTranslationUnit tree;
    LLVMModuleRef llvm; /* NULL if the file failed */
    Strings system_folders;
} Front;

/* Fills in the result's file report and the files that it depends on. */
Front front_read(Arena *arena, const Job *job, UnitResult *result);

#endif
