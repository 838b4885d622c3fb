/* Which paths a work tree ignores. Private to this folder. */
#pragma once

#include "git/open.h"

/* Whether the rules ignore path, which lies beneath top, and nothing tracked is at or under it. */
gboolean work_tree_ignores(git_repository *repository, const char *top, const char *path,
                           gboolean is_dir);
