/* A file's suites and tests, with their results, as they are stored. */
#pragma once

#include "tree/tree.h"

/* One array of numbers and one block of texts. A GVariant for each node would take ten times as
 * long to read, which is most of an unchanged --cached run. */
#define ROWS_TYPE "(a(duuuuyy)ay)"

typedef struct {
    guint parent; /* its index plus one; 0 is the file */
    NodeKind kind;
    Status status;
    guint line, column, assertions;
    double duration_ms;
    const char *title;
    const char *message; /* the start of its first failure's, or empty */
} StoredNode;

/* Returns a floating ROWS_TYPE. Without with_failures it has no message, and no title of an error
 * row, since a runner may put anything there. */
GVariant *rows_pack(const Node *file, gboolean with_failures);

/* The same rows without those texts, floating, or NULL if they have none. */
GVariant *rows_drop_failures(GVariant *packed);

/* Returns an array of StoredNode, parents first, whose texts belong to packed. It ends before the
 * first row that makes no sense. */
GArray *rows_unpack(GVariant *packed);
