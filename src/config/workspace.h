/* npm, Yarn and pnpm workspaces, and the project root that follows from them. */
#pragma once

#include "base/glob.h"

typedef struct {
    GPtrArray *members;  /* Glob, for each member's package.json. Empty if this is no workspace */
    GPtrArray *excluded; /* Glob, likewise */
    gboolean nests;      /* as under Yarn, a member may have members of its own */
} Workspace;

/* The files that workspace_read looks at, by name; NULL-ended. */
extern const char *const workspace_files[];

Workspace *workspace_read(const char *dir, GError **error);
void workspace_free(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_free)

/* manifest is the path of a package.json. */
gboolean workspace_has_member(const Workspace *workspace, const char *manifest);

/* The workspace that cwd belongs to, else its nearest package, else cwd. The caller frees it. */
char *workspace_find_root(const char *cwd, GStrv *warnings);
