/* Which instructions would nvcc hand to ptxas, and which of their memory accesses would ptxas
 * merge?
 *
 * The pipeline is a list of stages. Each first changes the functions through a step of ours, and
 * then runs some of LLVM's passes. Everything is inlined before any costly pass runs, so those see
 * each kernel once, and the time grows with the size of the kernels alone. */
#include "front/cuda/passes/passes.h"

#include <string.h>

#include "base/text.h"
#include "front/cuda/passes/bases.h"
#include "front/cuda/passes/copies.h"
#include "front/cuda/passes/divisors.h"
#include "front/cuda/passes/fences.h"
#include "front/cuda/passes/inlining.h"
#include "front/cuda/passes/library.h"
#include "front/cuda/passes/offsets.h"
#include "front/cuda/passes/opaque.h"
#include "front/cuda/passes/overruns.h"
#include "front/cuda/passes/pieces.h"
#include "front/cuda/passes/runner.h"
#include "front/cuda/passes/shared.h"
#include "front/cuda/passes/spaces.h"
#include "front/cuda/passes/unmergeable.h"
#include "front/cuda/passes/unrolling.h"
#include "front/cuda/passes/wide.h"

enum { HUGE_FUNCTION = 4096 }; /* instructions */

typedef enum {
    NOTHING,
    MARK_OVERRUNS,
    RELAX_CALLS,
    FOLD_LIBRARY,
    COPY_PARAMETERS,
    MARK_GLOBAL,
    MARK_LOCAL,
    CHOOSE_FULL_UNROLLING,
    CHOOSE_PARTIAL_UNROLLING,
    RESTORE_OFFSETS,
    SHARE_BASES,
    SPLIT_COPIES,
    HIDE_FROM_COMBINER,
    GATHER_USES,
    UNWRAP_OPAQUE,
} PassKind;

typedef struct {
    PassKind step;
    const char *passes; /* may be NULL */
} PipelineStage;

#define COMBINE "instcombine<no-verify-fixpoint>"
#define SEPARATE_OFFSETS "separate-const-offset-from-gep"
#define TIDY "sroa,early-cse,simplifycfg"
#define SHAPE_LOOPS                                                                                \
    "loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>,loop-rotate,licm,"     \
    "simple-loop-unswitch),simplifycfg," COMBINE ",loop-simplify"
#define UNROLL_FULLY "loop(indvars,loop-deletion,loop-unroll-full)"

static const PipelineStage across_functions[] = {
    {NOTHING, "cgscc(inline<only-mandatory>,function(" TIDY ")),globaldce"},
    {RELAX_CALLS, "ipsccp,globalopt,cgscc(function-attrs),function(nvvm-intr-range)"},
    {COPY_PARAMETERS, "function(sroa)"},
    {HIDE_FROM_COMBINER, "function(" COMBINE ",simplifycfg),globalopt"},
};

static const PipelineStage within_functions[] = {
    {GATHER_USES, NULL},
    {FOLD_LIBRARY, SHAPE_LOOPS},
    {CHOOSE_FULL_UNROLLING, UNROLL_FULLY},
    {MARK_OVERRUNS, TIDY},
    {MARK_GLOBAL,
     "infer-address-spaces,early-cse<memssa>,correlated-propagation," COMBINE ",loop-mssa(licm)"},
    {CHOOSE_FULL_UNROLLING, UNROLL_FULLY},
    {MARK_OVERRUNS, "sroa,gvn,sccp,dse,adce,simplifycfg"},
    {SPLIT_COPIES, NULL},
    {FOLD_LIBRARY, COMBINE ",loop-simplify"},
    {CHOOSE_PARTIAL_UNROLLING, "loop-unroll<O3;no-peeling>,sroa"},
    {RESTORE_OFFSETS, COMBINE ",simplifycfg"},
    {UNWRAP_OPAQUE, NULL},
    {MARK_LOCAL, "infer-address-spaces," SEPARATE_OFFSETS},
    {SHARE_BASES, "early-cse<memssa>,loop-mssa(licm),adce"},
};

