/* Calls: LLVM's own intrinsics, the math library, and functions that were not inlined. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "front/cuda/import/importer.h"
#include "front/ptx/inline.h"
#include "front/ptx/mnemonic.h"
#include "ir/overrun.h"

IrIds calls_opaque(Importer *importer, const ImportedCall *call, IrOp op, uint32_t flags)
{
    IrInst inst = {.op = op, .flags = flags, .name = source_intern(importer, call->name)};
    return builder_add_results(&importer->builder, inst, call->arguments, call->results);
}

/* Applies an operation to each part, taking the first `arity` arguments. */
static IrIds lower_by_part(Importer *importer, const ImportedCall *call, IrInst inst,
                           unsigned arity)
{
    IrBuilder *builder = &importer->builder;
    IrIds parts = {0};
    for (size_t i = 0; i < call->results.count; i++) {
        IrIds operands = {0};
        for (unsigned a = 0; a < arity; a++) {
            IrIds argument = values_parts(importer, LLVMGetOperand(call->call, a));
            VEC_PUSH(builder->arena, &operands, argument.items[i % argument.count]);
        }
        inst.type = call->results.items[i];
        VEC_PUSH(builder->arena, &parts, builder_add(builder, inst, operands));
    }
    return parts;
}

/* Unsigned saturation and overflow turn up in the trip counts that LLVM computes. */
static bool lower_unsigned_limit(Importer *importer, const ImportedCall *call, IrIds *parts)
{
    IrBuilder *builder = &importer->builder;
    if (call->arguments.count != 2)
        return false;
    IrId a = call->arguments.items[0];
    IrId b = call->arguments.items[1];
    IrId result;
    IrId overflow = IR_NONE;
    if (text_starts_with(call->name, "usub.sat.")) {
        result = builder_binary(builder, IR_SUB, builder_binary(builder, IR_UMAX, a, b), b);
    } else if (text_starts_with(call->name, "uadd.sat.")) {
        IrId room = builder_with_constant(builder, IR_XOR, b, -1);
        result = builder_binary(builder, IR_ADD, builder_binary(builder, IR_UMIN, a, room), b);
    } else if (text_starts_with(call->name, "uadd.with.overflow.")) {
        result = builder_binary(builder, IR_ADD, a, b);
        overflow = builder_compare(builder, COMPARE_ULT, result, a);
    } else if (text_starts_with(call->name, "usub.with.overflow.")) {
        result = builder_binary(builder, IR_SUB, a, b);
        overflow = builder_compare(builder, COMPARE_ULT, a, b);
    } else if (text_starts_with(call->name, "umul.with.overflow.")) {
        IrId zero = builder_constant(builder, builder_type(builder, a), 0);
        result = builder_binary(builder, IR_MUL, a, b);
        overflow =
            builder_compare(builder, COMPARE_NE, builder_binary(builder, IR_MUL_HI_U, a, b), zero);
    } else {
        return false;
    }
    *parts = values_single(importer, result);
    if (overflow != IR_NONE)
        VEC_PUSH(builder->arena, parts, overflow);
    return true;
}

static IrIds lower_llvm_intrinsic(Importer *importer, const ImportedCall *call)
{
    static const struct {
        const char *name;
        IrOp op;
        unsigned arity;
    } direct[] = {
        {"smin", IR_SMIN, 2},
        {"smax", IR_SMAX, 2},
        {"umin", IR_UMIN, 2},
        {"umax", IR_UMAX, 2},
        {"abs", IR_ABS, 1},
        {"ctpop", IR_POPCOUNT, 1},
        {"ctlz", IR_CLZ, 1},
        {"cttz", IR_CTZ, 1},
        {"bitreverse", IR_BIT_REVERSE, 1},
        {"fshl", IR_FUNNEL_LEFT, 3},
        {"fshr", IR_FUNNEL_RIGHT, 3},
        {"fma", IR_FMA, 3},
        {"fmuladd", IR_FMA, 3},
        {"fabs", IR_FABS, 1},
        {"minnum", IR_FMIN, 2},
        {"maxnum", IR_FMAX, 2},
        {"minimum", IR_FMIN, 2},
        {"maximum", IR_FMAX, 2},
        {"minimumnum", IR_FMIN, 2},
        {"maximumnum", IR_FMAX, 2},
        {"ptrmask", IR_AND, 2},
    };
    Arena *arena = importer->builder.arena;
    const char *word = arena_strndup(arena, call->name, strcspn(call->name, "."));
    for (size_t i = 0; i < COUNT_OF(direct); i++)
        if (text_equal(word, direct[i].name))
            return lower_by_part(importer, call, (IrInst){.op = direct[i].op}, direct[i].arity);

    if (text_is_one_of(word, "memcpy memmove memset")) {
        memory_copy_or_fill(importer, call->call, text_equal(word, "memset"));
        return NO_IDS;
    }
    if (text_starts_with(call->name, "masked.load.") ||
        text_starts_with(call->name, "masked.store."))
        return memory_masked(importer, call->call, call->results.count > 0);
    if (text_is_one_of(word, "expect ptr launder strip ssa annotation canonicalize"))
        return values_parts(importer, LLVMGetOperand(call->call, 0));
    if (call->results.count == 0) /* hints and markers; a trap is followed by `unreachable` */
        return NO_IDS;
    IrIds parts;
    if (lower_unsigned_limit(importer, call, &parts))
        return parts;
    if (text_is_one_of(
            word, "sqrt floor ceil trunc rint nearbyint round roundeven copysign sin cos tan exp "
                  "exp2 exp10 log log2 log10 pow powi ldexp")) {
        bool is_double = call->results.items[0] == TYPE_F64;
        const char *name = arena_printf(arena, "%s%s", word, is_double ? "" : "f");
        IrInst inst = {.op = IR_MATH, .name = source_intern(importer, name)};
        if (LLVMGetFastMathFlags(call->call) & LLVMFastMathApproxFunc)
            inst.flags = IR_FLAG_APPROXIMATE;
        return lower_by_part(importer, call, inst, LLVMGetNumArgOperands(call->call));
    }
    if (text_equal(word, "readcyclecounter") || text_equal(word, "readsteadycounter"))
        return calls_opaque(importer, call, IR_OPAQUE, 0);
    return calls_opaque(importer, call, IR_MATH, 0);
}

