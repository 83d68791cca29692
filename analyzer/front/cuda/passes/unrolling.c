/* Which loops would nvcc and ptxas unroll?
 *
 * LLVM's own cost model differs between its versions and from nvcc's, and cannot see the size of
 * the library calls that nvcc has inlined by then. So we size each loop ourselves and tell LLVM
 * the answer. The budgets were read off nvcc 13.0's output for loops of growing bodies and trip
 * counts. Before sm_100 nvcc unrolls a run-time count by 4 at most, and ptxas unrolls the smallest
 * of those loops by 4 again; from sm_100 nvcc does both steps itself. */
#include "front/cuda/passes/unrolling.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

#include "base/text.h"
#include "front/cuda/passes/library.h"
#include "front/cuda/passes/loops.h"
#include "front/cuda/passes/opaque.h"

enum {
    FULL_BUDGET = 450,
    FULL_BUDGET_FROM_SM_100 = 640,
    /* Unrolling a loop over a local array may let the array live in registers. */
    LOCAL_ARRAY_BUDGET = 2350,
    PARTIAL_BUDGET = 200,
    MOST_COPIES = 16,
    MOST_RUN_TIME_COPIES = 4,
    PTXAS_COPIES = 4,
    LARGEST_BODY_FOR_PTXAS = 24,
    /* The counter's update, its test and the branch, which copies of the body do not repeat. */
    LOOP_OVERHEAD = 3,
    /* In one function. For each, LLVM goes through the conditions of all the loops before it. */
    MOST_PARTIALLY_UNROLLED = 64,
    /* Of an unrolled nest, from which it pays to unroll it in two steps. */
    LARGE_NEST = 500,
};

#define HINT_PREFIX "llvm.loop.unroll."
/* Accompanies a hint of ours, to tell it from the programmer's. */
#define OWN_HINT "warplint.chosen"

/* Noted early: LLVM goes on to prove from thread indices what nvcc before sm_100 cannot. */
#define MAY_WRAP "warplint.may_wrap"
/* Likewise noted early: nvcc does not unroll it. */
#define ROLLED "warplint.rolled"

/* Its full unrolling has been put off. */
#define POSTPONED "warplint.postponed"

typedef enum { PRAGMA_NONE, PRAGMA_UNROLL, PRAGMA_COUNT } Pragma;

typedef struct {
    uint64_t size;
    bool indexes_local_array;
    bool has_inner_loop;
    bool has_slow_path; /* a division or root that ptxas expands with a call */
    bool convergent;
} LoopBody;

static unsigned loop_kind(const Loop *loop)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(LLVMBasicBlockAsValue(loop->latch)));
    return LLVMGetMDKindIDInContext(context, "llvm.loop", (unsigned)strlen("llvm.loop"));
}

/* The loop's metadata, without the leading reference to itself. */
static Values properties_of(Arena *arena, const Loop *loop)
{
    LLVMValueRef node = LLVMGetMetadata(LLVMGetBasicBlockTerminator(loop->latch), loop_kind(loop));
    unsigned count = node ? LLVMGetMDNodeNumOperands(node) : 0;
    if (count == 0)
        return (Values){0};
    LLVMValueRef *operands = ARENA_ARRAY(arena, LLVMValueRef, count);
    LLVMGetMDNodeOperands(node, operands);
    return (Values){operands + 1, count - 1, count - 1};
}

static const char *property_name(Arena *arena, LLVMValueRef property)
{
    unsigned count = property && LLVMIsAMDNode(property) ? LLVMGetMDNodeNumOperands(property) : 0;
    if (count == 0)
        return "";
    LLVMValueRef *operands = ARENA_ARRAY(arena, LLVMValueRef, count);
    LLVMGetMDNodeOperands(property, operands);
    unsigned length = 0;
    const char *name = operands[0] ? LLVMGetMDString(operands[0], &length) : NULL;
    return name ? arena_strndup(arena, name, length) : "";
}

static Pragma pragma_of(Arena *arena, const Loop *loop)
{
    Pragma pragma = PRAGMA_NONE;
    Values properties = properties_of(arena, loop);
    for (size_t i = 0; i < properties.count; i++) {
        const char *name = property_name(arena, properties.items[i]);
        const char *hint = text_after(name, HINT_PREFIX);
        if (text_equal(name, OWN_HINT))
            return PRAGMA_NONE;
        if (hint)
            pragma = text_equal(hint, "enable") || text_equal(hint, "full") ? PRAGMA_UNROLL
                                                                            : PRAGMA_COUNT;
    }
    return pragma;
}