/* nvcc -G inlines only what it must, and keeps arrays on the stack. */
static const PipelineStage debugged[] = {
    {NOTHING, "globaldce,always-inline,function(mem2reg),globaldce"},
    {COPY_PARAMETERS, "function(instsimplify)"},
    {MARK_GLOBAL, "function(infer-address-spaces)"},
    {MARK_LOCAL, "function(infer-address-spaces)"},
};

static void take_step_in(Arena *arena, LLVMValueRef function, PassKind step, uint32_t arch_number)
{
    switch (step) {
    case NOTHING:
        break;
    case MARK_OVERRUNS:
        overruns_mark(arena, function);
        break;
    case RELAX_CALLS:
        library_relax_calls(arena, function);
        break;
    case FOLD_LIBRARY:
        library_fold_constants(arena, function);
        break;
    case COPY_PARAMETERS:
        spaces_copy_parameters(arena, function);
        break;
    case MARK_GLOBAL:
        spaces_mark_global(arena, function);
        break;
    case MARK_LOCAL:
        spaces_mark_local(arena, function);
        break;
    case CHOOSE_FULL_UNROLLING:
        unrolling_choose_full(arena, function, arch_number);
        break;
    case CHOOSE_PARTIAL_UNROLLING:
        unrolling_choose_partial(arena, function, arch_number);
        break;
    case RESTORE_OFFSETS:
        offsets_restore(arena, function);
        break;
    case SHARE_BASES:
        bases_share(arena, function);
        break;
    case SPLIT_COPIES:
        copies_split_inlined(arena, function);
        break;
    case HIDE_FROM_COMBINER:
        divisors_hide(arena, function);
        opaque_spread_uses(arena, function);
        break;
    case GATHER_USES:
        opaque_gather_uses(arena, function);
        break;
    case UNWRAP_OPAQUE:
        opaque_unwrap_all(arena, function);
        break;
    }
}

static void take_step(const PassRunner *runner, const Values *functions, PassKind step)
{
    Arena *scratch = arena_new();
    for (size_t i = 0; i < functions->count; i++)
        take_step_in(scratch, functions->items[i], step, runner->arch_number);
    arena_free(scratch);
}

static void run_module_stages(PassRunner *runner, const PipelineStage *stages, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Values functions = walk_definitions(runner->arena, runner->module);
        take_step(runner, &functions, stages[i].step);
        runner_run_on_module(runner, stages[i].passes);
    }
}

static bool is_huge(const Values *part)
{
    for (size_t i = 0; i < part->count; i++)
        if (walk_count_instructions(part->items[i], HUGE_FUNCTION + 1) > HUGE_FUNCTION)
            return true;
    return false;
}

/* Runs one of the two passes whose time grows with the square of a function's size. */
static void run_shielded(PassRunner *runner, const Values *part, const char *pass)
{
    Arena *scratch = arena_new();
    BlockPieces pieces = {0};
    for (size_t i = 0; i < part->count; i++)
        if (text_equal(pass, COMBINE))
            opaque_spread_uses(scratch, part->items[i]);
        else
            pieces_cut(scratch, part->items[i], &pieces);
    runner_run_on_part(runner, part, pass);
    pieces_join(scratch, &pieces);
    for (size_t i = 0; i < part->count; i++)
        opaque_gather_uses(scratch, part->items[i]);
    arena_free(scratch);
}

static void run_passes(PassRunner *runner, const Values *part, const char *passes)
{
    const char *slow = strstr(passes, COMBINE) ? COMBINE : SEPARATE_OFFSETS;
    const char *at = strstr(passes, slow);
    if (!at || !is_huge(part)) {
        runner_run_on_part(runner, part, passes);
        return;
    }
    if (at > passes)
        runner_run_on_part(runner, part,
                           arena_strndup(runner->arena, passes, (size_t)(at - passes) - 1));
    run_shielded(runner, part, slow);
    if (at[strlen(slow)] == ',')
        run_passes(runner, part, at + strlen(slow) + 1);
}

/* Once the inner loops are unrolled, their arrays can go into registers, and the outer loops then
 * copy no loads and stores of them. SROA's time would grow with the square of that number. */