static IrIds lower_plain_call(Importer *importer, const ImportedCall *call, LLVMValueRef callee)
{
    const uint64_t *index = intmap_find(&importer->globals, (uintptr_t)callee);
    IrInst inst = {.op = IR_CALL, .index = index && call->name ? (IrId)*index : IR_NONE};
    if (call->name)
        inst.name = source_intern(importer, call->name);
    bool is_harmless = call->name && text_is_one_of(call->name, "vprintf __assertfail malloc free");
    if (inst.index == IR_NONE && !is_harmless)
        inst.flags = IR_FLAG_TOUCHES_MEMORY;
    return builder_add_results(&importer->builder, inst, call->arguments, call->results);
}

/* The constant string that the value points to, or NULL. */
static const char *pointed_text(Arena *arena, LLVMValueRef value)
{
    while ((LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMAddrSpaceCast) ||
           LLVMIsAAddrSpaceCastInst(value))
        value = LLVMGetOperand(value, 0);
    LLVMValueRef contents = LLVMIsAGlobalVariable(value) ? LLVMGetInitializer(value) : NULL;
    if (contents && LLVMIsNull(contents))
        return "";
    if (!contents || !LLVMIsAConstantDataArray(contents) || !LLVMIsConstantString(contents))
        return NULL;
    size_t length;
    const char *bytes = LLVMGetAsString(contents, &length);
    return arena_strndup(arena, bytes, length);
}

/* Puts in the operands that are text: those of nvcc's constraint "C", which has become "X". */
static const char *splice_texts(Arena *arena, LLVMValueRef call, const InlinePtx *ptx)
{
    if (!strchr(ptx->constraints, 'X'))
        return ptx->text;
    Strings constraints = text_split(arena, ptx->constraints, ',');
    const char **texts = ARENA_ARRAY(arena, const char *, constraints.count);
    for (unsigned i = 0, input = 0; i < constraints.count && input < LLVMGetNumArgOperands(call);
         i++) {
        if (text_equal(constraints.items[i], "X"))
            texts[i] = pointed_text(arena, LLVMGetOperand(call, input));
        input += constraints.items[i][0] != '=';
    }
    Text text = text_new(arena);
    for (const char *at = ptx->text; *at;) {
        char *end = NULL;
        size_t number =
            at[0] == '$' && isdigit((unsigned char)at[1]) ? strtoul(at + 1, &end, 10) : SIZE_MAX;
        if (number < constraints.count && texts[number]) {
            text_append(&text, texts[number]);
            at = end;
        } else {
            size_t length = text_starts_with(at, "$$") ? 2 : 1;
            text_append_bytes(&text, at, length);
            at += length;
        }
    }
    return text.chars;
}

static IrIds lower_inline_ptx(Importer *importer, const ImportedCall *call, LLVMValueRef assembly)
{
    Arena *arena = importer->builder.arena;
    size_t length;
    const char *bytes = LLVMGetInlineAsmAsmString(assembly, &length);
    InlinePtx ptx = {.text = arena_strndup(arena, bytes, length),
                     .inputs = call->arguments,
                     .outputs = call->results};
    bytes = LLVMGetInlineAsmConstraintString(assembly, &length);
    ptx.constraints = arena_strndup(arena, bytes, length);
    ptx.text = splice_texts(arena, call->call, &ptx);
    return ptx_lower(&importer->builder, importer->arena, &ptx);
}

IrIds calls_lower(Importer *importer, LLVMValueRef instruction)
{
    LLVMValueRef callee = LLVMGetCalledValue(instruction);
    ImportedCall call = {.call = instruction,
                         .results = values_types(importer, LLVMTypeOf(instruction))};
    for (unsigned i = 0; i < LLVMGetNumArgOperands(instruction); i++)
        builder_append_ids(&importer->builder, &call.arguments,
                           values_parts(importer, LLVMGetOperand(instruction, i)));
    if (LLVMIsAInlineAsm(callee))
        return lower_inline_ptx(importer, &call, callee);
    if (!LLVMIsAFunction(callee))
        return lower_plain_call(importer, &call, callee);

    size_t length;
    const char *symbol = LLVMGetValueName2(callee, &length);
    call.name = text_after(symbol, "llvm.nvvm.");
    if (call.name)
        return nvvm_lower(importer, &call);
    call.name = text_after(symbol, "llvm.");
    if (call.name)
        return lower_llvm_intrinsic(importer, &call);
    call.name = text_after(symbol, "__nv_");
    if (call.name && LLVMIsDeclaration(callee) && call.results.count > 0)
        return calls_opaque(importer, &call, IR_MATH, 0);
    call.name = symbol;
    if (text_starts_with(symbol, IR_OVERRUN_PREFIX))
        return calls_opaque(importer, &call, IR_OPAQUE, 0);
    return lower_plain_call(importer, &call, callee);
}
