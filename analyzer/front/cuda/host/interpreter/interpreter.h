/* The interpreter of host code. It runs a function on terms, taking both ways at a branch that the
 * source does not decide, and notes each launch that it passes.
 *
 * statements.c and expressions.c walk the tree, objects.c makes and copies values, calls.c enters
 * functions, library.c and runtime.c stand in for the C++ library and the CUDA runtime,
 * tensors.c for PyTorch, launch.c records the sites, and elsewhere.c the calls to other files. */
#ifndef WARPLINT_FRONT_CUDA_HOST_INTERPRETER_INTERPRETER_H
#define WARPLINT_FRONT_CUDA_HOST_INTERPRETER_INTERPRETER_H

#include "analysis/launch/substitution.h"
#include "front/cuda/host/interpreter/state.h"
#include "front/cuda/host/tree/tree.h"
#include "result/job.h"

enum { MAX_CALL_DEPTH = 24 };
/* After this many steps, a run enters only functions that lead to a launch or return a number;
 * after twice as many, none. Each launch that is reached for the first time earns more, so that a
 * dispatch among thousands of instantiations runs to its end. */
enum { RUN_STEPS = 100000, STEPS_PER_LAUNCH = 1000 };
/* In place of a variable's id, for the `this` that a lambda captured. */
#define CAPTURED_THIS UINT32_MAX

/* A launch site, with what the interpreter needs to know of it. */
typedef struct HostSite {
    const Node *node;
    Function *kernel; /* NULL if the site has a target instead */
    LaunchSite launch;
    TermList pointers; /* among its arguments */
    bool is_ruled_out; /* by a condition whose value the source gives */
    uint32_t loop;     /* the innermost around it; 0 if none */
    bool runs_once;    /* main comes to it once, in no loop */
} HostSite;

typedef VEC(HostSite *) HostSites;

/* cudaFuncAttributeMaxDynamicSharedMemorySize. */
typedef struct {
    Function *kernel;  /* NULL: it could be any */
    const Term *bytes; /* NULL: unknown */
} OptInCall;

typedef struct {
    CallSite site;
    const Function *callee; /* NULL for an element of a table */
    bool is_repeat;         /* so that it matters only for its results */
} ForeignCall;

typedef struct HostFrame {
    Function *function;
    const Term *self;
    Join returns;
    Join *breaks, *continues;
    bool has_jumped; /* by goto */
    unsigned depth;
    unsigned summaries; /* loops that are being summarised */
    const struct HostFrame *caller;
    const Term *result; /* where each return puts a plain structure */
} HostFrame;

typedef struct {
    Arena *arena;
    const Job *job;
    Terms *terms;
    Tree *tree;
    State state;
    HostFrame *frame;
    uint64_t steps, earlier_steps; /* of this run, and of those before it */
    uint64_t earned_steps;         /* by this run */

    bool exploring;            /* takes even the branches that the source rules out */
    const Node *called_object; /* of the latest call: a lambda there needs no exploring apart */
    bool globals_clobbered,
        external_globals_clobbered; /* even those that are not yet initialised */
    bool in_loop_head;   /* what is stored there is a counter, which no setting replaces */
    bool device_checked; /* a path has ended because of what GPU the program found */
    bool has_skipped;    /* code, for lack of steps: no value is certain any more */
    uint32_t loop, loop_count;
    VEC(Variable *) globals;
    VEC(Object *) device_visible;
    IntMap copies;   /* a closure's type and a variable -> the address of its copy */
    IntMap closures; /* a closure's type -> its NODE_LAMBDA */

    HostSites sites;
    IntMap sites_by_node; /* -> HostSites */
    IntMap reached;       /* the calls that have been run, by their cursors' hashes */
    VEC(OptInCall) opt_ins;
    bool allows_large_clusters;
    bool has_main;

    const char
        *launcher;    /* the symbol of the function where this run began, if others can call it */
    bool for_callers; /* this run is only for its callers in other files */
    bool is_detached; /* so are the sites of this run */
    VEC(ForeignCall) calls;

    VEC(struct TensorShape *) tensors;
    IntMap tensors_by_handle;
    IntMap distances; /* two objects -> the input that says how far apart they are */
} HostInterpreter;

static inline uint64_t host_steps_spent(const HostInterpreter *host)
{
    return host->steps > host->earned_steps ? host->steps - host->earned_steps : 0;
}

/* A value, or the place that holds one. A record or an array is always a place. */
typedef struct {
    const Term *term;
    bool is_place;
    Type *type;
} HostOperand;

typedef struct {
    const Node *node;
    Function *function; /* NULL if unknown */
    const Term *self;   /* the address of a method's object */
    VEC(HostOperand) arguments;
} HostCall;

/* statements.c */
void host_run(HostInterpreter *host, const Node *statement);
/* Whether only one way needs to be taken at this condition. */
bool host_decides(const HostInterpreter *host, const Term *condition);
/* Ends the path: the program stops, or throws. */
void host_stop(HostInterpreter *host);

/* expressions.c */
HostOperand host_evaluate(HostInterpreter *host, const Node *expression);
const Term *host_value_of(HostInterpreter *host, const Node *expression);
const Term *host_condition(HostInterpreter *host, const Node *expression);

/* objects.c */
/* The value of a scalar, or the address of anything else. */
const Term *host_load(HostInterpreter *host, HostOperand operand);
/* The same as an operand, which later writes do not change if it is a scalar. */
HostOperand host_loaded(HostInterpreter *host, HostOperand operand);
/* The place of one of the elements that start at an address. */
HostOperand host_element(HostInterpreter *host, const Term *start, Type *element,
                         const Term *index);