static void unroll_inner_loops_first(PassRunner *runner, const Values *part)
{
    Arena *scratch = arena_new();
    bool any = false;
    for (size_t i = 0; i < part->count; i++)
        any |= unrolling_postpone_large_nests(scratch, part->items[i]);
    if (any) {
        runner_run_on_part(runner, part, UNROLL_FULLY);
        take_step(runner, part, MARK_OVERRUNS);
        runner_run_on_part(runner, part, "sroa");
        for (size_t i = 0; i < part->count; i++)
            unrolling_resume(scratch, part->items[i]);
    }
    arena_free(scratch);
}

/* LLVM infers no alignment through the casts that mark an array as local. */
static void align_local_arrays(PassRunner *runner, const Values *part)
{
    bool any = false;
    for (size_t i = 0; i < part->count; i++)
        any |= spaces_align_local_arrays(part->items[i]);
    if (any)
        runner_run_on_part(runner, part, "infer-alignment");
}

static void optimise_part(PassRunner *runner, const Values *part)
{
    for (size_t i = 0; i < COUNT_OF(within_functions); i++) {
        if (within_functions[i].step == MARK_GLOBAL)
            align_local_arrays(runner, part);
        take_step(runner, part, within_functions[i].step);
        if (within_functions[i].step == CHOOSE_FULL_UNROLLING)
            unroll_inner_loops_first(runner, part);
        if (within_functions[i].passes)
            run_passes(runner, part, within_functions[i].passes);
    }
}

static void merge_accesses(PassRunner *runner, const Values *part)
{
    Arena *scratch = arena_new();
    Alignments narrow = {0};
    for (size_t i = 0; i < part->count; i++)
        shared_save_narrow_accesses(scratch, part->items[i], &narrow);
    runner_run_on_part(runner, part, "infer-alignment");
    shared_restore_alignments(runner->module, &narrow);
    for (size_t i = 0; i < part->count; i++) {
        fences_insert(scratch, part->items[i]);
        unmergeable_hide(part->items[i]);
    }
    runner_run_on_part(runner, part, "load-store-vectorizer,dce");
    for (size_t i = 0; i < part->count; i++)
        unmergeable_reveal(scratch, part->items[i]);
    fences_remove(scratch, runner->module);
    if (runner->arch_number >= 100) {
        for (size_t i = 0; i < part->count; i++)
            wide_join_accesses(scratch, part->items[i]);
        runner_run_on_part(runner, part, "dce");
    }
    arena_free(scratch);
}

static void optimise(PassRunner *runner)
{
    Alignments declared = shared_save_alignments(runner->arena, runner->module);
    run_module_stages(runner, across_functions, COUNT_OF(across_functions));
    runner_for_each_part(runner, optimise_part);
    runner_run_on_module(runner, "globaldce");
    shared_raise_alignments(runner->module, &declared);
    runner_for_each_part(runner, merge_accesses);
    shared_restore_alignments(runner->module, &declared);
}

/* Sizes, which decide the inlining, are counted without clang's stack slots. */
static void decide_for_module(PassRunner *runner)
{
    runner_run_on_module(runner, "globaldce");
    Values functions = walk_definitions(runner->arena, runner->module);
    take_step(runner, &functions, MARK_OVERRUNS);
    copies_split(runner->arena, runner->module);
    runner_run_on_module(runner, "function(lower-expect," TIDY ")");
    if (!runner->failed)
        runner->failed = !inlining_decide(runner->arena, runner->module, runner->error);
    shared_note_dynamic(runner->arena, runner->module);
}

bool passes_prepare(LLVMModuleRef module, const Job *job, Error *error)
{
    PassRunner runner;
    if (!runner_open(module, job->arch, &runner, error))
        return false;
    inlining_internalize(runner.arena, module);
    if (!job->flags.device_debug)
        decide_for_module(&runner);
    return runner_close(&runner);
}

bool passes_run(LLVMModuleRef module, const Job *job, Error *error)
{
    PassRunner runner;
    if (!runner_open(module, job->arch, &runner, error))
        return false;
    if (job->flags.device_debug)
        run_module_stages(&runner, debugged, COUNT_OF(debugged));
    else
        optimise(&runner);
    return runner_close(&runner);
}
