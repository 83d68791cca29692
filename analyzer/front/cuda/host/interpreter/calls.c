/* Calls: to a function that is modelled, to one that is entered, or to one that may do anything. */
#include <string.h>

#include "base/pointers.h"
#include "base/text.h"
#include "front/cuda/host/interpreter/interpreter.h"

const Term *call_value(HostInterpreter *host, const HostCall *call, size_t index)
{
    if (index >= call->arguments.count)
        return term_input(host->terms, SCALAR_LONG, FROM_CALL);
    return host_load(host, call->arguments.items[index]);
}

void host_run_callback(HostInterpreter *host, const Node *lambda)
{
    State *state = &host->state;
    HostFrame *outer = host->frame;
    if (!lambda->body || state->dead)
        return;
    if (outer->depth >= MAX_CALL_DEPTH || host_steps_spent(host) > 2 * RUN_STEPS) {
        host->has_skipped = true;
        return;
    }
    uint32_t outer_loop = host->loop;
    size_t journal_count = state->journal.count;
    host->loop = ++host->loop_count;
    for (bool widened = true; widened;) {
        Join iteration = join_begin(state);
        HostFrame frame = {outer->function, outer->self, iteration, .depth = outer->depth + 1,
                           .caller = outer->caller};
        host->frame = &frame;
        host_run(host, lambda->body);
        join_finish(state, &frame.returns, NULL);
        widened = join_widen(state, &iteration);
    }
    host->frame = outer;
    host->loop = outer_loop;
    /* It may be kept, and change the same things again later. */
    for (size_t i = journal_count, end = state->journal.count; i < end; i++)
        state_keep(state, state->journal.items[i].cell->object);
}

static void escape_closure(HostInterpreter *host, const Type *type)
{
    const Node *lambda = pointers_get(&host->closures, type->id);
    if (lambda)
        host_run_callback(host, lambda);
}

void host_escape(HostInterpreter *host, HostOperand operand, bool kept)
{
    escape_closure(host, operand.type);
    const Term *value = host_load(host, operand);
    launch_escape_kernel(host, value);
    if (value->kind == TERM_FUNCTION && !function_of(value)->is_kernel &&
        !function_of(value)->is_system)
        host_clobber_globals(host, true);

    const Type *type = operand.type;
    bool writes_place = operand.is_place && !type->is_const;
    if (!writes_place && (type->shape != SHAPE_POINTER || type->element->is_const))
        return;
    if (kept)
        state_escape(&host->state, writes_place ? operand.term : value);
    else
        state_clobber(&host->state, writes_place ? operand.term : value);
}

static HostOperand result_of(HostInterpreter *host, const HostCall *call, const Term *result)
{
    Type *type = call->node->type;
    if (!result)
        return host_unknown(host, type, FROM_CALL);
    if (call->function->result->shape == SHAPE_REFERENCE || type->shape == SHAPE_RECORD ||
        call->function->is_constructor)
        return (HostOperand){result, true, type};
    return host_value(host, type, result);
}

static HostOperand call_unseen(HostInterpreter *host, const HostCall *call)
{
    Function *function = call->function;
    Type *type = call->node->type;
    bool is_system = function && function->is_system;
    const Term *folded =
        function && !call->self ? tree_fold(host->tree, call->node->cursor, type) : NULL;
    if (folded)
        return (HostOperand){folded, false, type};

    if (function && tree_never_returns(host->tree, function)) {
        host_stop(host);
        return host_unknown(host, type, FROM_CALL);
    }
    HostOperand result = host_unknown(host, type, is_system ? FROM_USER : FROM_CALL);
    if (function && !call->node->is_virtual && elsewhere_defines(function)) {
        host->state.uses++;
        elsewhere_note_call(host, call, result.term);
    }

    bool only_prints = is_system && strstr(function->name, "printf");
    /* An object of the library, such as an option parser or a thread, may keep what it is given. */
    bool kept = !is_system || (function->owner && !text_starts_with(function->name, "operator"));
    for (size_t i = 0; !only_prints && i < call->arguments.count; i++)
        host_escape(host, call->arguments.items[i], kept);
    if (function && function->owner && !function->is_constructor && !function->running)
        escape_closure(host, function->owner);
    if (call->self && !(function && function->is_const))
        state_clobber(&host->state, call->self);
    if (is_system && call->self && !text_equal(function->name, "operator<<"))
        state_clobber_escaped(&host->state);
    if (!is_system)
        host_clobber_globals(host, !function || call->node->is_virtual ||
                                       clang_isCursorDefinition(function->cursor));
    if (function && function->is_constructor)
        return (HostOperand){call->self, true, type};
    return result;
}

static void run_initialisers(HostInterpreter *host, Function *constructor, const Term *self)
{
    Type *record = constructor->owner;
    if (record->model != CLASS_DIM3)
        host_construct(host, self, record);
    tree_members(host->tree, record);
    for (size_t i = 0; i < constructor->initialisers.count; i++) {
        const Initialiser *initialiser = &constructor->initialisers.items[i];
        Member member = {.type = initialiser->value->type};
        bool is_member = initialiser->member && initialiser->member[0];
        if (is_member ? tree_find_member(host->tree, record, initialiser->member, &member)
                      : !record->has_many_bases)
            host_initialise(host, state_offset(&host->state, self, member.offset), member.type,
                            initialiser->value);
    }
}

