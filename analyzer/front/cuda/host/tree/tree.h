/* Host code as a small tree of our own. libclang's cursors are slow to revisit and leave much
 * unsaid, so each function is translated once, when it is first needed. */
#ifndef WARPLINT_FRONT_CUDA_HOST_TREE_TREE_H
#define WARPLINT_FRONT_CUDA_HOST_TREE_TREE_H

#include "analysis/launch/term.h"
#include "front/cuda/cursors.h"
#include "front/cuda/problem.h"

typedef enum {
    SHAPE_OPAQUE, /* void, or a type that we do not follow */
    SHAPE_NUMBER,
    SHAPE_POINTER,
    SHAPE_REFERENCE,
    SHAPE_ARRAY,
    SHAPE_RECORD,
    SHAPE_FUNCTION,
} TypeShape;

/* Classes that are modelled rather than interpreted. */
typedef enum {
    CLASS_PLAIN,
    CLASS_DIM3,
    CLASS_VECTOR,        /* std::vector, thrust::host_vector */
    CLASS_DEVICE_VECTOR, /* thrust::device_vector */
    CLASS_ARRAY,         /* std::array */
    CLASS_VIEW,          /* c10::ArrayRef */
    CLASS_TENSOR,        /* at::Tensor, which is a handle */
    CLASS_ACCESSOR,      /* PyTorch's packed accessors: a pointer, the sizes and the strides */
} Class;

typedef struct Type Type;

typedef struct {
    const char *name;
    Type *type;
    int64_t offset;
    CXCursor cursor;
} Member;

/* A scalar within a type. */
typedef struct {
    const char *path; /* ".size.x", "[2]"; empty for the type itself */
    Type *type;
    int64_t offset;
} Leaf;

typedef VEC(Leaf) Leaves;

struct Type {
    CXType handle;
    uint32_t id; /* a record shares it with its const form */
    TypeShape shape;
    Scalar scalar;
    bool is_const;
    int64_t bytes; /* 0 if unknown */
    Type *element; /* what it points or refers to, or is an array of */
    Class model;

    /* Filled in by tree_members and tree_leaves. */
    bool has_members, has_leaves;
    bool has_constructor;   /* one that the user wrote */
    bool has_many_bases;    /* so that the place of each is unknown */
    bool lacks_leaves;      /* it has more scalars than are listed */
    bool holds_constructed; /* a part of it has a constructor that sets we know not what */
    VEC(Member) members;    /* the base, without a name, comes first */
    Leaves leaves;
};

typedef struct Node Node;
typedef VEC(Node *) Nodes;

typedef struct Variable {
    CXCursor cursor;
    uint32_t id;
    const char *name;
    Type *type;
    bool is_global;      /* or a static local */
    bool is_external;    /* other files can name it */
    bool is_managed;     /* kernels can change it */
    const Term *address; /* of its storage, in the latest run of its declaration */
} Variable;

typedef struct {
    const char *member; /* empty for the base; NULL where a constructor delegates */
    Node *value;
} Initialiser;

typedef struct Function {
    FunctionSymbol linked; /* has no symbol until tree_symbol gives it one */
    CXCursor cursor;       /* the definition, if there is one */
    const char *name;
    Type *owner; /* of a method that is not static */
    Type *result;
    bool is_system, is_library; /* in a system header; and in a namespace such as std */
    bool is_kernel, is_device, is_constructor, is_const;
    bool copies; /* a copy or move that the compiler wrote */
    VEC(Variable *) params;
    bool has_attributes, never_returns; /* filled in by tree_never_returns */

    /* Filled in by tree_body. */
    bool has_tree, has_errors;
    Node *body; /* NULL if there is none */
    VEC(Initialiser) initialisers;
    VEC(struct Function *) callees;
    Nodes calls;

    /* Kept by the interpreter and by sites.c. */
    bool running, entered, was_start, leads_to_launch;
    bool leads_elsewhere; /* to a call of a function of another file */
} Function;

/* NULL unless the term is a function. */
static inline Function *function_of(const Term *term)
{
    return (Function *)term->function;
}

