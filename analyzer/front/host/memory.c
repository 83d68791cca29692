#include "front/host/memory.h"

#include "front/host/pointers.h"

/* A pointer that is a choice among more than about this many is treated as unknown. */
enum { MAX_CHOICE_DEPTH = 4 };

Object *memory_new_object(Memory *memory)
{
    Object *object = ARENA_NEW(memory->arena, Object);
    object->id = ++memory->object_count;
    return object;
}

const Term *memory_start_of(Memory *memory, Object *object)
{
    return term_address(memory->terms, object, term_integer(memory->terms, SCALAR_LONG, 0));
}

static bool is_simple_choice(const Term *pointer, unsigned depth)
{
    pointer = term_core(pointer);
    if (pointer->kind != TERM_SELECT)
        return true;
    return depth > 0 && is_simple_choice(pointer->b, depth - 1) &&
           is_simple_choice(pointer->c, depth - 1);
}

const Term *memory_as_address(Memory *memory, const Term *pointer)
{
    pointer = term_core(pointer);
    if (pointer->kind == TERM_ADDRESS)
        return pointer;
    if (pointer->kind == TERM_LIKELY ||
        (pointer->kind == TERM_SELECT && is_simple_choice(pointer, MAX_CHOICE_DEPTH)))
        return NULL;
    Object *object = pointers_get(&memory->pointees, pointer->id);
    if (!object) {
        object = memory_new_object(memory);
        object->is_global = true; /* it was there before we came across it */
        pointers_put(memory->arena, &memory->pointees, pointer->id, object);
        if (pointer->kind != TERM_INPUT)
            memory_escape(memory, pointer);
        object->escaped = true;
        VEC_PUSH(memory->arena, &memory->escaped, object);
    }
    return memory_start_of(memory, object);
}

const Term *memory_advance(Memory *memory, const Term *pointer, const Term *bytes)
{
    Terms *terms = memory->terms;
    const Term *address = memory_as_address(memory, pointer);
    if (address)
        return term_address(terms, address->object,
                            term_apply(terms, TERM_ADD, SCALAR_LONG, address->a, bytes));
    pointer = term_core(pointer);
    if (pointer->kind == TERM_LIKELY)
        return term_likely(terms, memory_advance(memory, pointer->a, bytes), pointer->sources);
    return term_select(terms, pointer->a, memory_advance(memory, pointer->b, bytes),
                       memory_advance(memory, pointer->c, bytes));
}

const Term *memory_offset(Memory *memory, const Term *pointer, int64_t bytes)
{
    if (bytes == 0)
        return pointer;
    return memory_advance(memory, pointer, term_integer(memory->terms, SCALAR_LONG, bytes));
}

static Cell *cell_at(Memory *memory, Object *object, int64_t offset)
{
    uint64_t key = pointers_key(object->id, (uint32_t)offset);
    Cell *cell = pointers_get(&memory->cells, key);
    if (!cell) {
        cell = ARENA_NEW(memory->arena, Cell);
        *cell = (Cell){.object = object, .next = object->cells};
        object->cells = cell;
        pointers_put(memory->arena, &memory->cells, key, cell);
    }
    return cell;
}

static const Term *held_by(const Cell *cell)
{
    return cell->value ? cell->value : cell->initial;
}

static void write_cell(Memory *memory, Cell *cell, const Term *value)
{
    if (cell->value == value)
        return;
    VEC_PUSH(memory->arena, &memory->journal, (Write){cell, cell->value});
    cell->value = value;
}

static const Term *read_cell(Memory *memory, Cell *cell, Scalar type)
{
    bool as_at_first = cell->object->is_global && cell->object->id < memory->read_initial_below;
    const Term *value = as_at_first ? cell->initial : held_by(cell);
    if (!value)
        value = cell->initial = term_input(memory->terms, type, FROM_CALLER);
    if (value->type.bits != type.bits || value->type.is_real != type.is_real)
        return term_input(memory->terms, type, FROM_CHANGE);
    return term_cast(memory->terms, type, value);
}

const Term *memory_load(Memory *memory, const Term *pointer, Scalar type)
{
    Terms *terms = memory->terms;
    const Term *address = memory_as_address(memory, pointer);
    if (address) {
        /* An element at an unknown index is likely to resemble the first. */
        const Term *offset = address->a;
        Cell *cell =
            cell_at(memory, address->object, offset->has_value ? offset->value.integer : 0);
        const Term *value = read_cell(memory, cell, type);
        return term_is_exact(offset) ? value
                                     : term_likely(terms, value, offset->sources | FROM_CHANGE);
    }
    pointer = term_core(pointer);
    if (pointer->kind == TERM_LIKELY)
        return term_likely(terms, memory_load(memory, pointer->a, type), pointer->sources);
    return term_select(terms, pointer->a, memory_load(memory, pointer->b, type),
                       memory_load(memory, pointer->c, type));
}

