/* Which loops does a function have, and how often do they run?
 *
 * A depth-first search finds the edges back to an open block, and a walk from each latch against
 * the edges gathers the body. A constant trip count comes from running the counter, which also
 * serves counters that are halved or doubled. */
#include "front/cuda/passes/loops.h"

#include "base/text.h"

#include <stdlib.h>

enum { MOST_SIMULATED_TRIPS = 4096, OPEN = 1, CLOSED = 2 };

bool loop_has_block(const Loop *loop, LLVMBasicBlockRef block)
{
    return intmap_find(&loop->members, (uintptr_t)block) != NULL;
}

bool loop_defines(const Loop *loop, LLVMValueRef value)
{
    return LLVMIsAInstruction(value) && loop_has_block(loop, LLVMGetInstructionParent(value));
}

static void add_block(Arena *arena, Loop *loop, LLVMBasicBlockRef block)
{
    if (loop_has_block(loop, block))
        return;
    intmap_slot(arena, &loop->members, (uintptr_t)block);
    VEC_PUSH(arena, &loop->blocks, block);
}

/* False if the cycle can be entered other than through its header. */
static bool gather_body(Arena *arena, Loop *loop)
{
    add_block(arena, loop, loop->header);
    add_block(arena, loop, loop->latch);
    for (size_t i = 1; i < loop->blocks.count; i++) {
        LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(loop->blocks.items[i]));
        if (!use)
            return false;
        for (; use; use = LLVMGetNextUse(use))
            if (LLVMIsAInstruction(LLVMGetUser(use)))
                add_block(arena, loop, LLVMGetInstructionParent(LLVMGetUser(use)));
    }
    return true;
}

static int compare_sizes(const void *a, const void *b)
{
    return COMPARE(((const Loop *)a)->blocks.count, ((const Loop *)b)->blocks.count);
}

Loops loops_find(Arena *arena, LLVMValueRef function)
{
    typedef struct {
        LLVMBasicBlockRef block;
        unsigned next_successor;
    } LoopVisit;
    VEC(LoopVisit) path = {0};
    IntMap states = {0};
    Loops loops = {0};
    VEC_PUSH(arena, &path, (LoopVisit){LLVMGetEntryBasicBlock(function), 0});
    while (path.count) {
        LoopVisit *visit = VEC_LAST(&path);
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(visit->block);
        if (visit->next_successor == LLVMGetNumSuccessors(terminator)) {
            *intmap_slot(arena, &states, (uintptr_t)visit->block) = CLOSED;
            path.count--;
            continue;
        }
        Loop loop = {LLVMGetSuccessor(terminator, visit->next_successor++), visit->block};
        uint64_t *state = intmap_slot(arena, &states, (uintptr_t)loop.header);
        if (*state == 0) {
            *state = OPEN;
            VEC_PUSH(arena, &path, (LoopVisit){loop.header, 0});
        } else if (*state == OPEN && gather_body(arena, &loop)) {
            VEC_PUSH(arena, &loops, loop);
        }
    }
    VEC_SORT(&loops, compare_sizes);
    return loops;
}

bool loop_exits_only_at_latch(const Loop *loop)
{
    for (size_t i = 0; i < loop->blocks.count; i++) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(loop->blocks.items[i]);
        for (unsigned k = 0; k < LLVMGetNumSuccessors(terminator); k++)
            if (loop->blocks.items[i] != loop->latch &&
                !loop_has_block(loop, LLVMGetSuccessor(terminator, k)))
                return false;
    }
    return true;
}

/* A phi of the header that one operation with a fixed operand updates on each trip. */
typedef struct {
    LLVMValueRef phi, start, update, step;
} Counter;

static bool counter_of_phi(const Loop *loop, LLVMValueRef phi, Counter *counter)
{
    if (!LLVMIsAPHINode(phi) || LLVMGetInstructionParent(phi) != loop->header ||
        LLVMCountIncoming(phi) != 2)
        return false;
    unsigned back = LLVMGetIncomingBlock(phi, 1) == loop->latch;
    LLVMValueRef update = LLVMGetIncomingValue(phi, back);
    if (!loop_defines(loop, update) || LLVMGetNumOperands(update) != 2 ||
        !(LLVMIsABinaryOperator(update) || LLVMIsAGetElementPtrInst(update)))
        return false;
    unsigned own = LLVMGetOperand(update, 1) == phi;
    *counter =
        (Counter){phi, LLVMGetIncomingValue(phi, !back), update, LLVMGetOperand(update, !own)};
    return LLVMGetOperand(update, own) == phi && !loop_defines(loop, counter->step) &&
           (own == 0 || LLVMGetInstructionOpcode(update) == LLVMAdd);
}

/* The counter whose old or new value is `tested`. */
static bool find_counter(const Loop *loop, LLVMValueRef tested, Counter *counter)
{
    if (LLVMIsASExtInst(tested) || LLVMIsAZExtInst(tested))
        tested = LLVMGetOperand(tested, 0);
    if (counter_of_phi(loop, tested, counter))
        return true;
    for (unsigned i = 0; i < 2 && LLVMIsAUser(tested) && LLVMGetNumOperands(tested) == 2; i++)
        if (counter_of_phi(loop, LLVMGetOperand(tested, i), counter) && counter->update == tested)
            return true;
    return false;
}

static bool is_small_constant(LLVMValueRef value)
{
    if (!LLVMIsAConstantInt(value) || LLVMGetIntTypeWidth(LLVMTypeOf(value)) > 64)
        return false;
    long long number = LLVMConstIntGetSExtValue(value);
    return number >= INT32_MIN && number <= INT32_MAX;
}

