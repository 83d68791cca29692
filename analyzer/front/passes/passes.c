/* Which instructions would nvcc hand to ptxas, and which of their memory accesses would ptxas
 * merge?
 *
 * The pipeline is a list of stages. Each first changes the module through a function of ours,
 * and then runs some of LLVM's passes. Everything is inlined before any costly pass runs, so those
 * see each kernel once, and the time grows with the size of the kernels alone. */
#include "front/passes/passes.h"

#include <llvm-c/Error.h>
#include <llvm-c/Support.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include "front/passes/copies.h"
#include "front/passes/inlining.h"
#include "front/passes/library.h"
#include "front/passes/overruns.h"
#include "front/passes/seams.h"
#include "front/passes/shared.h"
#include "front/passes/spaces.h"
#include "front/passes/unrolling.h"
#include "hardware/gpu.h"

typedef enum {
    NOTHING,
    INTERNALIZE,
    SPLIT_COPIES,
    MARK_OVERRUNS,
    CHOOSE_INLINING,
    NOTE_DYNAMIC_SHARED,
    RELAX_CALLS,
    FOLD_LIBRARY,
    COPY_PARAMETERS,
    MARK_GLOBAL,
    MARK_LOCAL,
    CHOOSE_FULL_UNROLLING,
    CHOOSE_PARTIAL_UNROLLING,
    REVEAL_BOUNDS,
} Preparation;

typedef struct {
    Preparation preparation;
    const char *passes; /* may be NULL */
} Stage;

#define COMBINE "instcombine<no-verify-fixpoint>"
#define TIDY "sroa,early-cse,simplifycfg"
#define SHAPE_LOOPS                                                                                \
    "loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>,loop-rotate,licm,"     \
    "simple-loop-unswitch),simplifycfg," COMBINE ",loop-simplify"
#define UNROLL_FULLY "loop(indvars,loop-deletion,loop-unroll-full)"

/* Sizes, which decide the inlining, are counted without clang's stack slots. */
static const Stage opening[] = {
    {INTERNALIZE, "globaldce"},
    {MARK_OVERRUNS, NULL},
    {SPLIT_COPIES, "function(lower-expect," TIDY ")"},
    {CHOOSE_INLINING, NULL},
    {NOTE_DYNAMIC_SHARED, NULL},
};

static const Stage optimised[] = {
    {NOTHING, "cgscc(inline<only-mandatory>,function(" TIDY ")),globaldce"},
    {RELAX_CALLS, "ipsccp,globalopt,cgscc(function-attrs),function(nvvm-intr-range)"},
    {COPY_PARAMETERS, "function(sroa," COMBINE ",simplifycfg),globalopt"},
    {FOLD_LIBRARY, "function(" SHAPE_LOOPS ")"},
    {CHOOSE_FULL_UNROLLING, "function(" UNROLL_FULLY ")"},
    {MARK_OVERRUNS, "function(" TIDY ")"},
    {MARK_GLOBAL, "function(infer-address-spaces,early-cse<memssa>,correlated-propagation," COMBINE
                  ",loop-mssa(licm))"},
    {CHOOSE_FULL_UNROLLING, "function(" UNROLL_FULLY ")"},
    {MARK_OVERRUNS, "function(sroa,gvn,sccp,dse,adce,simplifycfg)"},
    {FOLD_LIBRARY, "function(" COMBINE ",loop-simplify)"},
    {CHOOSE_PARTIAL_UNROLLING, "function(loop-unroll<O3;no-peeling>,sroa," COMBINE ",simplifycfg)"},
    {REVEAL_BOUNDS, NULL},
    {MARK_LOCAL, "function(infer-address-spaces,separate-const-offset-from-gep,early-cse<memssa>,"
                 "loop-mssa(licm),adce),globaldce"},
};

/* nvcc -G inlines only what it must, and keeps arrays on the stack. */
static const Stage debugged[] = {
    {INTERNALIZE, "globaldce,always-inline,function(mem2reg),globaldce"},
    {COPY_PARAMETERS, "function(instsimplify)"},
    {MARK_GLOBAL, "function(infer-address-spaces)"},
    {MARK_LOCAL, "function(infer-address-spaces)"},
};

/* LLVM takes these only as process-wide options. The threshold is for the few loops whose trip
 * count LLVM can find and we cannot. Only from sm_100 does nvcc unroll to a mere upper bound. */
static void set_options(const Arch *arch)
{
    const char *options[] = {
        "warplint",
        "-unroll-threshold=450",
        "-pragma-unroll-threshold=65536",
        "-unroll-peel-max-count=0",
        "-indvars-widen-indvars=false",
        arch->number >= 100 ? "-unroll-max-upperbound=8" : "-unroll-max-upperbound=0",
    };
    LLVMParseCommandLineOptions(COUNT_OF(options), options, NULL);
}

typedef struct {
    Arena *arena;
    LLVMModuleRef module;
    LLVMTargetMachineRef machine;
    uint32_t arch_number;
    Error *error;
} Pipeline;

