/* The host's memory as the interpreter sees it: objects of cells that hold terms, with a journal
 * of writes so that several paths can be run from one state and then merged. */
#ifndef WARPLINT_FRONT_HOST_MEMORY_H
#define WARPLINT_FRONT_HOST_MEMORY_H

#include "front/host/term.h"

typedef struct Cell {
    struct Object *object;
    const Term *value;   /* NULL until it is written */
    const Term *initial; /* what it holds before that; NULL until someone asks */
    struct Cell *next;   /* in its object */
    uint32_t visit;
} Cell;

typedef struct Object {
    uint32_t id, visit;
    bool is_const, is_global;
    bool escaped; /* code that we cannot see may hold its address */
    Cell *cells;

    bool is_allocation;          /* made for the device, so its start is aligned */
    const Term *bytes;           /* NULL if unknown */
    const Term *bytes_copied_in; /* since a kernel last used it */
    uint32_t copied_in_loop;
    struct Site *last_user;
} Object;

typedef struct {
    Cell *cell;
    const Term *value;
} Write;

typedef VEC(Write) Writes;

typedef enum {
    GUARD_BRANCH,
    GUARD_LOOP,
    GUARD_PASSED, /* the other way has returned or left the program */
} GuardKind;

/* A condition that holds on the current path. */
typedef struct {
    const Term *condition;
    GuardKind kind;
} Guard;

typedef VEC(Guard) Guards;

typedef struct {
    Arena *arena;
    Terms *terms;
    IntMap cells, pointees;
    Writes journal; /* with the values that were overwritten */
    Guards guards;
    bool dead; /* the path has ended: nothing runs until a join resumes */
    VEC(Object *) escaped;
    uint32_t object_count, visit;
    /* While a global is initialised, older objects below this id are read as they first were. */
    uint32_t read_initial_below;
} Memory;

Object *memory_new_object(Memory *memory);
const Term *memory_start_of(Memory *memory, Object *object);
/* Any pointer as a TERM_ADDRESS: an unknown one points to an object of its own. A choice of
 * addresses, or a likely one, gives NULL. */
const Term *memory_as_address(Memory *memory, const Term *pointer);
const Term *memory_advance(Memory *memory, const Term *pointer, const Term *bytes);
const Term *memory_offset(Memory *memory, const Term *pointer, int64_t bytes);

const Term *memory_load(Memory *memory, const Term *pointer, Scalar type);
void memory_store(Memory *memory, const Term *pointer, const Term *value);
/* Makes the writes since a length of the journal hold on every path. */
void memory_commit(Memory *memory, size_t journal_count);

/* The object may have been overwritten. */
void memory_doubt_object(Memory *memory, Object *object);
/* Likewise what the pointer points to, and all that this leads to. */
void memory_doubt(Memory *memory, const Term *pointer);
/* Code that we cannot see may keep the pointer, and write through it whenever it runs. */
void memory_escape(Memory *memory, const Term *pointer);
void memory_doubt_escaped(Memory *memory);

typedef struct {
    Guards guards;
    Writes writes;
    const Term *result;
} Arrival;

/* A place where paths meet: the end of an if, a loop or a function. */
typedef struct {
    size_t journal_count, guard_count;
    uint32_t first_object;
    VEC(Arrival) arrivals;
} Join;

Join join_begin(const Memory *memory);
/* Ends the current path at the join. `result` may be NULL. */
void join_arrive(Memory *memory, Join *join, const Term *result);
/* Goes back to the state at join_begin, to run another path. */
void join_rewind(Memory *memory, const Join *join);
/* Merges the current path, if alive, with those that arrived, and returns their merged result. */
const Term *join_finish(Memory *memory, Join *join, const Term *result);
/* Rewinds, and doubts each cell that the path changed. Says whether any was certain before. */
bool join_widen(Memory *memory, const Join *join);
/* Doubts each cell that the path changed, without rewinding. */
void join_doubt_changes(Memory *memory, const Join *join);

void memory_assume(Memory *memory, const Term *condition, GuardKind kind);

#endif
