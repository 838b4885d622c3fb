/* What the files of src/tree share. */
#pragma once

#include "tree/tree.h"

/* The top bits of every id are those of its file's, so an id from the command line leads to its
 * file without any test having been read. */
#define ID_FILE_MASK G_GUINT64_CONSTANT(0xffff000000000000)

struct Tree {
    char *root_dir, *cwd;
    Node *root;
    GHashTable *nodes; /* TestId * to Node */
    gboolean is_shuffled;
    guint64 shape_version;
    GArray *scope;      /* TestId */
    GHashTable *scoped; /* the set of pointers into scope */
    char *scope_notice;
};

/* Makes a node and puts it at index among parent's children. */
Node *tree_insert(Tree *tree, Node *parent, guint index, TestId id, NodeKind kind,
                  const char *title);

/* Frees node and all beneath it, without touching its parent. */
void tree_discard(Tree *tree, Node *node);

/* Moves the scope from within node, which is about to go, to its parent. */
void scope_evacuate(Tree *tree, const Node *node);

/* Counts a node into the tallies above it, when it is new or its change is over. */
void node_end_change(Node *node);
