/* Control flow. A loop is run for real while its condition is known and that is cheap, and then
 * summarised: whatever an iteration changes becomes merely likely, until nothing more does. */
#include "front/cuda/host/interpreter/interpreter.h"

enum {
    FREE_LOOP_STEPS = 400,        /* enough to round up to a power of two */
    MAX_LAUNCHING_ITERATIONS = 12 /* of a loop whose every iteration launches something new */
};

bool host_decides(const HostInterpreter *host, const Term *condition)
{
    /* The kernels that only another GPU launches need their sites too. */
    if (!term_is_exact(condition) || condition->has_query)
        return false;
    /* The other way may be the one that a setting leads to. */
    return !condition->has_variable || (host->job->settings.count == 0 && !host->exploring);
}

/* Whether this path rests on a query of the GPU, and the target's answers might lead here. */
static bool target_may_come_here(const Guards *guards)
{
    bool asks_device = false;
    for (size_t i = 0; i < guards->count; i++) {
        const Term *condition = guards->items[i].condition;
        if (condition->sources == FROM_DEVICE && condition->has_value && !condition->value.integer)
            return false;
        asks_device |= guards->items[i].kind == GUARD_BRANCH && (condition->sources & FROM_DEVICE);
    }
    return asks_device;
}

void host_stop(HostInterpreter *host)
{
    host->device_checked |= !host->state.dead && target_may_come_here(&host->state.guards);
    host->state.dead = true;
}

static void run_block(HostInterpreter *host, const Nodes *statements, size_t first)
{
    for (size_t i = first; i < statements->count; i++)
        if (!host->state.dead || host->frame->has_jumped)
            host_run(host, statements->items[i]);
}

static void run_if(HostInterpreter *host, const Node *node)
{
    State *state = &host->state;
    host_run(host, node->start);
    const Term *condition = host_condition(host, node->condition);
    if (state->dead || (host_decides(host, condition) && !host->exploring)) {
        host_run(host, condition->value.integer ? node->body : node->otherwise);
        return;
    }
    Join join = join_begin(state);
    state_assume(state, condition, GUARD_BRANCH);
    host_run(host, node->body);
    join_arrive(state, &join, NULL);
    join_rewind(state, &join);
    state_assume(state, term_not(host->terms, condition), GUARD_BRANCH);
    host_run(host, node->otherwise);
    join_finish(state, &join, NULL);
}

static void run_body(HostInterpreter *host, const Node *loop)
{
    Join continues = join_begin(&host->state), *outer = host->frame->continues;
    host->frame->continues = &continues;
    host_run(host, loop->body);
    host->frame->continues = outer;
    join_finish(&host->state, &continues, NULL);
    host_run(host, loop->step);
}

/* What a range-based loop goes through. */
typedef struct {
    const Term *elements, *count; /* NULL if unknown */
    Type *type;
} LoopRange;

/* Whether there is an iteration of this number. Past the iterations that are run for real, it is
 * -1. */
static const Term *begin_iteration(HostInterpreter *host, const Node *loop, const LoopRange *range,
                                   int64_t iteration)
{
    Terms *terms = host->terms;
    if (loop->kind != NODE_RANGE) {
        host_run(host, loop->renew);
        return loop->condition ? host_condition(host, loop->condition)
                               : term_integer(terms, SCALAR_BOOL, 1);
    }
    const Term *index = iteration < 0 ? term_input(terms, SCALAR_LONG, FROM_CHANGE)
                                      : term_integer(terms, SCALAR_LONG, iteration);
    if (!range->elements) {
        if (loop->variable)
            host_bind(host, loop->variable, NULL);
        return term_input(terms, SCALAR_BOOL, FROM_CHANGE);
    }
    HostOperand element = host_element(host, range->elements, range->type, index);
    host_bind(host, loop->variable, &element);
    return term_apply(terms, TERM_LESS, SCALAR_BOOL, index,
                      term_cast(terms, SCALAR_LONG, range->count));
}

