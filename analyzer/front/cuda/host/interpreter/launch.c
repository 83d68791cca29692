/* The ways to launch a kernel, each of which ends in a HostSite. */
#include <string.h>

#include "base/pointers.h"
#include "base/text.h"
#include "front/cuda/host/interpreter/interpreter.h"

enum { MAX_SITES_PER_CALL = 24, MAX_LAUNCH_ATTRIBUTES = 16 };
/* Of cudaFuncAttribute and cudaLaunchAttributeID. */
enum { MAX_DYNAMIC_SHARED_ATTRIBUTE = 8, LARGE_CLUSTERS_ATTRIBUTE = 14 };
enum { COOPERATIVE_LAUNCH_ATTRIBUTE = 2, CLUSTER_LAUNCH_ATTRIBUTE = 4 };

/* A launch whose kernel may yet be one of several. */
typedef struct {
    HostSite site;
    const HostOperand *arguments; /* the kernel takes the last of them */
    size_t argument_count;
    const Term *argument_table; /* instead: an array of their addresses */
} PendingLaunch;

static void read_shape(HostInterpreter *host, HostOperand shape, const Term *sides[3])
{
    const Scalar type = SCALAR_UNSIGNED;
    for (int64_t i = 0; i < 3; i++) {
        if (shape.type->shape == SHAPE_RECORD && shape.type->bytes == 12)
            sides[i] =
                state_load(&host->state, state_offset(&host->state, shape.term, 4 * i), type);
        else if (i > 0)
            sides[i] = term_integer(host->terms, type, 1);
        else if (shape.type->shape == SHAPE_NUMBER)
            sides[i] = term_cast(host->terms, type, host_load(host, shape));
        else
            sides[i] = term_input(host->terms, type, FROM_CALL);
    }
}

/* NULL past the last. Where the kernel is not known, what it is given must tell. */
static Type *parameter_type(const HostInterpreter *host, const PendingLaunch *pending,
                            const Function *kernel, size_t index)
{
    if (kernel)
        return index < kernel->params.count ? kernel->params.items[index]->type : NULL;
    if (!pending->argument_table)
        return index < pending->argument_count ? pending->arguments[index].type : NULL;
    const Cell *entry = state_peek(&host->state, pending->argument_table, 8 * (int64_t)index);
    const Object *variable = entry && entry->value ? object_of(term_core(entry->value)) : NULL;
    return variable ? variable->declared : NULL;
}

static void read_arguments(HostInterpreter *host, const PendingLaunch *pending, HostSite *site)
{
    State *state = &host->state;
    size_t count = site->kernel ? site->kernel->params.count : pending->argument_count;
    Type *type;
    for (size_t i = 0; (type = parameter_type(host, pending, site->kernel, i)); i++) {
        HostOperand given = host_unknown(host, type, FROM_CALL);
        if (pending->argument_table) {
            const Term *entry = state_offset(state, pending->argument_table, 8 * (int64_t)i);
            given = (HostOperand){state_load(state, entry, SCALAR_POINTER), true, type};
        } else if (pending->arguments && pending->argument_count >= count) {
            given = pending->arguments[pending->argument_count - count + i];
        }
        const Leaves *leaves = tree_leaves(host->tree, type);
        for (size_t j = 0; j < leaves->count; j++) {
            const Leaf *leaf = &leaves->items[j];
            const Term *value =
                type->shape == SHAPE_RECORD
                    ? state_load(state, state_offset(state, given.term, leaf->offset),
                                 leaf->type->scalar)
                    : term_cast(host->terms, leaf->type->scalar, host_load(host, given));
            VEC_PUSH(host->arena, &site->launch.arguments, value);
            if (leaf->type->shape == SHAPE_POINTER)
                VEC_PUSH(host->arena, &site->pointers, value);
        }
    }
}

void launch_doubt(HostInterpreter *host, HostSite *site)
{
    for (int i = 0; i < 3; i++) {
        site->launch.grid[i] = term_likely(host->terms, site->launch.grid[i], FROM_CHANGE);
        site->launch.block[i] = term_likely(host->terms, site->launch.block[i], FROM_CHANGE);
    }
    site->launch.shared_bytes = term_likely(host->terms, site->launch.shared_bytes, FROM_CHANGE);
    for (size_t i = 0; i < site->launch.arguments.count; i++)
        site->launch.arguments.items[i] =
            term_likely(host->terms, site->launch.arguments.items[i], FROM_CHANGE);
}