/* Its address, after giving it a place if it has none. */
const Term *host_place(HostInterpreter *host, HostOperand operand);
HostOperand host_unknown(HostInterpreter *host, Type *type, unsigned sources);
HostOperand host_temporary(HostInterpreter *host, Type *type);
HostOperand host_value(HostInterpreter *host, Type *type, const Term *value);
void host_assign(HostInterpreter *host, const Term *address, Type *type, HostOperand value);
void host_initialise(HostInterpreter *host, const Term *address, Type *type, const Node *value);
/* Applies the default values of a record's members. */
void host_construct(HostInterpreter *host, const Term *address, Type *record);
/* Gives the variable new storage and a value; without a value it holds an unknown. */
void host_bind(HostInterpreter *host, Variable *variable, const HostOperand *value);
void host_declare(HostInterpreter *host, Variable *variable, const Node *value);
const Term *host_address_of(HostInterpreter *host, Variable *variable);
/* Code that we cannot see has run. */
void host_clobber_globals(HostInterpreter *host, bool private_ones_too);

/* calls.c */
/* A constructor builds its object in `storage`, or in a temporary if that is NULL. */
HostOperand host_call(HostInterpreter *host, const Node *node, const Term *storage);
HostOperand host_enter(HostInterpreter *host, const HostCall *call);
/* Runs a lambda as code that we cannot see would: any number of times, on unknown arguments. */
void host_run_callback(HostInterpreter *host, const Node *lambda);
/* The operand is handed to code that we cannot see, which may change it unless it is const. */
void host_escape(HostInterpreter *host, HostOperand operand, bool kept);
/* The value of an argument, or an unknown if there are too few. */
const Term *call_value(HostInterpreter *host, const HostCall *call, size_t index);

/* library.c and runtime.c: each says whether it knew the function. */
bool library_call(HostInterpreter *host, const HostCall *call, HostOperand *result);
bool runtime_call(HostInterpreter *host, const HostCall *call, HostOperand *result);
/* The device may write there whenever it runs: managed, pinned or mapped memory. */
void host_share_with_device(HostInterpreter *host, const Term *pointer);
void host_let_device_run(HostInterpreter *host);
/* The start and the count of the elements of an array, a list or a vector; NULL if unknown. */
const Term *library_elements(HostInterpreter *host, HostOperand range, const Term **count);
/* Without `elements`, they are new and unknown. */
void library_set_vector(HostInterpreter *host, HostOperand vector, const Term *count,
                        const Term *elements);
/* Afterwards both have the same elements. */
void library_move_vector(HostInterpreter *host, HostOperand to, HostOperand from);

/* parameters.c */
/* One scalar that a function is given: a parameter, or a member of one or of its object. */
typedef struct {
    const char *name;  /* "n", "p.width", "p->width" */
    const char *place; /* the same for a function's definition and its calls: "1+8", "this+0" */
    const Cell *cell;
    bool is_number;
} HostScalar;

typedef VEC(HostScalar) HostScalars;

/* Those of a running or finished function that anything has read or written. `self` may be NULL. */
HostScalars host_parameter_scalars(HostInterpreter *host, const Function *function,
                                   const Term *self);
/* Gives the name to a value that is a plain copy of an input. */
void host_name_input(const Term *value, const char *name, bool replaces);

/* What the functions that are running call their numbers, the innermost first. */
NamedTerms host_visible_names(HostInterpreter *host);

/* elsewhere.c */
/* Whether it is host code that another file of the project may define. */
bool elsewhere_defines(const Function *function);
/* Whether it looks like a function that works out a launch's shape, such as a rounded quotient. */
bool elsewhere_gives_size(const Function *function);
/* Whether it may return a kernel, alone or in a small structure. */
bool elsewhere_gives_kernel(HostInterpreter *host, const Function *function);
/* The scalars of such a function's result, by offset. Any other has none. */
NamedTerms elsewhere_results(HostInterpreter *host, const Function *function, const Term *result);
/* Notes a call of a function that another file may define, before it has any effect. */
void elsewhere_note_call(HostInterpreter *host, const HostCall *call, const Term *result);
/* The places in a global that hold pointers to functions, as the leaves of its type. */
Leaves elsewhere_table_slots(HostInterpreter *host, const Variable *global);
const char *elsewhere_slot_symbol(HostInterpreter *host, const Variable *global, const Leaf *slot);
/* Fills a global that another file defines with the results of calls. */
void elsewhere_fill_table(HostInterpreter *host, const Variable *global);

/* tensors.c */
bool tensors_call(HostInterpreter *host, const HostCall *call, HostOperand *result);
/* Once all runs are done: ties the counts and strides of each tensor to its sizes, and returns the
 * names of all three. */
NamedTerms tensors_conclude(HostInterpreter *host, Substitution *substitution);

/* tensor_map.c: says whether the call was one of cuTensorMapEncodeTiled. */
bool tensor_map_call(HostInterpreter *host, const HostCall *call);

/* launch.c */
/* The conditions of the current path, but for the checks that CUDA calls succeeded. */
Guards launch_path_condition(HostInterpreter *host);
/* Makes its shape and its arguments no more than likely. */
void launch_doubt(HostInterpreter *host, HostSite *site);
void launch_by_chevrons(HostInterpreter *host, const Node *node);
/* A launch function of the runtime, a configured wrapper, or cudaFuncSetAttribute. */
bool launch_by_call(HostInterpreter *host, const HostCall *call);
/* Whether the call is a launch, or one of those functions. */
bool launch_is_noted(const HostInterpreter *host, const Node *call);
/* Code that we cannot see has the function, and may raise its limit if it is a kernel. */
void launch_escape_kernel(HostInterpreter *host, const Term *value);

#endif
