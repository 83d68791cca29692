/* The interpreter of host code. It runs a function on terms, taking both ways at a branch that the
 * source does not decide, and notes each launch that it passes.
 *
 * statements.c and expressions.c walk the tree, objects.c makes and copies values, calls.c enters
 * functions, library.c and runtime.c stand in for the C++ library and the CUDA runtime, and
 * launch.c records the sites. */
#ifndef WARPLINT_FRONT_HOST_MACHINE_MACHINE_H
#define WARPLINT_FRONT_HOST_MACHINE_MACHINE_H

#include "front/host/machine/state.h"
#include "front/host/tree/tree.h"
#include "result/job.h"

enum { MAX_CALL_DEPTH = 24 };
/* After this many steps, a run enters only functions that lead to a launch or return a number;
 * after twice as many, none. */
enum { RUN_STEPS = 100000 };
/* In place of a variable's id, for the `this` that a lambda captured. */
#define CAPTURED_THIS UINT32_MAX

/* One scalar of one parameter. */
typedef struct {
    uint32_t param;
    const Leaf *leaf;
    const Term *value;
} SiteArgument;

/* One launch of one kernel, on one path through the host code. */
typedef struct Site {
    const Node *node;
    Function *kernel;
    const Term *grid[3], *block[3], *shared_bytes;
    VEC(SiteArgument) arguments;
    Guards guards;
    bool is_ruled_out;       /* by a condition whose value the source gives */
    bool after_device_check; /* the program may have stopped because of what GPU it found */
    uint32_t loop;           /* the innermost around it; 0 if none */
    const Term *bytes_copied_in, *bytes_copied_out; /* NULL if none were seen */
} Site;

typedef VEC(Site *) Sites;

/* cudaFuncAttributeMaxDynamicSharedMemorySize. */
typedef struct {
    Function *kernel;  /* NULL: it could be any */
    const Term *bytes; /* NULL: unknown */
} OptInCall;

typedef struct Frame {
    Function *function;
    const Term *self;
    Join returns;
    Join *breaks, *continues;
    bool has_jumped; /* by goto */
    unsigned depth;
    unsigned summaries; /* loops that are being summarised */
} Frame;

typedef struct {
    Arena *arena;
    const Job *job;
    Terms *terms;
    Tree *tree;
    State state;
    Frame *frame;
    uint64_t steps, earlier_steps; /* of this run, and of those before it */

    bool exploring; /* takes even the branches that the source rules out */
    bool globals_in_doubt, external_globals_in_doubt; /* even those that are not yet initialised */
    bool in_loop_head;   /* what is stored there is a counter, which no setting replaces */
    bool device_checked; /* a path has ended because of what GPU the program found */
    bool has_skipped;    /* code, for lack of steps: no value is certain any more */
    uint32_t loop, loop_count;
    VEC(Variable *) globals;
    VEC(Object *) device_visible;
    IntMap copies;   /* a closure's type and a variable -> the address of its copy */
    IntMap closures; /* a closure's type -> its NODE_LAMBDA */

    Sites sites;
    IntMap sites_by_node; /* -> Sites */
    IntMap reached;       /* the calls that have been run, by their cursors' hashes */
    VEC(OptInCall) opt_ins;
} Machine;

/* A value, or the place that holds one. A record or an array is always a place. */
typedef struct {
    const Term *term;
    bool is_place;
    Type *type;
} Operand;

typedef struct {
    const Node *node;
    Function *function; /* NULL if unknown */
    const Term *self;   /* the address of a method's object */
    VEC(Operand) arguments;
} Call;

/* statements.c */
void machine_run(Machine *machine, const Node *statement);
/* Whether only one way needs to be taken at this condition. */
bool machine_decides(const Machine *machine, const Term *condition);
/* Ends the path: the program stops, or throws. */
void machine_stop(Machine *machine);

/* expressions.c */
Operand machine_evaluate(Machine *machine, const Node *expression);
const Term *machine_value_of(Machine *machine, const Node *expression);
const Term *machine_condition(Machine *machine, const Node *expression);

/* objects.c */
/* The value of a scalar, or the address of anything else. */
const Term *machine_load(Machine *machine, Operand operand);
/* The same as an operand, which later writes do not change if it is a scalar. */
Operand machine_loaded(Machine *machine, Operand operand);
/* The place of one of the elements that start at an address. */
Operand machine_element(Machine *machine, const Term *start, Type *element, const Term *index);
/* Its address, after giving it a place if it has none. */
const Term *machine_place(Machine *machine, Operand operand);
Operand machine_unknown(Machine *machine, Type *type, unsigned sources);
Operand machine_temporary(Machine *machine, Type *type);
Operand machine_value(Machine *machine, Type *type, const Term *value);
void machine_assign(Machine *machine, const Term *address, Type *type, Operand value);
void machine_initialise(Machine *machine, const Term *address, Type *type, const Node *value);
/* Applies the default values of a record's members. */
void machine_construct(Machine *machine, const Term *address, Type *record);
/* Gives the variable new storage and a value; without a value it holds an unknown. */
void machine_bind(Machine *machine, Variable *variable, const Operand *value);
void machine_declare(Machine *machine, Variable *variable, const Node *value);
const Term *machine_address_of(Machine *machine, Variable *variable);
/* Code that we cannot see has run. */
void machine_doubt_globals(Machine *machine, bool private_ones_too);

/* calls.c */
/* A constructor builds its object in `storage`, or in a temporary if that is NULL. */
Operand machine_call(Machine *machine, const Node *node, const Term *storage);
Operand machine_enter(Machine *machine, const Call *call);
/* Runs a lambda as code that we cannot see would: any number of times, on unknown arguments. */
void machine_run_callback(Machine *machine, const Node *lambda);
/* The operand is handed to code that we cannot see, which may change it unless it is const. */
void machine_expose(Machine *machine, Operand operand, bool kept);
/* The value of an argument, or an unknown if there are too few. */
const Term *call_value(Machine *machine, const Call *call, size_t index);

/* library.c and runtime.c: each says whether it knew the function. */
bool library_call(Machine *machine, const Call *call, Operand *result);
bool runtime_call(Machine *machine, const Call *call, Operand *result);
/* The device may write there whenever it runs: managed, pinned or mapped memory. */
void machine_share_with_device(Machine *machine, const Term *pointer);
void machine_let_device_run(Machine *machine);
/* The start and the count of the elements of an array, a list or a vector; NULL if unknown. */
const Term *library_elements(Machine *machine, Operand range, const Term **count);
/* Afterwards both have the same elements. */
void library_move_vector(Machine *machine, Operand to, Operand from);

/* launch.c */
void launch_by_chevrons(Machine *machine, const Node *node);
/* A launch function of the runtime, a configured wrapper, or cudaFuncSetAttribute. */
bool launch_by_call(Machine *machine, const Call *call);
/* Whether the call is a launch, or one of those functions. */
bool launch_is_noted(const Machine *machine, const Node *call);
/* Code that we cannot see has the function, and may raise its limit if it is a kernel. */
void launch_expose_kernel(Machine *machine, const Term *value);

#endif