static bool same_value(const Term *a, const Term *b)
{
    if (a->has_value && b->has_value)
        return a->value.integer == b->value.integer && (term_is_exact(a) || !term_is_exact(b));
    return !a->has_value && !b->has_value;
}

/* Whether the later site tells nothing new. Iterations of a loop count only if their shapes differ.
 */
static bool repeats(const HostSite *earlier, const HostSite *later)
{
    bool same = earlier->kernel == later->kernel &&
                earlier->launch.target == later->launch.target &&
                same_value(earlier->launch.shared_bytes, later->launch.shared_bytes) &&
                (later->is_ruled_out || !earlier->is_ruled_out);
    for (int i = 0; same && i < 3; i++)
        same = same_value(earlier->launch.grid[i], later->launch.grid[i]) &&
               same_value(earlier->launch.block[i], later->launch.block[i]);
    if (earlier->loop != 0 && later->loop != 0)
        return same;
    for (size_t i = 0; same && i < later->launch.arguments.count; i++)
        same = same_value(earlier->launch.arguments.items[i], later->launch.arguments.items[i]);
    return same;
}

/* Whether the earlier site's one block was only the start of a count that their loop carries. */
static bool counts_blocks(const HostSite *earlier, const HostSite *later)
{
    const Term *first = earlier->launch.grid[0];
    return later->loop != 0 && term_is_exact(first) && first->value.integer == 1 &&
           (later->launch.grid[0]->sources & FROM_CHANGE);
}

static void claim_copies(HostInterpreter *host, HostSite *site, bool is_new)
{
    for (size_t i = 0; i < site->pointers.count; i++) {
        const Term *address = state_as_address(&host->state, site->pointers.items[i]);
        if (!address)
            continue;
        Object *object = object_of(address);
        if (object->bytes_copied_in && object->copied_in_loop == site->loop)
            site->launch.bytes_copied_in =
                term_sum(host->terms, site->launch.bytes_copied_in, object->bytes_copied_in);
        object->bytes_copied_in = NULL;
        object->last_user = is_new ? site : NULL;
        host_share_with_device(host, address);
    }
    host_let_device_run(host);
}

Guards launch_path_condition(HostInterpreter *host)
{
    Guards kept = {0};
    const Guards *guards = &host->state.guards;
    for (size_t i = 0; i < guards->count; i++)
        if (guards->items[i].kind != GUARD_PASSED ||
            !(guards->items[i].condition->sources & FROM_STATUS))
            VEC_PUSH(host->arena, &kept, guards->items[i]);
    return kept;
}

/* `target` is a kernel, or an input that another file may say more about. */
static void record_site(HostInterpreter *host, const PendingLaunch *pending, const Term *target)
{
    Arena *arena = host->arena;
    HostSite *site = arena_copy(arena, &pending->site, 1, sizeof *site);
    Function *kernel = site->kernel = function_of(target);
    host->state.uses++;
    site->loop = host->loop;
    site->launch.target = kernel ? NULL : target;
    site->launch.launcher = host->launcher;
    site->launch.lacks_main = !host->has_main;
    site->launch.needs_caller = host->for_callers;
    site->launch.is_detached = host->is_detached;
    site->launch.after_device_check = host->device_checked;
    site->launch.guards = launch_path_condition(host);
    for (size_t i = 0; i < site->launch.guards.count; i++) {
        const Term *condition = site->launch.guards.items[i].condition;
        site->is_ruled_out |= term_is_exact(condition) && !condition->value.integer;
    }
    read_arguments(host, pending, site);
    if (host->has_skipped)
        launch_doubt(host, site);

    uint64_t key = (uintptr_t)site->node ^ ((uintptr_t)target << 16) ^
                   (host->for_callers ? (uintptr_t)host->launcher << 8 : 0) ^ host->is_detached;
    HostSites *earlier = pointers_get(&host->sites_by_node, key);
    if (!earlier) {
        earlier = ARENA_NEW(arena, HostSites);
        pointers_put(arena, &host->sites_by_node, key, earlier);
    }
    /* A function is explored only for the launches that no ordinary run came to. */
    bool is_new = earlier->count < (host->exploring ? 1 : MAX_SITES_PER_CALL);
    for (size_t i = 0; is_new && i < earlier->count; i++) {
        is_new = !repeats(earlier->items[i], site);
        if (!is_new && counts_blocks(earlier->items[i], site)) {
            site->launch.names = earlier->items[i]->launch.names;
            earlier->items[i]->launch = site->launch;
        }
    }
    const HostFrame *outermost = host->frame;
    while (outermost->caller && outermost->caller->function)
        outermost = outermost->caller;
    site->runs_once = !site->loop && earlier->count == 0 && !host->exploring &&
                      outermost->function && text_equal(outermost->function->name, "main");
    if (earlier->count > 0)
        earlier->items[0]->runs_once = false;
    if (earlier->count == 0 && kernel)
        host->earned_steps += STEPS_PER_LAUNCH;
    if (is_new) {
        site->launch.names = host_visible_names(host);
        VEC_PUSH(arena, earlier, site);
        VEC_PUSH(arena, &host->sites, site);
    }
    claim_copies(host, site, is_new);
}

