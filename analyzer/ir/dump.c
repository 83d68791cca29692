/* The IR as text, for tests and debugging. Leaves are written where they are used. */
#include <inttypes.h>
#include <string.h>

#include "ir/ir.h"

static const char *const type_names[] = {"void", "i1",   "i8",    "i16",    "i32", "i64", "ptr",
                                         "f16",  "bf16", "f16x2", "bf16x2", "f32", "f64"};
static const char *const space_names[] = {"generic",  "global", "shared",
                                          "constant", "local",  "param"};
static const char *const special_names[] = {
    "tid.x",       "tid.y",    "tid.z",  "ctaid.x", "ctaid.y",
    "ctaid.z",     "ntid.x",   "ntid.y", "ntid.z",  "nctaid.x",
    "nctaid.y",    "nctaid.z", "laneid", "warpid",  "dynamic_smem_size",
    "lanemask_lt", "special"};
static const char *const compare_names[] = {"eq",  "ne",  "slt", "sle", "sgt", "sge",
                                            "ult", "ule", "ugt", "uge", "ord", "uno"};
static const char *const shuffle_names[] = {"idx", "up", "down", "xor"};
static const char *const vote_names[] = {"all", "any", "uni", "ballot", "activemask"};
static const char *const barrier_names[] = {"block", "partial", "warp", "cluster"};
static const char *const flag_names[] = {"nsw",      "nuw",       "contract", "approx", "volatile",
                                         "readonly", "bypass_l1", "guarded",  "memory", "ptx"};

static void dump_constant(FILE *out, const IrInst *inst)
{
    if (inst->type == TYPE_F32) {
        uint32_t bits = (uint32_t)inst->imm;
        float value;
        memcpy(&value, &bits, sizeof value);
        fprintf(out, "%gf", (double)value);
    } else if (inst->type == TYPE_F64) {
        double value;
        memcpy(&value, &inst->imm, sizeof value);
        fprintf(out, "%gd", value);
    } else {
        fprintf(out, "%" PRId64, inst->imm);
    }
}

static void dump_value(FILE *out, const IrModule *module, const IrFunction *function, IrId id)
{
    const IrInst *inst = &function->insts.items[id];
    if (inst->op == IR_CONST)
        dump_constant(out, inst);
    else if (inst->op == IR_UNDEF)
        fputs("undef", out);
    else if (inst->op == IR_PARAM)
        fprintf(out, "$%s", function->params.items[inst->index].name);
    else if (inst->op == IR_ADDRESS)
        fprintf(out, "@%s", module->variables.items[inst->index].name);
    else if (inst->op == IR_SPECIAL)
        fputs(special_names[inst->kind], out);
    else
        fprintf(out, "%%%u", id);
}

static const char *kind_name(const IrInst *inst)
{
    switch (inst->op) {
    case IR_ICMP:
    case IR_FCMP:
        return compare_names[inst->kind];
    case IR_SHUFFLE:
        return shuffle_names[inst->kind];
    case IR_VOTE:
        return vote_names[inst->kind];
    case IR_BARRIER:
        return barrier_names[inst->kind];
    default:
        return ir_is_access(inst) ? space_names[inst->space] : NULL;
    }
}

static void dump_attributes(FILE *out, const IrInst *inst)
{
    if (inst->op == IR_RESULT || inst->op == IR_UNPACK)
        fprintf(out, " #%u", inst->index);
    if (inst->imm != 0)
        fprintf(out, inst->op == IR_PTR_ADD ? " *%" PRId64 : " %+" PRId64, inst->imm);
    if (inst->bytes > 0)
        fprintf(out, " bytes=%u", inst->bytes);
    const IrTile *tile = inst->tile;
    if (tile && inst->op == IR_MMA)
        fprintf(out, " m%un%uk%u bits=%u", tile->m, tile->n, tile->k, tile->element_bits);
    else if (tile)
        fprintf(out, " rows=%ux%u", tile->rows, tile->row_bytes);
    for (size_t i = 0; i < COUNT_OF(flag_names); i++)
        if (inst->flags >> i & 1)
            fprintf(out, " %s", flag_names[i]);
    if (inst->variable)
        fprintf(out, " \"%s\"", inst->variable);
    Loc at = ir_user_loc(inst);
    if (at.file)
        fprintf(out, " ; %u:%u", at.line, at.column);
}

static void dump_inst(FILE *out, const IrModule *module, const IrFunction *function, IrId id)
{
    const IrInst *inst = &function->insts.items[id];
    fputs("  ", out);
    if (inst->result_count > 0)
        fprintf(out, "%%%u = %s ", id, type_names[inst->type]);
    if (inst->result_count > 1)
        fprintf(out, "x%u ", inst->result_count);
    fputs(ir_op_name(inst->op), out);
    if (kind_name(inst))
        fprintf(out, ".%s", kind_name(inst));
    if (inst->name)
        fprintf(out, " %s", inst->name);
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        fputs(i == 0 ? " " : ", ", out);
        dump_value(out, module, function, inst->operands[i]);
    }
    const IrBlock *block = &function->blocks.items[inst->block];
    for (size_t i = 0; id + 1 == block->end && i < block->successors.count; i++)
        fprintf(out, " ->b%u", block->successors.items[i]);
    dump_attributes(out, inst);
    fputc('\n', out);
}

static void dump_heading(FILE *out, const IrModule *module, const IrFunction *function)
{
    fprintf(out, "%s %s(", function->is_kernel ? "kernel" : "function", function->symbol);
    for (size_t i = 0; i < function->params.count; i++) {
        const IrParam *param = &function->params.items[i];
        fprintf(out, "%s%s %s", i > 0 ? ", " : "",
                param->in_memory ? "struct" : type_names[param->type], param->name);
    }
    fputc(')', out);
    if (function->max_threads)
        fprintf(out, " bounds=%u,%u", function->max_threads, function->min_blocks);
    if (function->max_registers)
        fprintf(out, " maxnreg=%u", function->max_registers);
    fputc('\n', out);
    for (IrId id = 0; id < function->blocks.items[0].first; id++) {
        if (function->insts.items[id].op != IR_ADDRESS)
            continue;
        const IrVariable *variable = &module->variables.items[function->insts.items[id].index];
        fprintf(out, "  @%s: %s%s bytes=%" PRIu64 " align=%u\n", variable->name,
                variable->dynamic ? "dynamic " : "", space_names[variable->space], variable->bytes,
                variable->alignment);
    }
}

void ir_dump(FILE *out, const IrModule *module, const IrFunction *function)
{
    dump_heading(out, module, function);
    for (IrId b = 0; b < function->blocks.count; b++) {
        const IrBlock *block = &function->blocks.items[b];
        fprintf(out, "b%u:", b);
        for (size_t i = 0; i < block->predecessors.count; i++)
            fprintf(out, " <-b%u", block->predecessors.items[i]);
        fputc('\n', out);
        for (IrId id = block->first; id < block->end; id++)
            dump_inst(out, module, function, id);
    }
}