/* A value that someone may have replaced. Zero and below are more often placeholders than sizes. */
static const Term *doubted(Memory *memory, const Term *value)
{
    const Term *usual = value->kind == TERM_LIKELY ? value->a : value;
    if (usual->has_value && usual->value.real <= 0 && value->type.bits > 1)
        return term_input(memory->terms, value->type, FROM_CHANGE);
    return term_likely(memory->terms, value, FROM_CHANGE);
}

void memory_doubt_object(Memory *memory, Object *object)
{
    for (Cell *cell = object->cells; cell && !object->is_const; cell = cell->next)
        if (cell->value || (cell->initial && cell->initial->kind != TERM_INPUT))
            write_cell(memory, cell, doubted(memory, held_by(cell)));
}

typedef enum { REACH_OBJECT, REACH_ALL, REACH_AND_KEEP } Reach;

static void doubt_reachable(Memory *memory, const Term *pointer, Reach reach)
{
    if (!pointer || !pointer->has_address)
        return;
    TermList parts = pointer->kind == TERM_ADDRESS ? (TermList){&pointer, 1}
                                                   : term_parts(memory->arena, pointer);
    for (size_t i = 0; i < parts.count; i++) {
        Object *object = parts.items[i]->object;
        if (!object || object->visit == memory->visit)
            continue;
        object->visit = memory->visit;
        if (reach == REACH_AND_KEEP && !object->escaped) {
            object->escaped = true;
            VEC_PUSH(memory->arena, &memory->escaped, object);
        }
        for (const Cell *cell = object->cells; cell && reach != REACH_OBJECT; cell = cell->next)
            doubt_reachable(memory, held_by(cell), reach);
        memory_doubt_object(memory, object);
    }
}

static void doubt_from(Memory *memory, const Term *pointer, Reach reach)
{
    Object *pointee = pointers_get(&memory->pointees, term_core(pointer)->id);
    if (pointee)
        memory_doubt_object(memory, pointee);
    memory->visit++;
    doubt_reachable(memory, pointer, reach);
}

void memory_doubt(Memory *memory, const Term *pointer)
{
    doubt_from(memory, pointer, REACH_ALL);
}

void memory_escape(Memory *memory, const Term *pointer)
{
    doubt_from(memory, pointer, REACH_AND_KEEP);
}

void memory_doubt_escaped(Memory *memory)
{
    for (size_t i = 0; i < memory->escaped.count; i++)
        memory_doubt_object(memory, memory->escaped.items[i]);
}

void memory_store(Memory *memory, const Term *pointer, const Term *value)
{
    const Term *address = memory_as_address(memory, pointer);
    if (address && term_is_exact(address->a)) {
        write_cell(memory, cell_at(memory, address->object, address->a->value.integer), value);
        return;
    }
    doubt_from(memory, pointer, REACH_OBJECT);
    if (value->has_address)
        memory_escape(memory, value);
}

void memory_commit(Memory *memory, size_t journal_count)
{
    while (memory->journal.count > journal_count) {
        Cell *cell = memory->journal.items[--memory->journal.count].cell;
        cell->initial = held_by(cell);
        cell->value = NULL;
    }
}

void memory_assume(Memory *memory, const Term *condition, GuardKind kind)
{
    VEC_PUSH(memory->arena, &memory->guards, (Guard){condition, kind});
}

Join join_begin(const Memory *memory)
{
    return (Join){memory->journal.count, memory->guards.count, memory->object_count + 1};
}

/* The cells written since the join began, each once, with their values now. */
static Writes writes_since(Memory *memory, const Join *join)
{
    Writes writes = {0};
    memory->visit++;
    for (size_t i = join->journal_count; i < memory->journal.count; i++) {
        Cell *cell = memory->journal.items[i].cell;
        if (cell->visit != memory->visit)
            VEC_PUSH(memory->arena, &writes, (Write){cell, cell->value});
        cell->visit = memory->visit;
    }
    return writes;
}

void join_arrive(Memory *memory, Join *join, const Term *result)
{
    if (memory->dead)
        return;
    Arrival arrival = {.writes = writes_since(memory, join), .result = result};
    for (size_t i = join->guard_count; i < memory->guards.count; i++)
        VEC_PUSH(memory->arena, &arrival.guards, memory->guards.items[i]);
    VEC_PUSH(memory->arena, &join->arrivals, arrival);
    memory->dead = true;
}

