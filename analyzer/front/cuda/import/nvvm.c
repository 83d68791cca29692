/* LLVM's NVVM intrinsics, by the name that follows "llvm.nvvm.". */
#include <string.h>

#include "base/text.h"
#include "front/cuda/import/importer.h"
#include "front/ptx/mnemonic.h"
#include "front/ptx/sync.h"

static IrIds arguments_from(const ImportedCall *call, size_t first, size_t most)
{
    size_t left = first < call->arguments.count ? call->arguments.count - first : 0;
    return left ? (IrIds){call->arguments.items + first, left < most ? left : most, 0} : NO_IDS;
}

static IrIds emit(Importer *importer, const ImportedCall *call, IrInst inst, IrIds operands)
{
    return builder_add_results(&importer->builder, inst, operands, call->results);
}

static IrIds lower_special(Importer *importer, const ImportedCall *call)
{
    const char *name = call->name + strlen("read.ptx.sreg.");
    return values_single(
        importer, mnemonic_special_register(&importer->builder, name, call->results.items[0]));
}

/* The ".sync" forms begin with the mask of lanes, which the IR has last. */
static IrIds mask_last(Importer *importer, const ImportedCall *call)
{
    bool has_mask = mnemonic_has(call->name, "sync");
    IrIds operands = {0};
    builder_append_ids(&importer->builder, &operands, arguments_from(call, has_mask, SIZE_MAX));
    builder_append_ids(&importer->builder, &operands, arguments_from(call, 0, has_mask));
    return operands;
}

static IrIds lower_shuffle(Importer *importer, const ImportedCall *call)
{
    int kind = MNEMONIC_WHICH(call->name, "idx", "up", "down", "bfly");
    return emit(importer, call, (IrInst){.op = IR_SHUFFLE, .kind = (uint16_t)kind},
                mask_last(importer, call));
}

static IrIds lower_vote(Importer *importer, const ImportedCall *call)
{
    int kind = MNEMONIC_WHICH(call->name, "all", "any", "uni", "ballot", "activemask");
    IrId yes = builder_constant(&importer->builder, TYPE_I1, 1);
    return emit(importer, call, (IrInst){.op = IR_VOTE, .kind = (uint16_t)kind},
                kind == VOTE_ACTIVE_MASK ? IDS(yes) : mask_last(importer, call));
}

static IrIds lower_warp_reduce(Importer *importer, const ImportedCall *call)
{
    IrInst inst = {.op = IR_WARP_REDUCE, .name = source_intern(importer, call->name)};
    return emit(importer, call, inst,
                mnemonic_has(call->name, "match") ? mask_last(importer, call) : call->arguments);
}

static IrIds lower_fence(Importer *importer, const ImportedCall *call)
{
    return calls_opaque(importer, call, IR_FENCE, 0);
}

static IrIds lower_read_only_load(Importer *importer, const ImportedCall *call)
{
    int64_t alignment;
    builder_constant_value(&importer->builder, call->arguments.items[1], &alignment);
    IrInst attributes = {.flags = IR_FLAG_READ_ONLY, .alignment = (uint32_t)alignment};
    return memory_load(importer, LLVMGetOperand(call->call, 0), LLVMTypeOf(call->call), attributes);
}

/* An access at the first argument, with the others as its further operands. */
static IrInst access_of(Importer *importer, const ImportedCall *call, IrOp op, IrIds *operands)
{
    IrInst inst = memory_access(importer, op, LLVMGetOperand(call->call, 0), operands);
    builder_append_ids(&importer->builder, operands, arguments_from(call, 1, SIZE_MAX));
    return inst;
}

static IrIds lower_atomic(Importer *importer, const ImportedCall *call)
{
    IrIds operands = {0};
    IrInst inst = access_of(importer, call, IR_ATOMIC, &operands);
    inst.name = mnemonic_atomic(call->name);
    inst.bytes = inst.alignment = ir_type_bits(call->results.items[0]) / 8;
    return emit(importer, call, inst, operands);
}

static IrIds lower_async_copy(Importer *importer, const ImportedCall *call)
{
    if (MNEMONIC_WHICH(call->name, "ca", "cg") < 0) {
        bool moves = mnemonic_has(call->name, "bulk") && !mnemonic_has(call->name, "group");
        return moves ? calls_opaque(importer, call, IR_OPAQUE, IR_FLAG_TOUCHES_MEMORY)
                     : lower_fence(importer, call);
    }
    IrIds operands = {0};
    IrInst inst = access_of(importer, call, IR_COPY_ASYNC, &operands);
    inst.bytes = inst.alignment = 4U << (1 + MNEMONIC_WHICH(call->name, "8", "16"));
    inst.flags = mnemonic_has(call->name, "cg") ? IR_FLAG_BYPASS_L1 : 0;
    if (operands.count == 2)
        VEC_PUSH(importer->builder.arena, &operands,
                 builder_constant(&importer->builder, TYPE_I32, inst.bytes));
    return emit(importer, call, inst, operands);
}

