/* What has changed among a test's inputs since it last passed or, failing a record, since HEAD. */
#pragma once

#include "explain/edits.h"
#include "explain/last_pass.h"

typedef struct {
    LastPasses *passes;
    Impact *impact;
    Git *git;
    GHashTable *uncommitted; /* the set of the paths that may differ from HEAD, or NULL */
    const char *cache_dir;
} EditSources;

/* program is that of the test's file, and is loaded. The edits are ranked. */
Edits *edits_since_pass(const EditSources *sources, const Node *test, Program *program,
                        TestKey key);