void join_rewind(Memory *memory, const Join *join)
{
    while (memory->journal.count > join->journal_count) {
        const Write *undone = &memory->journal.items[--memory->journal.count];
        undone->cell->value = undone->value;
    }
    memory->guards.count = join->guard_count;
    memory->dead = false;
}

static bool is_older(const Object *object, const Join *join)
{
    return object->id < join->first_object || object->is_global;
}

static const Term *condition_of(Memory *memory, const Arrival *arrival)
{
    const Term *all = NULL;
    for (size_t i = 0; i < arrival->guards.count; i++) {
        const Term *condition = arrival->guards.items[i].condition;
        all = all ? term_apply(memory->terms, TERM_AND, SCALAR_BOOL, all, condition) : condition;
    }
    return all ? all : term_input(memory->terms, SCALAR_BOOL, FROM_CHANGE);
}

/* Either value may be missing, where a path left the cell without one. */
static const Term *choose(Memory *memory, const Term *condition, const Term *yes, const Term *no,
                          bool both_needed)
{
    if (yes && no)
        return term_select(memory->terms, condition, yes, no);
    const Term *only = yes ? yes : no;
    if (!only || !both_needed ||
        (term_is_exact(condition) && condition->value.integer == (yes != NULL)))
        return only;
    return term_likely(memory->terms, only, condition->sources | FROM_CHANGE);
}

/* Merges one more path into `merged`. Memory is as it was when the join began. */
static void merge_arrival(Memory *memory, const Join *join, const Arrival *path, Arrival *merged)
{
    const Term *condition = condition_of(memory, path);
    IntMap on_path = {0};
    for (size_t i = 0; i < path->writes.count; i++)
        pointers_put(memory->arena, &on_path, (uintptr_t)path->writes.items[i].cell,
                     &path->writes.items[i]);
    memory->visit++;
    for (size_t i = 0; i < merged->writes.count; i++)
        merged->writes.items[i].cell->visit = memory->visit;
    for (size_t i = 0; i < path->writes.count; i++) {
        Cell *cell = path->writes.items[i].cell;
        if (cell->visit != memory->visit)
            VEC_PUSH(memory->arena, &merged->writes, (Write){cell, held_by(cell)});
    }
    for (size_t i = 0; i < merged->writes.count; i++) {
        Write *write = &merged->writes.items[i];
        const Write *other = pointers_get(&on_path, (uintptr_t)write->cell);
        write->value = choose(memory, condition, other ? other->value : held_by(write->cell),
                              write->value, is_older(write->cell->object, join));
    }
    merged->result = choose(memory, condition, path->result, merged->result, true);
}

const Term *join_finish(Memory *memory, Join *join, const Term *result)
{
    if (join->arrivals.count > 0) {
        join_arrive(memory, join, result);
        join_rewind(memory, join);
        Arrival merged = *VEC_LAST(&join->arrivals);
        for (size_t i = join->arrivals.count - 1; i-- > 0;)
            merge_arrival(memory, join, &join->arrivals.items[i], &merged);
        for (size_t i = 0; i < merged.writes.count; i++)
            write_cell(memory, merged.writes.items[i].cell, merged.writes.items[i].value);
        for (size_t i = 0; join->arrivals.count == 1 && i < merged.guards.count; i++)
            VEC_PUSH(memory->arena, &memory->guards, merged.guards.items[i]);
        result = merged.result;
    }
    for (size_t i = join->guard_count; i < memory->guards.count; i++)
        memory->guards.items[i].kind = GUARD_PASSED;
    return result;
}

bool join_widen(Memory *memory, const Join *join)
{
    Writes writes = memory->dead ? (Writes){0} : writes_since(memory, join);
    join_rewind(memory, join);
    bool widened = false;
    for (size_t i = 0; i < writes.count; i++) {
        Cell *cell = writes.items[i].cell;
        const Term *before = held_by(cell), *after = writes.items[i].value;
        if (!is_older(cell->object, join) || !after || before == after)
            continue;
        const Term *likely = term_likely(memory->terms, before ? before : after, FROM_CHANGE);
        widened |= before && likely != before;
        write_cell(memory, cell, likely);
    }
    return widened;
}

void join_doubt_changes(Memory *memory, const Join *join)
{
    Writes writes = writes_since(memory, join);
    for (size_t i = 0; i < writes.count; i++)
        if (writes.items[i].value && !writes.items[i].cell->object->is_const)
            write_cell(memory, writes.items[i].cell, doubted(memory, writes.items[i].value));
}
