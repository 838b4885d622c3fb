/* The functions that have changed since HEAD, and that no test runs. */
#pragma once

#include "impact/impact.h"
#include "loop/files.h"

typedef struct {
    Files *files;
    Impact *impact;
    Git *git;
    GHashTable *uncommitted; /* the set of the paths that may differ from HEAD */
} UntestedSources;

/* An array of objects with `file`, `line` and `function`, which the caller frees. A source that no
 * test loads has no line. It names nothing that a test may have run unseen. */
cJSON *untested_list(const UntestedSources *sources);

/* The Hunk by which a file differs from HEAD, which the caller frees. NULL if it is no text. */
GArray *uncommitted_hunks(Git *git, const char *path);