static void prepare(const Pipeline *pipeline, Preparation preparation)
{
    Arena *arena = pipeline->arena;
    LLVMModuleRef module = pipeline->module;
    switch (preparation) {
    case NOTHING:
        break;
    case INTERNALIZE:
        inlining_internalize(arena, module);
        break;
    case SPLIT_COPIES:
        copies_split(arena, module);
        break;
    case MARK_OVERRUNS:
        overruns_mark(arena, module);
        break;
    case CHOOSE_INLINING:
        inlining_decide(arena, module);
        break;
    case NOTE_DYNAMIC_SHARED:
        shared_note_dynamic(arena, module);
        break;
    case RELAX_CALLS:
        library_relax_calls(arena, module);
        break;
    case FOLD_LIBRARY:
        library_fold_constants(arena, module);
        break;
    case COPY_PARAMETERS:
        spaces_copy_parameters(arena, module);
        break;
    case MARK_GLOBAL:
        spaces_mark_global(arena, module);
        break;
    case MARK_LOCAL:
        spaces_mark_local(arena, module);
        break;
    case CHOOSE_FULL_UNROLLING:
        unrolling_choose_full(arena, module, pipeline->arch_number);
        break;
    case REVEAL_BOUNDS:
        unrolling_reveal_bounds(arena, module);
        break;
    case CHOOSE_PARTIAL_UNROLLING:
        unrolling_choose_partial(arena, module, pipeline->arch_number);
        break;
    }
}

static bool run_llvm_passes(const Pipeline *pipeline, const char *passes)
{
    LLVMPassBuilderOptionsRef defaults = LLVMCreatePassBuilderOptions();
    LLVMErrorRef failure = LLVMRunPasses(pipeline->module, passes, pipeline->machine, defaults);
    LLVMDisposePassBuilderOptions(defaults);
    if (!failure)
        return true;
    char *message = LLVMGetErrorMessage(failure);
    error_set(pipeline->error, "LLVM refused the optimisation pipeline: %s", message);
    LLVMDisposeErrorMessage(message);
    return false;
}

static bool run_stages(const Pipeline *pipeline, const Stage *stages, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        prepare(pipeline, stages[i].preparation);
        if (stages[i].passes && !run_llvm_passes(pipeline, stages[i].passes))
            return false;
    }
    return true;
}

static bool optimise(const Pipeline *pipeline)
{
    Alignments declared = shared_save_alignments(pipeline->arena, pipeline->module);
    if (!run_stages(pipeline, optimised, COUNT_OF(optimised)))
        return false;
    Alignments narrow = shared_raise_alignments(pipeline->arena, pipeline->module, &declared);
    if (!run_llvm_passes(pipeline, "function(infer-alignment)"))
        return false;
    shared_restore_alignments(pipeline->module, &narrow);
    Values seams = seams_insert(pipeline->arena, pipeline->module);
    if (!run_llvm_passes(pipeline, "function(load-store-vectorizer,dce)"))
        return false;
    seams_remove(&seams);
    shared_restore_alignments(pipeline->module, &declared);
    return true;
}

/* Each function names its own architecture, so the machine needs none. */
static LLVMTargetMachineRef create_machine(LLVMModuleRef module, Error *error)
{
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    const char *triple = LLVMGetTarget(module);
    LLVMTargetRef target = NULL;
    char *message = NULL;
    if (LLVMGetTargetFromTriple(triple, &target, &message)) {
        error_set(error, "LLVM has no target for '%s': %s", triple, message);
        LLVMDisposeMessage(message);
        return NULL;
    }
    return LLVMCreateTargetMachine(target, triple, "sm_80", "", LLVMCodeGenLevelAggressive,
                                   LLVMRelocDefault, LLVMCodeModelDefault);
}

static bool run(LLVMModuleRef module, const Job *job, bool (*part)(const Pipeline *), Error *error)
{
    const Arch *arch = arch_find(job->arch);
    if (!arch)
        return FAIL(error, "unknown architecture '%s'", job->arch);
    LLVMTargetMachineRef machine = create_machine(module, error);
    if (!machine)
        return false;
    set_options(arch);
    Pipeline pipeline = {arena_new(), module, machine, arch->number, error};
    bool done = part(&pipeline);
    arena_free(pipeline.arena);
    LLVMDisposeTargetMachine(machine);
    return done;
}

static bool run_opening(const Pipeline *pipeline)
{
    return run_stages(pipeline, opening, COUNT_OF(opening));
}

static bool run_debugged(const Pipeline *pipeline)
{
    return run_stages(pipeline, debugged, COUNT_OF(debugged));
}

bool passes_prepare(LLVMModuleRef module, const Job *job, Error *error)
{
    return job->flags.device_debug || run(module, job, run_opening, error);
}

bool passes_run(LLVMModuleRef module, const Job *job, Error *error)
{
    return run(module, job, job->flags.device_debug ? run_debugged : optimise, error);
}