static void launch_each(HostInterpreter *host, const PendingLaunch *pending, const Term *kernel)
{
    kernel = term_core(kernel);
    State *state = &host->state;
    host->steps++;
    if (host_steps_spent(host) > 3 * RUN_STEPS)
        return;
    /* Plain C++ declares a kernel without __global__. */
    if (kernel->kind == TERM_FUNCTION && pending->argument_table &&
        elsewhere_defines(function_of(kernel)))
        function_of(kernel)->is_kernel = true;
    if (kernel->kind == TERM_INPUT ||
        (kernel->kind == TERM_FUNCTION && function_of(kernel)->is_kernel)) {
        record_site(host, pending, kernel);
    } else if (kernel->kind == TERM_LIKELY) {
        state_assume(state, term_input(host->terms, SCALAR_BOOL, FROM_CHANGE), GUARD_BRANCH);
        launch_each(host, pending, kernel->a);
        state->guards.count--;
    } else if (kernel->kind == TERM_SELECT) {
        for (int way = 0; way < 2; way++) {
            state_assume(state, way == 0 ? kernel->a : term_not(host->terms, kernel->a),
                         GUARD_BRANCH);
            launch_each(host, pending, way == 0 ? kernel->b : kernel->c);
            state->guards.count--;
        }
    }
}

static void note_reached(HostInterpreter *host, const Node *node)
{
    *intmap_slot(host->arena, &host->reached, clang_hashCursor(node->cursor)) = 1;
}

void launch_by_chevrons(HostInterpreter *host, const Node *node)
{
    const Term *kernel = host_value_of(host, node->callee);
    const Nodes *configuration = &node->body->parts;
    if (configuration->count < 3)
        return;
    PendingLaunch pending = {.site.node = node, .argument_count = node->parts.count};
    read_shape(host, host_evaluate(host, configuration->items[0]), pending.site.launch.grid);
    read_shape(host, host_evaluate(host, configuration->items[1]), pending.site.launch.block);
    pending.site.launch.shared_bytes = host_value_of(host, configuration->items[2]);
    HostOperand *arguments = ARENA_ARRAY(host->arena, HostOperand, node->parts.count);
    for (size_t i = 0; i < node->parts.count; i++)
        arguments[i] = host_evaluate(host, node->parts.items[i]);
    pending.arguments = arguments;
    if (host->state.dead)
        return;
    note_reached(host, node);
    launch_each(host, &pending, kernel);
}

/* cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream) */
static void launch_with_table(HostInterpreter *host, const HostCall *call)
{
    PendingLaunch pending = {.site.node = call->node, .argument_table = call_value(host, call, 3)};
    read_shape(host, call->arguments.items[1], pending.site.launch.grid);
    read_shape(host, call->arguments.items[2], pending.site.launch.block);
    pending.site.launch.shared_bytes = call_value(host, call, 4);
    pending.site.launch.is_cooperative =
        text_equal(call->function->name, "cudaLaunchCooperativeKernel");
    launch_each(host, &pending, call_value(host, call, 0));
}