HostOperand host_enter(HostInterpreter *host, const HostCall *call)
{
    Function *function = call->function;
    HostFrame *outer = host->frame;
    HostFrame frame = {function, call->self, join_begin(&host->state),
                       .depth = call->node ? outer->depth + 1 : 0, .caller = outer};
    /* Within a lambda, `this` is that of the function around it. */
    if (function->owner && pointers_get(&host->closures, function->owner->id))
        frame.self = pointers_get(&host->copies, pointers_key(function->owner->id, CAPTURED_THIS));
    host->frame = &frame;
    for (size_t i = 0; i < function->params.count; i++)
        host_bind(host, function->params.items[i],
                  i < call->arguments.count ? &call->arguments.items[i] : NULL);
    for (size_t i = function->params.count; i < call->arguments.count; i++)
        host_escape(host, call->arguments.items[i], false);

    function->running = function->entered = true;
    if (function->is_constructor && call->self)
        run_initialisers(host, function, call->self);
    host_run(host, function->body);
    const Term *result = join_finish(&host->state, &frame.returns, NULL);
    function->running = false;
    if (!call->node)
        outer->self = frame.self;
    host->frame = outer;
    if (!call->node)
        return (HostOperand){result};
    return result_of(host, call, function->is_constructor ? call->self : result);
}

/* A lambda that may change its own copies is not entered: we would change the originals. */
static bool is_mutable_lambda(const HostInterpreter *host, const Function *function)
{
    return function->owner && !function->is_const &&
           pointers_get(&host->closures, function->owner->id);
}

static bool may_enter(HostInterpreter *host, const HostCall *call)
{
    Function *function = call->function;
    if (function->is_library || function->running || call->node->is_virtual ||
        host->frame->depth >= MAX_CALL_DEPTH || is_mutable_lambda(host, function))
        return false;
    bool matters = function->leads_to_launch || function->leads_elsewhere ||
                   function->result->shape == SHAPE_NUMBER;
    if (host_steps_spent(host) > (matters ? 2 * RUN_STEPS : RUN_STEPS) && !function->is_system)
        return false;
    return tree_body(host->tree, function) != NULL;
}

static HostOperand call_compiler_written(HostInterpreter *host, const HostCall *call)
{
    Type *record = call->function->owner;
    if (call->function->copies)
        host_assign(host, call->self, record, call->arguments.items[0]);
    else
        host_construct(host, call->self, record);
    return (HostOperand){call->self, true, call->node->type};
}

static HostOperand dispatch(HostInterpreter *host, const HostCall *call)
{
    Function *function = call->function;
    if (tensor_map_call(host, call))
        return host_unknown(host, call->node->type, FROM_STATUS);
    if (!function)
        return call_unseen(host, call);
    HostOperand result;
    if (launch_by_call(host, call))
        return host_unknown(host, call->node->type, FROM_STATUS);
    if (runtime_call(host, call, &result) || tensors_call(host, call, &result) ||
        library_call(host, call, &result))
        return result;
    if (call->self && call->node->type->shape != SHAPE_ARRAY &&
        (function->copies
             ? call->arguments.count == 1
             : function->is_constructor && clang_CXXMethod_isDefaulted(function->cursor)))
        return call_compiler_written(host, call);
    return may_enter(host, call) ? host_enter(host, call) : call_unseen(host, call);
}

/* An argument is read now unless a reference is bound to it. */
static HostOperand pass(HostInterpreter *host, const Function *function, size_t index,
                        const Node *argument)
{
    HostOperand operand = host_evaluate(host, argument);
    bool declared = function && index < function->params.count;
    bool by_reference =
        declared ? function->params.items[index]->type->shape == SHAPE_REFERENCE : !function;
    return by_reference ? operand : host_loaded(host, operand);
}

static const Term *evaluate_object(HostInterpreter *host, const Node *object)
{
    host->called_object = object;
    while (host->called_object->kind == NODE_CAST && host->called_object->parts.count == 1)
        host->called_object = host->called_object->parts.items[0];
    return host_value_of(host, object);
}

HostOperand host_call(HostInterpreter *host, const Node *node, const Term *storage)
{
    HostCall call = {node, node->function};
    if (node->callee) {
        const Term *callee = term_core(host_value_of(host, node->callee));
        call.function = callee->kind == TERM_FUNCTION ? function_of(callee) : NULL;
    }
    size_t first = 0;
    if (node->function && node->function->is_constructor)
        call.self = storage ? storage : host_temporary(host, node->type).term;
    else if (node->function && node->function->owner && node->parts.count > 0)
        call.self = evaluate_object(host, node->parts.items[first++]);
    for (size_t i = first; i < node->parts.count; i++) {
        HostOperand argument = pass(host, call.function, i - first, node->parts.items[i]);
        VEC_PUSH(host->arena, &call.arguments, argument);
    }
    if (host->state.dead)
        return host_unknown(host, node->type, FROM_CALL);
    return dispatch(host, &call);
}
