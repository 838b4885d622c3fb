/* The part of a tree that runs. An empty scope is everything. */
#pragma once

#include "tree/tree.h"

/* The scope's nodes, in the order given. None lies within another. An id from the command line may
 * not be in the tree until its file has been read. */
const TestId *scope_ids(const Tree *tree, guint *count);

void scope_set(Tree *tree, const TestId *ids, guint count);

/* Whether node is in the scope. An error is, when the file or suite that it broke reaches it. */
gboolean scope_holds(const Tree *tree, const Node *node);

/* Whether node is in the scope or has a part of the scope beneath it. */
gboolean scope_reaches(const Tree *tree, const Node *node);

Tally scope_tally(const Tree *tree);

/* The value for --scope, or NULL for everything. The caller frees it. */
char *scope_argument(const Tree *tree);

/* Whether id is in the scope, yet in no file that has been read or may still hold it. */
gboolean scope_is_unmatched(const Tree *tree, TestId id);

/* The one file that would hold an unmatched id, or NULL. */
const Node *scope_find_holder(const Tree *tree, TestId id);

/* What to tell the user if a scoped node has disappeared since the last call, or NULL. The caller
 * frees it. */
char *scope_take_notice(Tree *tree);
