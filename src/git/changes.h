/* What differs between a work tree and a commit. Private to this folder. */
#pragma once

#include "git/open.h"

/* Adds to the set paths each absolute path beneath top that differs from HEAD, or from HEAD's merge
 * base with ref, which may be NULL. Submodules and nested repositories are entered. */
gboolean work_tree_changes(RepoCache *cache, const char *top, const char *ref, GHashTable *paths,
                           GError **error);