static LLVMMetadataRef make_property(LLVMContextRef context, const char *name, uint64_t number)
{
    LLVMMetadataRef parts[] = {
        LLVMMDStringInContext2(context, name, strlen(name)),
        LLVMValueAsMetadata(LLVMConstInt(LLVMInt32TypeInContext(context), number, false))};
    return LLVMMDNodeInContext2(context, parts, number ? 2 : 1);
}

static bool has_property(Arena *arena, const Loop *loop, const char *name)
{
    Values properties = properties_of(arena, loop);
    for (size_t i = 0; i < properties.count; i++)
        if (text_equal(property_name(arena, properties.items[i]), name))
            return true;
    return false;
}

/* An unrolling hint replaces the earlier ones. `number` is its argument, if not 0. */
static void add_property(Arena *arena, const Loop *loop, const char *name, uint64_t number)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(loop->latch);
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(branch));
    bool is_hint = text_starts_with(name, HINT_PREFIX);
    VEC(LLVMMetadataRef) parts = {0};
    VEC_PUSH(arena, &parts, LLVMTemporaryMDNode(context, NULL, 0));
    Values properties = properties_of(arena, loop);
    for (size_t i = 0; i < properties.count; i++) {
        const char *old = property_name(arena, properties.items[i]);
        bool replaced =
            is_hint && (text_starts_with(old, HINT_PREFIX) || text_equal(old, OWN_HINT));
        if (properties.items[i] && !replaced)
            VEC_PUSH(arena, &parts, LLVMValueAsMetadata(properties.items[i]));
    }
    if (is_hint)
        VEC_PUSH(arena, &parts, make_property(context, OWN_HINT, 0));
    VEC_PUSH(arena, &parts, make_property(context, name, number));
    LLVMMetadataRef node = LLVMMDNodeInContext2(context, parts.items, parts.count);
    LLVMMetadataReplaceAllUsesWith(parts.items[0], node);
    LLVMSetMetadata(branch, loop_kind(loop), LLVMMetadataAsValue(context, node));
}

static uint64_t call_size(LLVMValueRef call, LoopBody *body)
{
    LLVMValueRef callee = walk_callee(call);
    if (!callee)
        return 1;
    const char *name = walk_name(callee);
    if (text_starts_with(name, "llvm.lifetime") || text_starts_with(name, "llvm.assume") ||
        text_starts_with(name, "llvm.experimental.noalias"))
        return 0;
    body->has_slow_path |= text_starts_with(name, "llvm.sqrt") || !LLVMIsDeclaration(callee);
    body->convergent |= walk_has_attribute(callee, "convergent");
    return library_inlined_size(callee);
}

/* LLVM reads a local table of constants from its initialiser, a global that clang names so. */
static bool is_local_array(LLVMValueRef base)
{
    return LLVMIsAAllocaInst(base) || text_starts_with(walk_name(base), "__const.");
}

static uint64_t instruction_size(const Loop *loop, LLVMValueRef inst, LoopBody *body)
{
    switch (LLVMGetInstructionOpcode(inst)) {
    case LLVMPHI:
    case LLVMBitCast:
    case LLVMAddrSpaceCast:
    case LLVMTrunc:
    case LLVMFreeze:
    case LLVMExtractValue:
    case LLVMInsertValue:
        return 0;
    case LLVMGetElementPtr:
        for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(inst); i++) {
            if (LLVMIsAConstant(LLVMGetOperand(inst, i)))
                continue;
            body->indexes_local_array |= loop_defines(loop, LLVMGetOperand(inst, i)) &&
                                         is_local_array(walk_pointer_base(inst));
            return 1;
        }
        return 0;
    case LLVMFDiv:
    case LLVMSDiv:
    case LLVMUDiv:
    case LLVMSRem:
    case LLVMURem:
        body->has_slow_path |= !LLVMIsAConstantInt(LLVMGetOperand(inst, 1));
        return 4;
    case LLVMCall:
        return call_size(inst, body);
    default:
        return 1;
    }
}

