/* What the host code asks of other files: the calls of their functions, and the elements of their
 * tables of kernels. sites_link fills in the answers. */
#include <inttypes.h>

#include "base/text.h"
#include "front/cuda/host/interpreter/interpreter.h"

enum { MAX_DISTINCT_CALLS = 12, MAX_CALLS_PER_CALLEE = 128 };
enum { MAX_TABLE_SLOTS = 32, MAX_RESULT_SCALARS = 16 };

bool elsewhere_defines(const Function *function)
{
    return !function->is_system && !function->is_kernel && !function->is_device &&
           !function->copies && !text_starts_with(function->name, "__builtin_") &&
           !clang_isCursorDefinition(function->cursor);
}

bool elsewhere_gives_size(const Function *function)
{
    const Type *result = function->result;
    bool gives = result->shape == SHAPE_NUMBER && result->scalar.bits >= 32 &&
                 !result->scalar.is_real && result->handle.kind != CXType_Enum && !function->owner;
    for (size_t i = 0; gives && i < function->params.count; i++)
        gives = function->params.items[i]->type->shape == SHAPE_NUMBER;
    return gives || result->model == CLASS_DIM3;
}

bool elsewhere_gives_kernel(HostInterpreter *host, const Function *function)
{
    if (function->result->model != CLASS_PLAIN || function->result->shape == SHAPE_REFERENCE)
        return false;
    const Leaves *leaves = tree_leaves(host->tree, function->result);
    for (size_t i = 0; leaves->count <= MAX_RESULT_SCALARS && i < leaves->count; i++)
        if (type_may_be_kernel(leaves->items[i].type))
            return true;
    return false;
}

NamedTerms elsewhere_results(HostInterpreter *host, const Function *function, const Term *result)
{
    NamedTerms results = {0};
    if (!result || !(elsewhere_gives_size(function) || elsewhere_gives_kernel(host, function)))
        return results;
    const Leaves *leaves = tree_leaves(host->tree, function->result);
    for (const Leaf *leaf = leaves->items; leaf < leaves->items + leaves->count; leaf++) {
        HostOperand scalar = {state_offset(&host->state, result, leaf->offset),
                              function->result->shape == SHAPE_RECORD, leaf->type};
        VEC_PUSH(host->arena, &results,
                 (NamedTerm){arena_printf(host->arena, "%" PRId64, leaf->offset),
                             host_load(host, scalar)});
    }
    return results;
}

static bool same_arguments(const NamedTerms *a, const NamedTerms *b)
{
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++) {
        const Term *left = a->items[i].value, *right = b->items[i].value;
        same = left->has_value == right->has_value && left->value.integer == right->value.integer &&
               (!left->has_function || left == right);
    }
    return same;
}

/* False if the call is not worth keeping. */
static bool compare_with_earlier(const HostInterpreter *host, ForeignCall *call)
{
    size_t count = 0, distinct = 0;
    for (size_t i = 0; i < host->calls.count; i++) {
        const ForeignCall *earlier = &host->calls.items[i];
        if (earlier->callee != call->callee)
            continue;
        count++;
        distinct += !earlier->is_repeat;
        call->is_repeat |= distinct == MAX_DISTINCT_CALLS ||
                           (earlier->site.caller == call->site.caller &&
                            same_arguments(&earlier->site.arguments, &call->site.arguments));
    }
    return !call->is_repeat || (call->site.results.count > 0 && count < MAX_CALLS_PER_CALLEE);
}

void elsewhere_note_call(HostInterpreter *host, const HostCall *call, const Term *result)
{
    Function *callee = call->function;
    CallSite site = {tree_symbol(host->tree, callee), host->launcher,
                     .results = elsewhere_results(host, callee, result)};
    for (size_t i = 0; i < callee->params.count; i++)
        host_bind(host, callee->params.items[i],
                  i < call->arguments.count ? &call->arguments.items[i] : NULL);
    HostScalars scalars = host_parameter_scalars(host, callee, call->self);
    for (size_t i = 0; i < scalars.count; i++) {
        const Cell *cell = scalars.items[i].cell;
        const Term *value = cell->value ? cell->value : cell->initial;
        if (!value || (!scalars.items[i].is_number && term_core(value)->kind == TERM_ADDRESS &&
                       !term_core(value)->object->is_allocation))
            continue;
        if (host->has_skipped)
            value = term_likely(host->terms, value, FROM_CHANGE);
        VEC_PUSH(host->arena, &site.arguments, (NamedTerm){scalars.items[i].place, value});
    }
    ForeignCall noted = {site, callee};
    if (!site.callee[0] || !compare_with_earlier(host, &noted))
        return;
    noted.site.guards = launch_path_condition(host);
    VEC_PUSH(host->arena, &host->calls, noted);
}

Leaves elsewhere_table_slots(HostInterpreter *host, const Variable *global)
{
    Type *element = global->type;
    while (element->shape == SHAPE_ARRAY)
        element = element->element;
    const Leaves *leaves = tree_leaves(host->tree, element);
    Leaves slots = {0};
    /* A declaration need not give the array's length. */
    int64_t bytes =
        global->type->bytes > 0 ? global->type->bytes : MAX_TABLE_SLOTS * element->bytes;
    for (int64_t start = 0; start < bytes && element->bytes > 0 && slots.count < MAX_TABLE_SLOTS;
         start += element->bytes) {
        for (size_t i = 0; i < leaves->count; i++)
            if (type_points_to_function(leaves->items[i].type))
                VEC_PUSH(host->arena, &slots,
                         (Leaf){"", leaves->items[i].type, start + leaves->items[i].offset});
        if (slots.count == 0)
            break;
    }
    return slots;
}

const char *elsewhere_slot_symbol(HostInterpreter *host, const Variable *global, const Leaf *slot)
{
    return arena_printf(host->arena, "%s+%" PRId64,
                        cursor_text(host->arena, clang_Cursor_getMangling(global->cursor)),
                        slot->offset);
}

void elsewhere_fill_table(HostInterpreter *host, const Variable *global)
{
    Leaves slots = elsewhere_table_slots(host, global);
    for (size_t i = 0; i < slots.count; i++) {
        object_of(global->address)->is_table = true;
        const Term *slot = state_offset(&host->state, global->address, slots.items[i].offset);
        ForeignCall call = {{elsewhere_slot_symbol(host, global, &slots.items[i])}};
        VEC_PUSH(host->arena, &call.site.results,
                 (NamedTerm){"0", state_load(&host->state, slot, SCALAR_POINTER)});
        VEC_PUSH(host->arena, &host->calls, call);
    }
}
