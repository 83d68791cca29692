/* From a file with errors to one without, which still holds every kernel that they do not touch. */
#ifndef WARPLINT_FRONT_CUDA_RECOVERY_RECOVERY_H
#define WARPLINT_FRONT_CUDA_RECOVERY_RECOVERY_H

#include "front/cuda/compiler.h"
#include "front/cuda/recovery/launchers.h"

/* A kernel whose definition, or a launch of it, was cut out. */
typedef struct {
    const char *name; /* unqualified */
    Loc at;
    const Diagnostic *cause;
} RemovedKernel;

typedef struct {
    Arena *arena;
    Prescan *prescan;
    unsigned rounds, cutting_rounds;
    VEC(const Diagnostic *) causes; /* of the cuts, by their number; with resolved paths */
    VEC(MissingHeader) missing;     /* that were left out */
    VEC(RemovedKernel) kernels, launches;
    Launchers launchers;         /* as they were before the first cut */
    const Diagnostic *directive; /* an #error or a broken directive that was left out, or NULL */
    const Diagnostic *assertion; /* the first static_assert of the user's that failed, or NULL */
    bool changed_standard;       /* of the language, so that no precompiled header fits */
} Recovery;

/* Rewrites the sources to be rid of some of the problems; compile again and call it again. `tree`
 * may be of any earlier round. Returns false if the file is beyond recovery. */
bool recovery_step(Recovery *recovery, const Problems *problems, CXTranslationUnit tree);

/* Whether nothing has been cut, so that the text still means what the user wrote. */
bool recovery_is_faithful(const Recovery *recovery);

/* Whether nvcc would refuse the file even if no kernel reached a cut. It reads an asm statement
 * only when it generates code for it. */
bool recovery_found_errors(const Recovery *recovery);

/* The symbols of the functions that reach a cut, each mapped to that cut's Diagnostic. */
Map recovery_find_damaged(const Recovery *recovery, LLVMModuleRef llvm);

/* The error to report for a file that is beyond recovery. */
const Diagnostic *recovery_give_up(const Recovery *recovery, const Problems *problems);

#endif