/* `copies` holds, by block, how many times the unrolling of inner loops repeats it. */
static LoopBody measure_body(const Loops *loops, size_t index, const IntMap *copies)
{
    const Loop *loop = &loops->items[index];
    LoopBody body = {0};
    for (size_t i = 0; i < loop->blocks.count; i++) {
        uint64_t size = 0;
        for (LLVMValueRef inst = LLVMGetFirstInstruction(loop->blocks.items[i]); inst;
             inst = LLVMGetNextInstruction(inst))
            size += instruction_size(loop, inst, &body);
        const uint64_t *repeats = intmap_find(copies, (uintptr_t)loop->blocks.items[i]);
        if (repeats && size > LOOP_OVERHEAD)
            size -= LOOP_OVERHEAD;
        body.size += size * (repeats ? *repeats : 1);
    }
    body.size = body.size > LOOP_OVERHEAD ? body.size - LOOP_OVERHEAD + 1 : 1;
    for (size_t i = 0; i < index && !body.has_inner_loop; i++)
        body.has_inner_loop = loop_has_block(loop, loops->items[i].header);
    return body;
}

static void repeat_blocks(Arena *arena, const Loop *loop, uint64_t trips, IntMap *copies)
{
    for (size_t i = 0; i < loop->blocks.count; i++) {
        uint64_t *repeats = intmap_slot(arena, copies, (uintptr_t)loop->blocks.items[i]);
        *repeats = (*repeats ? *repeats : 1) * trips;
        if (*repeats > UINT32_MAX)
            *repeats = UINT32_MAX;
    }
}

/* Without a pragma, a short loop with a break is unrolled only for the sake of a local array. */
static void note_if_rolled(Arena *arena, const Loops *loops, size_t index, Trips trips,
                           uint32_t arch_number)
{
    const Loop *loop = &loops->items[index];
    bool is_short = trips.most > 1 && trips.most <= MOST_COPIES &&
                    !measure_body(loops, index, &(IntMap){0}).indexes_local_array;
    if (is_short)
        add_property(arena, loop, HINT_PREFIX "disable", 0);
    if ((is_short || (trips.widened && arch_number < 100)) && !has_property(arena, loop, ROLLED))
        add_property(arena, loop, ROLLED, 0);
}

void unrolling_choose_full(Arena *arena, LLVMValueRef function, uint32_t arch_number)
{
    uint64_t budget = arch_number >= 100 ? FULL_BUDGET_FROM_SM_100 : FULL_BUDGET;
    Loops loops = loops_find(arena, function);
    IntMap copies = {0};
    for (size_t i = 0; i < loops.count; i++) {
        const Loop *loop = &loops.items[i];
        Trips trips = loop_trips(loop);
        if (trips.may_wrap && !has_property(arena, loop, MAY_WRAP))
            add_property(arena, loop, MAY_WRAP, 0);
        Pragma pragma = pragma_of(arena, loop);
        /* nvcc still sees the constant count of a loop with a break. */
        if (pragma == PRAGMA_UNROLL && trips.most > 1 && trips.most <= MOST_COPIES)
            add_property(arena, loop, HINT_PREFIX "count", trips.most);
        if (pragma == PRAGMA_NONE)
            note_if_rolled(arena, &loops, i, trips, arch_number);
        if (trips.kind != TRIPS_CONSTANT)
            continue;
        bool all = pragma == PRAGMA_UNROLL;
        if (pragma == PRAGMA_NONE) {
            LoopBody body = measure_body(&loops, i, &copies);
            all = trips.count == 1 || body.size * trips.count <=
                                          (body.indexes_local_array ? LOCAL_ARRAY_BUDGET : budget);
            add_property(arena, loop, all ? HINT_PREFIX "full" : HINT_PREFIX "disable", 0);
        }
        if (all)
            repeat_blocks(arena, loop, trips.count, &copies);
    }
}

/* Such an array stays in memory for as long as the loop is there. */
static bool counter_indexes_local_array(Arena *arena, const Loop *loop)
{
    Values reached = {0};
    IntMap seen = {0};
    for (LLVMValueRef phi = LLVMGetFirstInstruction(loop->header); LLVMIsAPHINode(phi);
         phi = LLVMGetNextInstruction(phi))
        VEC_PUSH(arena, &reached, phi);
    for (size_t i = 0; i < reached.count; i++) {
        LLVMValueRef value = reached.items[i];
        if (LLVMIsAGetElementPtrInst(value) && is_local_array(walk_pointer_base(value)))
            return true;
        for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
            LLVMValueRef user = LLVMGetUser(use);
            if (loop_defines(loop, user) && !LLVMIsALoadInst(user) &&
                (*intmap_slot(arena, &seen, (uintptr_t)user))++ == 0)
                VEC_PUSH(arena, &reached, user);
        }
    }
    return false;
}