static void summarise_loop(HostInterpreter *host, const Node *loop, const LoopRange *range)
{
    State *state = &host->state;
    Join whole = join_begin(state);
    const Term *condition = NULL;
    host->frame->summaries++;
    for (bool widened = true; widened;) {
        Join iteration = join_begin(state);
        condition = begin_iteration(host, loop, range, -1);
        state_assume(state, condition, GUARD_LOOP);
        if (host_steps_spent(host) < 2 * RUN_STEPS)
            run_body(host, loop);
        else
            host->has_skipped = true;
        widened = join_widen(state, &iteration);
    }
    host->frame->summaries--;
    join_clobber_changes(state, &whole);
    if (term_is_exact(condition) && condition->value.integer && !host->exploring)
        state->dead = true;
}

static void unroll_loop(HostInterpreter *host, const Node *loop, const LoopRange *range)
{
    uint64_t first_step = host->steps;
    /* Within a loop that is being summarised, real iterations would be run again on every pass. */
    const HostFrame *frame = host->frame;
    bool is_futile = frame->summaries > 0 && frame->function && !frame->function->leads_to_launch &&
                     loop->kind != NODE_DO;
    for (int64_t iteration = 0; !host->state.dead && !is_futile; iteration++) {
        size_t site_count = host->sites.count;
        const Term *condition = begin_iteration(host, loop, range, iteration);
        if (term_is_exact(condition) && !condition->value.integer &&
            (iteration > 0 || !host->exploring || loop->kind == NODE_DO))
            return;
        if (!term_is_exact(condition) || !condition->value.integer)
            break;
        run_body(host, loop);
        bool fruitful = host->sites.count > site_count && iteration < MAX_LAUNCHING_ITERATIONS &&
                        host_steps_spent(host) < RUN_STEPS;
        if (!fruitful && host->steps - first_step > FREE_LOOP_STEPS) {
            condition = host->state.dead ? NULL : begin_iteration(host, loop, range, iteration + 1);
            if (!condition || (term_is_exact(condition) && !condition->value.integer))
                return;
            break;
        }
    }
    if (!host->state.dead)
        summarise_loop(host, loop, range);
}

static LoopRange find_range(HostInterpreter *host, const Node *loop)
{
    HostOperand operand = host_evaluate(host, loop->start);
    LoopRange range = {.type = operand.type->element};
    if (loop->variable)
        range.elements = library_elements(host, operand, &range.count);
    if (!range.elements)
        host_escape(host, operand, false);
    return range;
}

static void run_loop(HostInterpreter *host, const Node *loop)
{
    LoopRange range = {0};
    if (loop->kind == NODE_RANGE) {
        range = find_range(host, loop);
    } else {
        host->in_loop_head = true;
        host_run(host, loop->start);
        host->in_loop_head = false;
    }
    Join breaks = join_begin(&host->state), *outer_breaks = host->frame->breaks;
    uint32_t outer_loop = host->loop;
    host->frame->breaks = &breaks;
    /* Macros wrap their statements in do { } while (0). */
    const Node *test = loop->condition && loop->condition->kind == NODE_CAST
                           ? loop->condition->parts.items[0]
                           : loop->condition;
    if (loop->kind != NODE_DO || test->kind != NODE_CONSTANT)
        host->loop = ++host->loop_count;
    if (loop->kind == NODE_DO)
        run_body(host, loop);
    unroll_loop(host, loop, &range);
    host->loop = outer_loop;
    host->frame->breaks = outer_breaks;
    join_finish(&host->state, &breaks, NULL);
}

static const Term *matches_case(HostInterpreter *host, const Term *value, const Node *label)
{
    return term_apply(host->terms, TERM_EQUAL, SCALAR_BOOL, value,
                      term_cast(host->terms, value->type, label->constant));
}

/* Runs the switch from one statement on, if the condition for going there can hold. */
static void run_case(HostInterpreter *host, const Node *node, size_t first, const Term *condition)
{
    State *state = &host->state;
    bool decided = host_decides(host, condition) && !host->exploring;
    if (decided && !condition->value.integer)
        return;
    join_rewind(state, host->frame->breaks);
    if (!decided)
        state_assume(state, condition, GUARD_BRANCH);
    run_block(host, &node->parts, first);
    join_arrive(state, host->frame->breaks, NULL);
}

