/* What changed between two texts of a module, as far as it hints at the tests that will notice. */
#pragma once

#include "compile/source_map.h"

/* One changed stretch. */
typedef struct {
    Position first, last; /* in the earlier text */
    char *declared;       /* the name of the top-level declaration that holds it; may be NULL */
} Change;

typedef struct {
    GArray *hunks;   /* Hunk */
    GArray *changes; /* Change. Those of comments and blank lines are left out */
    GPtrArray
        *words; /* the literals and names that the earlier text had there, and no longer has */
} Edit;

Edit *edit_new(const char *before, const char *after);
void edit_free(Edit *edit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Edit, edit_free)

/* Where a line of the later text was in the earlier. Both count from 1. */
guint edit_line_before(const Edit *edit, guint line);