/* A member of the structure that an argument points to. */
static HostOperand configured(HostInterpreter *host, const HostCall *call, size_t argument,
                              const char *name)
{
    Type *record = call->arguments.items[argument].type->element;
    Member member;
    if (!record || !tree_find_member(host->tree, record, name, &member))
        return host_unknown(host, call->node->type, FROM_CALL);
    return (HostOperand){
        state_offset(&host->state, call_value(host, call, argument), member.offset), true,
        member.type};
}

/* Each attribute is a 32-bit id and, 8 bytes in, a union of values. */
static void read_attributes(HostInterpreter *host, const HostCall *call, LaunchSite *launch)
{
    State *state = &host->state;
    HostOperand list = configured(host, call, 0, "attrs");
    const Term *count = host_load(host, configured(host, call, 0, "numAttrs"));
    if (list.type->shape != SHAPE_POINTER || !term_is_exact(count))
        return;
    for (int64_t i = 0; i < count->value.integer && i < MAX_LAUNCH_ATTRIBUTES; i++) {
        const Term *attribute =
            state_offset(state, host_load(host, list), i * list.type->element->bytes);
        const Term *id = state_load(state, attribute, SCALAR_UNSIGNED), *values[3];
        for (int64_t d = 0; d < 3; d++)
            values[d] =
                state_load(state, state_offset(state, attribute, 8 + (4 * d)), SCALAR_UNSIGNED);
        if (term_is_exact(id) && id->value.integer == CLUSTER_LAUNCH_ATTRIBUTE)
            memcpy((void *)launch->cluster, (const void *)values, sizeof values);
        if (term_is_exact(id) && id->value.integer == COOPERATIVE_LAUNCH_ATTRIBUTE)
            launch->is_cooperative = term_is_exact(values[0]) && values[0]->value.integer;
    }
}

/* cudaLaunchKernelEx(&config, kernel, arguments...) */
static void launch_with_config(HostInterpreter *host, const HostCall *call)
{
    PendingLaunch pending = {{call->node}, call->arguments.items + 2, call->arguments.count - 2};
    if (text_ends_with(call->function->name, "C"))
        pending = (PendingLaunch){{call->node}, .argument_table = call_value(host, call, 2)};
    read_shape(host, configured(host, call, 0, "gridDim"), pending.site.launch.grid);
    read_shape(host, configured(host, call, 0, "blockDim"), pending.site.launch.block);
    pending.site.launch.shared_bytes =
        host_load(host, configured(host, call, 0, "dynamicSmemBytes"));
    read_attributes(host, call, &pending.site.launch);
    launch_each(host, &pending, call_value(host, call, 1));
}

/* cudaGraphAddKernelNode(&node, graph, dependencies, dependency_count, &parameters) */
static void launch_in_graph(HostInterpreter *host, const HostCall *call)
{
    PendingLaunch pending = {.site.node = call->node};
    pending.argument_table = host_load(host, configured(host, call, 4, "kernelParams"));
    read_shape(host, configured(host, call, 4, "gridDim"), pending.site.launch.grid);
    read_shape(host, configured(host, call, 4, "blockDim"), pending.site.launch.block);
    pending.site.launch.shared_bytes = host_load(host, configured(host, call, 4, "sharedMemBytes"));
    launch_each(host, &pending, host_load(host, configured(host, call, 4, "func")));
}

static bool names_kernel(HostInterpreter *host, const Term *value, Function **kernel)
{
    if (!value->has_function)
        return false;
    TermList parts = term_parts(host->arena, value);
    for (size_t i = 0; i < parts.count; i++)
        if (function_of(parts.items[i]) && function_of(parts.items[i])->is_kernel)
            *kernel = function_of(parts.items[i]);
    return *kernel != NULL;
}