bool unrolling_postpone_large_nests(Arena *arena, LLVMValueRef function)
{
    Loops loops = loops_find(arena, function);
    IntMap copies = {0};
    bool any = false;
    for (size_t i = 0; i < loops.count; i++) {
        const Loop *loop = &loops.items[i];
        Trips trips = loop_trips(loop);
        bool asked = pragma_of(arena, loop) == PRAGMA_UNROLL;
        if (trips.kind != TRIPS_CONSTANT ||
            !(asked || has_property(arena, loop, HINT_PREFIX "full")))
            continue;
        LoopBody body = measure_body(&loops, i, &copies);
        repeat_blocks(arena, loop, trips.count, &copies);
        if (asked && body.has_inner_loop && body.indexes_local_array &&
            body.size * trips.count > LARGE_NEST && !counter_indexes_local_array(arena, loop)) {
            add_property(arena, loop, HINT_PREFIX "disable", 0);
            add_property(arena, loop, POSTPONED, 0);
            any = true;
        }
    }
    return any;
}

void unrolling_resume(Arena *arena, LLVMValueRef function)
{
    Loops loops = loops_find(arena, function);
    for (size_t i = 0; i < loops.count; i++)
        if (has_property(arena, &loops.items[i], POSTPONED))
            add_property(arena, &loops.items[i], HINT_PREFIX "full", 0);
}

static uint64_t partial_copies(Arena *arena, const Loop *loop, const LoopBody *body, Pragma pragma,
                               uint32_t arch_number)
{
    Trips trips = loop_trips(loop);
    if (body->has_inner_loop || trips.kind == TRIPS_UNKNOWN || !loop_exits_only_at_latch(loop) ||
        has_property(arena, loop, ROLLED))
        return 1;
    uint64_t copies = MOST_COPIES;
    while (copies > 1 && copies * body->size > PARTIAL_BUDGET)
        copies /= 2;
    if (trips.kind == TRIPS_CONSTANT && trips.count % copies == 0)
        return copies;
    bool may_wrap = trips.may_wrap || has_property(arena, loop, MAY_WRAP);
    uint64_t at_run_time = copies < MOST_RUN_TIME_COPIES ? copies : MOST_RUN_TIME_COPIES;
    if (body->convergent)
        return 1;
    if (trips.kind == TRIPS_VARIABLE_STEP)
        return may_wrap ? 1 : at_run_time;
    if (arch_number >= 100)
        return copies;
    bool ptxas_unrolls = pragma == PRAGMA_NONE && loop->blocks.count == 1 && !body->has_slow_path &&
                         body->size <= LARGEST_BODY_FOR_PTXAS;
    return (may_wrap ? 1 : at_run_time) * (ptxas_unrolls ? PTXAS_COPIES : 1);
}

/* LLVM would see that `for (i = threadIdx.x; i < 32; i += 8)` runs four times at most. Before
 * sm_100 nvcc does not, and the copies that never run still take registers. */
static void hide_bound(Arena *arena, LLVMValueRef function, const Loop *loop)
{
    LLVMValueRef test = LLVMGetCondition(LLVMGetBasicBlockTerminator(loop->latch));
    LLVMValueRef bound = LLVMIsAConstantInt(LLVMGetOperand(test, 1));
    LLVMValueRef entry = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function));
    if (bound)
        LLVMSetOperand(test, 1, opaque_wrap(arena, bound, entry));
}

void unrolling_choose_partial(Arena *arena, LLVMValueRef function, uint32_t arch_number)
{
    Loops loops = loops_find(arena, function);
    unsigned unrolled = 0;
    for (size_t i = 0; i < loops.count; i++) {
        const Loop *loop = &loops.items[i];
        Pragma pragma = pragma_of(arena, loop);
        if (pragma == PRAGMA_COUNT)
            continue;
        LoopBody body = measure_body(&loops, i, &(IntMap){0});
        uint64_t copies = partial_copies(arena, loop, &body, pragma, arch_number);
        if (copies > 1 && ++unrolled > MOST_PARTIALLY_UNROLLED)
            copies = 1;
        if (copies > 1 && arch_number < 100 && loop_trips(loop).kind == TRIPS_FIXED_STEP)
            hide_bound(arena, function, loop);
        if (copies > 1)
            add_property(arena, loop, HINT_PREFIX "count", copies);
        else
            add_property(arena, loop, HINT_PREFIX "disable", 0);
    }
}
