/* A YAML file as a tree whose nodes know their place, and the checks that its readers share. */
#ifndef WARPLINT_CONFIG_DOCUMENT_H
#define WARPLINT_CONFIG_DOCUMENT_H

#include "base/error.h"
#include "base/loc.h"
#include "base/text.h"

typedef enum { NODE_EMPTY, NODE_SCALAR, NODE_LIST, NODE_MAP } NodeKind;

typedef struct Node Node;

struct Node {
    NodeKind kind;
    const char *key;  /* that it, or the list that holds it, stands under; NULL for the root */
    Loc at;           /* of a map's member: that of its key */
    const char *text; /* of a scalar */
    VEC(const Node *) members;
};

/* Errors, here and below, read "PATH:LINE:COLUMN: cause". */
const Node *document_read(Arena *arena, const char *path, Error *error);
const Node *document_parse(Arena *arena, const char *path, const char *utf8, Error *error);

/* Always false. */
bool node_fail(const Node *node, Error *error, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Always false: `word` is no known `what`, and the nearest of `known` is suggested. */
bool node_fail_unknown(Arena *arena, const Node *node, const char *what, const char *word,
                       const Strings *known, Error *error);

/* An empty node passes for an empty list or map. */
bool node_expect(const Node *node, NodeKind kind, Error *error);
/* A map with no keys but these, which end in NULL. */
bool node_expect_keys(Arena *arena, const Node *node, const char *const *keys, Error *error);
/* NULL if the map lacks the key. */
const Node *node_member(const Node *map, const char *key);

/* Each of these leaves its result alone if the node is NULL. */
bool node_text(const Node *node, const char **text, Error *error);
bool node_number(const Node *node, double least, double most, double *value, Error *error);
bool node_count(const Node *node, uint32_t least, uint32_t *value, Error *error);
/* Appends a list of scalars, or a single one. */
bool node_strings(Arena *arena, const Node *node, Strings *strings, Error *error);

/* The node of the string that `node_strings` gives at this index. */
const Node *node_item(const Node *node, size_t index);

/* Appends text as a quoted YAML scalar. */
void document_quote(Text *out, const char *text);

#endif