typedef enum {
    NODE_UNKNOWN,  /* its parts are evaluated, and whatever they name may change */
    NODE_CONSTANT, /* `constant` */
    NODE_VARIABLE,
    NODE_CAPTURED, /* `variable`, as a lambda copied it */
    NODE_FUNCTION,
    NODE_THIS,
    NODE_MEMBER, /* at `offset` in the object, or in what it points to */
    NODE_INDEX,
    NODE_CAST,
    NODE_UNARY,
    NODE_BINARY,
    NODE_CHOICE, /* ?: */
    NODE_LIST,   /* {...} */
    NODE_NAMED,  /* .name = value, in a list */
    NODE_NEW,
    NODE_LAMBDA, /* the parts are what it copies; `body` */
    NODE_CALL,   /* `function`, else `callee`; a method's object comes first */
    NODE_LAUNCH, /* `callee` with the parts as arguments, configured by the parts of `body` */

    NODE_BLOCK,
    NODE_DECLARE, /* `variable`, with a value if there is a part */
    NODE_IF,      /* `start`, `condition`, `body`, `otherwise` */
    NODE_LOOP,    /* `start`; then each time `renew`, `condition`, `body`, `step` */
    NODE_DO,
    NODE_RANGE,  /* `variable`, NULL for structured bindings, over `start`; `body` */
    NODE_SWITCH, /* `start`, `condition`; the parts are labels and statements, side by side */
    NODE_CASE,   /* `constant`; NULL for default */
    NODE_BREAK,
    NODE_CONTINUE,
    NODE_RETURN,
    NODE_GOTO,
    NODE_LABEL,
    NODE_THROW,
} NodeKind;

struct Node {
    NodeKind kind;
    int operation; /* libclang's, for an operator */
    CXCursor cursor;
    Type *type;
    Nodes parts;
    Node *callee, *start, *renew, *condition, *step, *body, *otherwise;
    const Term *constant;
    Variable *variable;
    Function *function;
    const char *name;
    int64_t offset;
    bool through_reference; /* a member that is a reference */
    bool is_cut_short;      /* a list too long to keep */
    bool is_virtual;
};

typedef struct {
    Arena *arena;
    Terms *terms;
    CXTranslationUnit unit;
    IntMap types, declarations;
    uint32_t type_count, variable_count;
    VEC(Loc) errors;
    bool is_c; /* it is read as C++ all the same */
    bool has_instances;
    IntMap offsets;   /* of fields, in bits */
    IntMap instances; /* a function template -> Cursors */
} Tree;

Tree *tree_new(Arena *arena, Terms *terms, CXTranslationUnit unit, const Problems *errors);

Type *tree_type(Tree *tree, CXType handle);
/* `element` may be NULL. */
Type *tree_pointer_to(Tree *tree, Type *element);
void tree_members(Tree *tree, Type *record);
/* Only the first few of a large array or record. */
const Leaves *tree_leaves(Tree *tree, Type *type);
/* The member of this name, in the record or its base, with its offset from the record's start. */
bool tree_find_member(Tree *tree, Type *record, const char *name, Member *member);

static inline bool type_is_scalar(const Type *type)
{
    return type->shape == SHAPE_NUMBER || type->shape == SHAPE_POINTER;
}

/* A vector, a std::array or a view, whose `element` is set. */
static inline bool type_is_container(const Type *type)
{
    return type->model >= CLASS_VECTOR && type->model <= CLASS_VIEW;
}

static inline bool type_points_to_function(const Type *type)
{
    return type->shape == SHAPE_POINTER && type->element->shape == SHAPE_FUNCTION;
}

/* cudaLaunchKernel takes its kernel as a `const void *`. */
static inline bool type_may_be_kernel(const Type *type)
{
    return type_points_to_function(type) ||
           (type->shape == SHAPE_POINTER && type->element->handle.kind == CXType_Void);
}

Variable *tree_variable(Tree *tree, CXCursor declaration);
Function *tree_function(Tree *tree, CXCursor declaration);
/* The instances that a name in a braced list may stand for, going by its integer arguments. */
Cursors tree_instances_named(Tree *tree, Arena *arena, CXCursor name);
/* Empty for a declaration with an error. */
const char *tree_symbol(Tree *tree, Function *function);
/* Whether it is declared not to return. */
bool tree_never_returns(Tree *tree, Function *function);
/* NULL if the file has no definition. */
Node *tree_body(Tree *tree, Function *function);
/* The initial or default value of a variable, parameter or member; NULL if it has none. */
Node *tree_initial_value(Tree *tree, CXCursor declaration);

/* What the compiler makes of an expression or a constant's declaration; NULL if nothing. */
const Term *tree_fold(Tree *tree, CXCursor cursor, const Type *type);

#endif
