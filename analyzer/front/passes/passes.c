/* Which instructions would nvcc hand to ptxas, and which of their memory accesses would ptxas
 * merge?
 *
 * The pipeline is a list of stages. Each may first change the module through a function of ours,
 * and then runs some of LLVM's passes. Everything is inlined before any costly pass runs, so those
 * see each kernel once, and the time grows with the size of the kernels alone. */
#include "front/passes/passes.h"

#include <llvm-c/Error.h>
#include <llvm-c/Support.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include "base/map.h"
#include "front/passes/inlining.h"
#include "front/passes/library.h"
#include "front/passes/spaces.h"

enum { WIDEST_ACCESS_BYTES = 16 };

typedef struct {
    void (*prepare)(Arena *arena, LLVMModuleRef module); /* may be NULL */
    const char *passes;
} Stage;

#define COMBINE "instcombine<no-verify-fixpoint>"
#define TIDY "sroa,early-cse,simplifycfg"
#define SHAPE_LOOPS                                                                                \
    "loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>,loop-rotate,licm,"     \
    "simple-loop-unswitch),simplifycfg," COMBINE
#define UNROLL_FULLY "loop(indvars<no-widen>,loop-deletion,loop-unroll-full)"

static const Stage optimised[] = {
    {inlining_internalize, "globaldce,function(lower-expect," TIDY ")"},
    {inlining_decide, "cgscc(inline<only-mandatory>,function(" TIDY ")),globaldce"},
    {library_relax_calls, "ipsccp,globalopt,function(nvvm-intr-range)"},
    {spaces_copy_parameters, "function(sroa," COMBINE ",simplifycfg)"},
    {library_fold_constants, "function(" SHAPE_LOOPS "," UNROLL_FULLY "," TIDY ")"},
    {spaces_mark_global,
     "function(infer-address-spaces,early-cse<memssa>,correlated-propagation," COMBINE
     ",loop-mssa(licm)," UNROLL_FULLY ",sroa,gvn,sccp,dse,adce,simplifycfg)"},
    {library_fold_constants,
     "globalopt,function(" COMBINE ",loop-unroll<O3;no-peeling>,sroa," COMBINE ",simplifycfg)"},
    {spaces_mark_local,
     "function(infer-address-spaces,separate-const-offset-from-gep,early-cse<memssa>,"
     "loop-mssa(licm),adce),globaldce"},
};

/* nvcc -G inlines only what it must, and keeps arrays on the stack. */
static const Stage debugged[] = {
    {inlining_internalize, "globaldce,always-inline,function(mem2reg),globaldce"},
    {spaces_copy_parameters, "function(instsimplify)"},
    {spaces_mark_global, "function(infer-address-spaces)"},
    {spaces_mark_local, "function(infer-address-spaces)"},
};

/* LLVM takes these limits only as process-wide options. */
static const char *const options[] = {
    "warplint",
    "-unroll-threshold=1200",
    "-pragma-unroll-threshold=65536",
    "-unroll-partial-threshold=150",
    "-unroll-max-count=4",
    "-unroll-peel-max-count=0",
};

typedef struct {
    Arena *arena;
    LLVMModuleRef module;
    LLVMTargetMachineRef machine;
    Error *error;
} Pipeline;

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
        if (stages[i].prepare)
            stages[i].prepare(pipeline->arena, pipeline->module);
        if (!run_llvm_passes(pipeline, stages[i].passes))
            return false;
    }
    return true;
}

static Values shared_variables(Arena *arena, LLVMModuleRef module)
{
    Values variables = {0};
    for (LLVMValueRef each = LLVMGetFirstGlobal(module); each; each = LLVMGetNextGlobal(each))
        if (LLVMGetPointerAddressSpace(LLVMTypeOf(each)) == NVPTX_SHARED)
            VEC_PUSH(arena, &variables, each);
    return variables;
}

/* ptxas knows where it has put each shared variable, and so merges neighbouring accesses that the
 * declared alignment would not allow. The layout still follows the declared one. */
static bool optimise(const Pipeline *pipeline)
{
    Map declared = {0};
    Values shared = shared_variables(pipeline->arena, pipeline->module);
    unsigned *alignments = ARENA_ARRAY(pipeline->arena, unsigned, shared.count);
    for (size_t i = 0; i < shared.count; i++) {
        alignments[i] = LLVMGetAlignment(shared.items[i]);
        map_put(pipeline->arena, &declared,
                arena_strdup(pipeline->arena, walk_name(shared.items[i])), &alignments[i]);
    }
    if (!run_stages(pipeline, optimised, COUNT_OF(optimised)))
        return false;

    shared = shared_variables(pipeline->arena, pipeline->module);
    for (size_t i = 0; i < shared.count; i++)
        if (map_get(&declared, walk_name(shared.items[i])) &&
            LLVMGetAlignment(shared.items[i]) < WIDEST_ACCESS_BYTES)
            LLVMSetAlignment(shared.items[i], WIDEST_ACCESS_BYTES);
    if (!run_llvm_passes(pipeline, "function(infer-alignment,load-store-vectorizer,dce)"))
        return false;
    for (size_t i = 0; i < shared.count; i++) {
        const unsigned *alignment = map_get(&declared, walk_name(shared.items[i]));
        if (alignment)
            LLVMSetAlignment(shared.items[i], *alignment);
    }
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

bool passes_run(LLVMModuleRef module, const Job *job, Error *error)
{
    LLVMTargetMachineRef machine = create_machine(module, error);
    if (!machine)
        return false;
    LLVMParseCommandLineOptions(COUNT_OF(options), options, NULL);
    Pipeline pipeline = {arena_new(), module, machine, error};
    bool done = job->flags.device_debug ? run_stages(&pipeline, debugged, COUNT_OF(debugged))
                                        : optimise(&pipeline);
    arena_free(pipeline.arena);
    LLVMDisposeTargetMachine(machine);
    return done;
}