/* False if the operation is not one that counts, or the counter leaves 32 bits. */
static bool advance(LLVMOpcode opcode, int64_t step, int64_t *value)
{
    bool shifts = step >= 0 && step < 32;
    if (opcode == LLVMAdd)
        *value += step;
    else if (opcode == LLVMMul)
        *value *= step;
    else if (opcode == LLVMShl && shifts)
        *value *= INT64_C(1) << step;
    else if ((opcode == LLVMLShr || opcode == LLVMAShr) && shifts && *value >= 0)
        *value >>= step;
    else if ((opcode == LLVMSDiv || opcode == LLVMUDiv) && step > 0)
        *value /= step;
    else
        return false;
    return *value >= INT32_MIN && *value <= INT32_MAX;
}

static bool holds(LLVMIntPredicate predicate, int64_t a, int64_t b)
{
    bool is_unsigned = predicate >= LLVMIntUGT && predicate <= LLVMIntULE;
    int order = is_unsigned ? COMPARE((uint64_t)a, (uint64_t)b) : COMPARE(a, b);
    switch (predicate) {
    case LLVMIntEQ:
        return order == 0;
    case LLVMIntNE:
        return order != 0;
    case LLVMIntUGT:
    case LLVMIntSGT:
        return order > 0;
    case LLVMIntUGE:
    case LLVMIntSGE:
        return order >= 0;
    case LLVMIntULT:
    case LLVMIntSLT:
        return order < 0;
    default:
        return order <= 0;
    }
}

/* 0 if the loop does not end within the limit. */
static uint64_t run_counter(const Counter *counter, LLVMValueRef test, LLVMValueRef end,
                            bool repeats_if)
{
    int64_t value = LLVMConstIntGetSExtValue(counter->start);
    int64_t step = LLVMConstIntGetSExtValue(counter->step);
    int64_t bound = LLVMConstIntGetSExtValue(end);
    bool tests_old_value = LLVMGetOperand(test, 0) == counter->phi;
    for (uint64_t trips = 1; trips <= MOST_SIMULATED_TRIPS; trips++) {
        int64_t old = value;
        if (!advance(LLVMGetInstructionOpcode(counter->update), step, &value))
            return 0;
        if (holds(LLVMGetICmpPredicate(test), tests_old_value ? old : value, bound) != repeats_if)
            return trips;
    }
    return 0;
}

/* LLVM makes `i < 4` and `if (i >= n) break` into `i < min(n, 4)`. */
static LLVMValueRef without_minimum(LLVMValueRef bound)
{
    LLVMValueRef callee = walk_callee(bound);
    bool is_minimum = callee && (text_starts_with(walk_name(callee), "llvm.smin") ||
                                 text_starts_with(walk_name(callee), "llvm.umin"));
    return is_minimum ? LLVMGetOperand(bound, 1) : bound;
}

/* nvcc finds the count of `for (int i = 0; i < n; i++)` for a 64-bit n, but not with another start
 * or an unsigned i. Nor does it find that of a 64-bit counter whose step is blockDim.x itself. */
static bool is_widened(const Counter *counter, LLVMValueRef tested, bool may_wrap)
{
    if (LLVMIsASExtInst(tested) || LLVMIsAZExtInst(tested))
        return may_wrap || !LLVMIsAConstantInt(counter->start);
    LLVMValueRef source =
        LLVMIsAZExtInst(counter->step) ? walk_callee(LLVMGetOperand(counter->step, 0)) : NULL;
    return source && text_starts_with(walk_name(source), "llvm.nvvm.read.ptx.sreg.ntid");
}

Trips loop_trips(const Loop *loop)
{
    Trips unknown = {TRIPS_UNKNOWN, 0};
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(loop->latch);
    if (!LLVMIsABranchInst(branch) || !LLVMIsConditional(branch))
        return unknown;
    LLVMValueRef test = LLVMIsAICmpInst(LLVMGetCondition(branch));
    if (!test)
        return unknown;
    unsigned varying = loop_defines(loop, LLVMGetOperand(test, 1));
    LLVMValueRef bound = LLVMGetOperand(test, !varying);
    Counter counter;
    if (loop_defines(loop, bound) || !find_counter(loop, LLVMGetOperand(test, varying), &counter))
        return unknown;

    LLVMValueRef end = without_minimum(bound);
    uint64_t count = 0;
    if (varying == 0 && is_small_constant(counter.start) && is_small_constant(counter.step) &&
        is_small_constant(end))
        count = run_counter(&counter, test, end, LLVMGetSuccessor(branch, 0) == loop->header);
    if (count && end == bound)
        return (Trips){TRIPS_CONSTANT, count};
    LLVMOpcode opcode = LLVMGetInstructionOpcode(counter.update);
    bool may_wrap = opcode == LLVMAdd && !LLVMGetNSW(counter.update);
    bool widened = is_widened(&counter, LLVMGetOperand(test, varying), may_wrap);
    if ((opcode == LLVMAdd || opcode == LLVMGetElementPtr) && is_small_constant(counter.step))
        return (Trips){TRIPS_FIXED_STEP, 0,
                       may_wrap && llabs(LLVMConstIntGetSExtValue(counter.step)) != 1, count,
                       widened};
    return opcode == LLVMAdd ? (Trips){TRIPS_VARIABLE_STEP, 0, may_wrap, 0, widened} : unknown;
}