/* wrapper(..., kernel, grid, block, [shared_bytes, ...] arguments...) */
static bool launch_with_wrapper(HostInterpreter *host, const HostCall *call)
{
    Function *kernel = NULL;
    size_t at = 0, count = call->arguments.count;
    while (at + 2 < count && !names_kernel(host, call_value(host, call, at), &kernel))
        at++;
    if (!kernel)
        return false;
    const HostOperand *rest = call->arguments.items + at + 3;
    PendingLaunch pending = {{call->node}, rest, count - at - 3};
    read_shape(host, rest[-2], pending.site.launch.grid);
    read_shape(host, rest[-1], pending.site.launch.block);
    bool has_shared =
        pending.argument_count > kernel->params.count && rest[0].type->shape == SHAPE_NUMBER;
    pending.site.launch.shared_bytes =
        has_shared ? host_load(host, rest[0]) : term_integer(host->terms, SCALAR_LONG, 0);
    launch_escape_kernel(host, call_value(host, call, at));
    launch_each(host, &pending, call_value(host, call, at));
    return true;
}

static void note_opt_in(HostInterpreter *host, const Term *function, const Term *bytes)
{
    TermList parts = term_parts(host->arena, function);
    for (size_t i = 0; i < parts.count; i++)
        if (function_of(parts.items[i]))
            VEC_PUSH(host->arena, &host->opt_ins, (OptInCall){function_of(parts.items[i]), bytes});
}

void launch_escape_kernel(HostInterpreter *host, const Term *value)
{
    if (value->has_function)
        note_opt_in(host, value, NULL);
}

static void set_attribute(HostInterpreter *host, const HostCall *call)
{
    const Term *function = call_value(host, call, 0), *attribute = call_value(host, call, 1);
    host->allows_large_clusters |=
        !term_is_exact(attribute) || attribute->value.integer == LARGE_CLUSTERS_ATTRIBUTE;
    if (term_is_exact(attribute) && attribute->value.integer != MAX_DYNAMIC_SHARED_ATTRIBUTE)
        return;
    note_opt_in(host, function, term_is_exact(attribute) ? call_value(host, call, 2) : NULL);
    if (term_core(function)->kind != TERM_FUNCTION &&
        (!function->has_function || term_core(function)->kind != TERM_SELECT))
        VEC_PUSH(host->arena, &host->opt_ins, (OptInCall){0});
}

static bool is_wrapper(const Job *job, const Function *function)
{
    for (size_t i = 0; i < job->launch_wrappers.count; i++) {
        const char *name = job->launch_wrappers.items[i], *colon = strrchr(name, ':');
        if (text_equal(colon ? colon + 1 : name, function->name))
            return true;
    }
    return false;
}

static const struct {
    const char *name;
    size_t least_arguments;
    void (*apply)(HostInterpreter *host, const HostCall *call);
} runtime_functions[] = {
    {"cudaLaunchKernel", 4, launch_with_table},
    {"cudaLaunchCooperativeKernel", 4, launch_with_table},
    {"cudaLaunchKernelEx", 2, launch_with_config},
    {"cudaLaunchKernelExC", 3, launch_with_config},
    {"cudaGraphAddKernelNode", 5, launch_in_graph},
    {"cudaFuncSetAttribute", 3, set_attribute},
    {"cuFuncSetAttribute", 3, set_attribute},
};

/* Its index in the table, or the table's length. */
static size_t find_runtime_function(const Node *call)
{
    size_t i = call->function->is_system && text_starts_with(call->function->name, "cu")
                   ? 0
                   : COUNT_OF(runtime_functions);
    while (i < COUNT_OF(runtime_functions) &&
           (!text_equal(call->function->name, runtime_functions[i].name) ||
            call->parts.count < runtime_functions[i].least_arguments))
        i++;
    return i;
}

bool launch_is_noted(const HostInterpreter *host, const Node *call)
{
    if (call->kind == NODE_LAUNCH || !call->function)
        return call->kind == NODE_LAUNCH;
    return find_runtime_function(call) < COUNT_OF(runtime_functions) ||
           is_wrapper(host->job, call->function);
}

bool launch_by_call(HostInterpreter *host, const HostCall *call)
{
    if (!launch_is_noted(host, call->node))
        return false;
    note_reached(host, call->node);
    size_t known = find_runtime_function(call->node);
    if (known == COUNT_OF(runtime_functions))
        return launch_with_wrapper(host, call);
    runtime_functions[known].apply(host, call);
    return true;
}
