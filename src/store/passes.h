/* Recorded passes, for --cached. One is named by its file's program identity, so going back to an
 * earlier state of the files finds the pass from then. */
#pragma once

#include "base/hash.h"
#include "store/rows.h"

typedef struct {
    GStrv variables; /* the names of those that it read */
    Hash values;     /* of those */
    GArray *nodes;   /* StoredNode */
    GVariant *storage;
} Pass;

void pass_record(const char *cache_dir, Hash identity, const Node *file, char *const *variables,
                 Hash values);

/* NULL when there is none. */
Pass *pass_find(const char *cache_dir, Hash identity);
void pass_free(Pass *pass);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pass, pass_free)
