/* Recognises how threads use shared atomics and volatile flags beyond counting. */
#include "analysis/hazards/check.h"
#include "base/text.h"

enum { DEEPEST_USE = 6, FARTHEST_ATOMIC = 64 };

/* Whether a value is computed from another within a few pure instructions. */
static bool derives_from(const IrInst *insts, IrId value, const IrInst *source, unsigned depth)
{
    const IrInst *inst = &insts[value];
    if (inst == source)
        return true;
    for (uint32_t i = 0; depth > 0 && inst->op <= IR_RESULT && i < inst->operand_count; i++)
        if (derives_from(insts, inst->operands[i], source,
                         inst->op == IR_PHI ? depth / 2 : depth - 1))
            return true;
    return false;
}

static bool decides(const Program *program, const BasicBlock *bb, const IrInst *source)
{
    return bb->end->op == IR_BRANCH &&
           derives_from(program->function->insts.items, bb->end->operands[0], source, DEEPEST_USE);
}

/* A loop that retries until its own update goes through waits for nobody. */
static bool is_update(const IrInst *insts, const IrInst *atomic)
{
    return text_equal(atomic->name, "cas") && atomic->operand_count > 1 &&
           insts[atomic->operands[1]].op != IR_CONST;
}

static bool may_poll(const IrInst *insts, const IrInst *inst)
{
    if (inst->space != SPACE_SHARED || inst->result_count == 0)
        return false;
    if (inst->op != IR_ATOMIC)
        return inst->op == IR_LOAD && inst->flags & IR_FLAG_VOLATILE;
    const IrInst *value = &insts[inst->operands[inst->operand_count - 1]];
    bool counts =
        text_is_one_of(inst->name, "add sub inc dec") && (value->op != IR_CONST || value->imm != 0);
    return !counts && !is_update(insts, inst);
}

static bool is_spin(const Program *program, const IrInst *poll)
{
    const IrInst *insts = program->function->insts.items;
    IrId loop = program->flow->loop[poll->block];
    const IrInst *address = &insts[poll->operands[0]];
    if (loop == IR_NONE || program->nests[loop].effects & LOOP_SYNCS_BLOCK ||
        (!ir_is_leaf(address) && flow_loop_contains(program->flow, loop, address->block)))
        return false;
    const IrIds *blocks = &program->flow->loops.items[loop].blocks;
    for (size_t i = 0; i < blocks->count; i++) {
        const BasicBlock *bb = &program->basic_blocks[blocks->items[i]];
        if (decides(program, bb, poll) &&
            (poll->op == IR_ATOMIC || bb->edges[0].loops_left != bb->edges[1].loops_left))
            return true;
    }
    return false;
}

/* The last thread to count itself in, after a fence, goes on with what the others wrote. The last
 * to leave a cuda::pipeline only takes its mbarriers down. */
static bool is_ticket(const Program *program, const IrInst *atomic, bool fenced)
{
    if (atomic->op != IR_ATOMIC || atomic->space != SPACE_SHARED ||
        !(fenced || atomic->flags & IR_FLAG_VOLATILE))
        return false;
    const IrInst *insts = program->function->insts.items;
    bool is_tested = false;
    for (const IrInst *user = atomic + 1; user < insts + program->function->insts.count; user++) {
        if (user->op == IR_MBARRIER && user->kind == MBARRIER_INVALIDATE)
            return false;
        if (is_tested && user->op == IR_LOAD && user->space == SPACE_SHARED)
            return true;
        for (uint32_t i = 0; i < user->operand_count; i++)
            is_tested |= &insts[user->operands[i]] == atomic &&
                         (user->op == IR_ICMP || user->op == IR_PHI || user->op == IR_SHUFFLE);
    }
    return false;
}

const IrInst *spins_find(const Program *program)
{
    const IrInst *insts = program->function->insts.items;
    bool fenced = false;
    for (const IrInst *inst = insts; inst < insts + program->function->insts.count; inst++) {
        if ((may_poll(insts, inst) && is_spin(program, inst)) || is_ticket(program, inst, fenced))
            return inst;
        if (inst->op == IR_FENCE || (inst->op == IR_BARRIER && inst->kind == BARRIER_BLOCK))
            fenced = inst->op == IR_FENCE;
    }
    return NULL;
}

bool spins_is_plain_update(const Program *program, const IrInst *load, const IrInst *store)
{
    if (load->op != IR_LOAD || store->op != IR_STORE)
        return false;
    const IrInst *insts = program->function->insts.items;
    IrOp op = insts[store->operands[1]].op;
    return (op == IR_ADD || op == IR_FADD) && derives_from(insts, store->operands[1], load, 1);
}

static bool is_only_compared(const IrFunction *function, const IrInst *load)
{
    const IrInst *insts = function->insts.items;
    for (const IrInst *user = insts; user < insts + function->insts.count; user++)
        for (uint32_t i = 0; i < user->operand_count; i++)
            if (&insts[user->operands[i]] == load && user->op != IR_ICMP)
                return false;
    return true;
}

/* A lock is tested and set at one address, and a flag is another thread's. */
bool spins_is_progress_flag(const Program *program, const IrInst *load, const IrInst *store)
{
    if (load->op != IR_LOAD || store->op != IR_STORE || load > store ||
        load->operands[0] == store->operands[0])
        return false;
    IrId loop = program->flow->loop[load->block];
    if (loop == IR_NONE || loop != program->flow->loop[store->block] ||
        !decides(program, &program->basic_blocks[load->block], load))
        return false;
    bool fenced = false;
    for (const IrInst *inst = load; inst < store; inst++)
        if (inst->op == IR_FENCE || inst->op == IR_BARRIER)
            fenced = inst->op == IR_FENCE;
    return fenced && is_only_compared(program->function, load);
}

bool spins_is_atomic_read(const Program *program, const IrInst *load)
{
    const IrInst *insts = program->function->insts.items;
    const IrInst *end = insts + program->function->insts.count;
    for (const IrInst *inst = load + 1; inst < end && inst - load < FARTHEST_ATOMIC; inst++) {
        if (inst->op != IR_ATOMIC || inst->operands[0] != load->operands[0] ||
            inst->imm != load->imm)
            continue;
        return (is_update(insts, inst) &&
                derives_from(insts, inst->operands[1], load, DEEPEST_USE)) ||
               (inst->block != load->block &&
                decides(program, &program->basic_blocks[load->block], load));
    }
    return false;
}