static IrIds lower_tensor(Importer *importer, const ImportedCall *call)
{
    IrBuilder *builder = &importer->builder;
    const IrTile *tile = mnemonic_tile(importer->arena, call->name);
    if (tile->rows == 0)
        return emit(importer, call, (IrInst){.op = IR_MMA, .tile = tile}, call->arguments);

    IrOp op = call->results.count > 0 ? IR_TILE_LOAD : IR_TILE_STORE;
    IrIds operands = {0};
    IrInst inst = memory_access(importer, op, LLVMGetOperand(call->call, 0), &operands);
    inst.tile = tile;
    size_t end = call->arguments.count;
    if (mnemonic_has(call->name, "stride"))
        VEC_PUSH(builder->arena, &operands, call->arguments.items[--end]);
    else if (!tile->per_lane_rows)
        VEC_PUSH(builder->arena, &operands,
                 builder_constant(builder, TYPE_I32, tile->row_bytes * 8 / tile->element_bits));
    for (size_t i = 1; i < end; i++)
        VEC_PUSH(builder->arena, &operands, call->arguments.items[i]);
    return emit(importer, call, inst, operands);
}

static IrIds lower_texture(Importer *importer, const ImportedCall *call)
{
    return calls_opaque(importer, call, IR_TEXTURE, 0);
}

static IrIds lower_space_wrap(Importer *importer, const ImportedCall *call)
{
    return emit(importer, call,
                (IrInst){.op = IR_CAST, .space = values_space(LLVMTypeOf(call->call))},
                call->arguments);
}

static IrIds lower_multiply_high(Importer *importer, const ImportedCall *call)
{
    bool is_unsigned = text_starts_with(call->name, "mulhi.u");
    return emit(importer, call, (IrInst){.op = is_unsigned ? IR_MUL_HI_U : IR_MUL_HI_S},
                call->arguments);
}

/* Arithmetic with an explicit rounding, which never fuses. The rounding itself is ignored. */
static bool lower_arithmetic(Importer *importer, const ImportedCall *call, IrIds *parts)
{
    static const struct {
        const char *prefix;
        IrOp op;
    } table[] = {
        {"add.", IR_FADD},       {"mul.", IR_FMUL},      {"fma.", IR_FMA},
        {"div.", IR_FDIV},       {"fmin.", IR_FMIN},     {"fmax.", IR_FMAX},
        {"fabs.", IR_FABS},      {"neg.", IR_FNEG},      {"mul24.", IR_MUL},
        {"d2f.", IR_FP_CONVERT}, {"i2f.", IR_S_TO_FP},   {"i2d.", IR_S_TO_FP},
        {"ll2f.", IR_S_TO_FP},   {"ll2d.", IR_S_TO_FP},  {"ui2f.", IR_U_TO_FP},
        {"ui2d.", IR_U_TO_FP},   {"ull2f.", IR_U_TO_FP}, {"ull2d.", IR_U_TO_FP},
    };
    uint32_t flags = MNEMONIC_WHICH(call->name, "approx", "full") >= 0 ? IR_FLAG_APPROXIMATE : 0;
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        if (text_starts_with(call->name, table[i].prefix)) {
            *parts =
                emit(importer, call, (IrInst){.op = table[i].op, .flags = flags}, call->arguments);
            return true;
        }
    }
    if (!text_starts_with(call->name, "sqrt."))
        return false;
    const char *name = call->results.items[0] == TYPE_F64 ? "sqrt" : "sqrtf";
    *parts = emit(importer, call, (IrInst){.op = IR_MATH, .name = name, .flags = flags},
                  call->arguments);
    return true;
}

static bool has_pointer_argument(const Importer *importer, const ImportedCall *call)
{
    for (size_t i = 0; i < call->arguments.count; i++)
        if (builder_type(&importer->builder, call->arguments.items[i]) == TYPE_PTR)
            return true;
    return false;
}

IrIds nvvm_lower(Importer *importer, const ImportedCall *call)
{
    static const struct {
        const char *prefix;
        IrIds (*lower)(Importer *, const ImportedCall *);
    } families[] = {
        {"read.ptx.sreg.", lower_special},
        {"shfl.", lower_shuffle},
        {"vote.", lower_vote},
        {"activemask", lower_vote},
        {"redux.", lower_warp_reduce},
        {"match.", lower_warp_reduce},
        {"membar", lower_fence},
        {"fence", lower_fence},
        {"mbarrier.", lower_fence},
        {"ldg.", lower_read_only_load},
        {"ldu.", lower_read_only_load},
        {"atomic.", lower_atomic},
        {"cp.async.", lower_async_copy},
        {"wmma.", lower_tensor},
        {"mma.", lower_tensor},
        {"ldmatrix.", lower_tensor},
        {"stmatrix.", lower_tensor},
        {"tex.", lower_texture},
        {"tld4.", lower_texture},
        {"suld.", lower_texture},
        {"sust.", lower_texture},
        {"internal.addrspace.wrap", lower_space_wrap},
        {"ptr.", lower_space_wrap},
        {"mulhi.", lower_multiply_high},
    };
    if (sync_is_known(call->name))
        return sync_lower(&importer->builder,
                          (SyncStatement){call->name, call->arguments, IR_NONE, call->results});
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (text_starts_with(call->name, families[i].prefix))
            return families[i].lower(importer, call);
    IrIds parts;
    if (lower_arithmetic(importer, call, &parts))
        return parts;
    bool only_inspects = MNEMONIC_WHICH(call->name, "isspacep", "getctarank", "texsurf") >= 0;
    if (has_pointer_argument(importer, call) && !only_inspects)
        return calls_opaque(importer, call, IR_OPAQUE, IR_FLAG_TOUCHES_MEMORY);
    return calls_opaque(importer, call, call->results.count > 0 ? IR_MATH : IR_OPAQUE, 0);
}
