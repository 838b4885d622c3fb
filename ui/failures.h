/* Finding failures in the tree. A failure here is a test or an error whose last result, current or
 * not, was one. */
#pragma once

#include "tree/tree.h"

/* Accepts NULL. */
gboolean node_is_failure(const Node *node);

/* node itself or the first failure beneath it. NULL when there is none, or node is NULL. */
const Node *failure_within(const Node *node);

/* The failures at and beneath node, in the tree's order. The caller frees the array. */
GPtrArray *failures_within(const Node *node);

/* The next failure after from (step 1) or before it (step -1), wrapping round. from may be NULL. */
const Node *failure_beside(const Tree *tree, const Node *from, int step);

/* The latest thing that went wrong in node, or NULL. */
const Failure *node_last_failure(const Node *node);

/* Where to open an editor: the failing line, else the declaration. file is borrowed, and NULL for
 * a package. */
Place node_place(const Node *node);

/* All about node's failure as plain text. The caller frees it. */
char *failure_report(const Tree *tree, const Node *node);