static void run_switch(HostInterpreter *host, const Node *node)
{
    Terms *terms = host->terms;
    host_run(host, node->start);
    const Term *value = host_value_of(host, node->condition);
    if (host->state.dead)
        return;
    Join breaks = join_begin(&host->state), *outer = host->frame->breaks;
    host->frame->breaks = &breaks;
    const Term *no_match = term_integer(terms, SCALAR_BOOL, 1);
    size_t fallback = node->parts.count;
    for (size_t i = 0; i < node->parts.count; i++) {
        const Node *label = node->parts.items[i];
        if (label->kind == NODE_CASE && !label->constant) {
            fallback = i;
        } else if (label->kind == NODE_CASE) {
            const Term *match = matches_case(host, value, label);
            no_match = term_apply(terms, TERM_AND, SCALAR_BOOL, no_match, term_not(terms, match));
            run_case(host, node, i, match);
        }
    }
    run_case(host, node, fallback, no_match);
    host->frame->breaks = outer;
    join_finish(&host->state, &breaks, NULL);
}

/* Memory is followed through few choices of an address, but a cell can hold any number of values.
 */
static const Term *gather_result(HostInterpreter *host, const Term *result, Type *type)
{
    HostFrame *frame = host->frame;
    if (type->shape != SHAPE_RECORD || type->model > CLASS_DIM3 || host->state.dead ||
        tree_leaves(host->tree, type)->count == 0 || type->lacks_leaves)
        return result;
    if (!frame->result)
        frame->result = host_temporary(host, type).term;
    host_assign(host, frame->result, type, (HostOperand){result, true, type});
    return frame->result;
}

static void run_return(HostInterpreter *host, const Node *node)
{
    HostFrame *frame = host->frame;
    const Term *result = NULL;
    if (node->parts.count == 1 && frame->function) {
        Type *type = frame->function->result;
        const Node *value = node->parts.items[0];
        if (value->kind == NODE_LIST && type->shape == SHAPE_RECORD) {
            result = host_temporary(host, type).term;
            host_initialise(host, result, type, value);
        } else {
            HostOperand operand = host_evaluate(host, value);
            result = type->shape == SHAPE_REFERENCE ? host_place(host, operand)
                                                    : host_load(host, operand);
        }
        result = gather_result(host, result, type);
    }
    if (frame->depth > 0 ||
        (result && (elsewhere_gives_kernel(host, frame->function) ||
                    (host->for_callers && elsewhere_gives_size(frame->function)))))
        join_arrive(&host->state, &frame->returns, result);
    else
        host_stop(host);
}

/* We do not follow a goto. Control may reach a label with any of the function's writes undone, or
 * done again. */
static void run_label(HostInterpreter *host, const Node *node)
{
    host->state.dead = false;
    join_clobber_changes(&host->state, &host->frame->returns);
    run_block(host, &node->parts, 0);
}

static void leave_for(HostInterpreter *host, Join *join)
{
    if (join)
        join_arrive(&host->state, join, NULL);
}

void host_run(HostInterpreter *host, const Node *statement)
{
    const Node *node = statement;
    if (!node || (host->state.dead && node->kind != NODE_LABEL))
        return;
    host->steps++;
    switch (node->kind) {
    case NODE_BLOCK:
        run_block(host, &node->parts, 0);
        break;
    case NODE_DECLARE:
        if (node->variable->is_global)
            host_address_of(host, node->variable);
        else
            host_declare(host, node->variable, node->parts.count ? node->parts.items[0] : NULL);
        break;
    case NODE_IF:
        run_if(host, node);
        break;
    case NODE_LOOP:
    case NODE_DO:
    case NODE_RANGE:
        run_loop(host, node);
        break;
    case NODE_SWITCH:
        run_switch(host, node);
        break;
    case NODE_CASE:
        break;
    case NODE_BREAK:
        leave_for(host, host->frame->breaks);
        break;
    case NODE_CONTINUE:
        leave_for(host, host->frame->continues);
        break;
    case NODE_RETURN:
        run_return(host, node);
        break;
    case NODE_GOTO:
        host->frame->has_jumped = true;
        host_stop(host);
        break;
    case NODE_LABEL:
        run_label(host, node);
        break;
    default:
        host_evaluate(host, node);
    }
}
