/* Which paths a work tree tracks or ignores. Private to this folder. */
#pragma once

#include "git/open.h"

/* Whether something tracked is at or under path, which lies beneath top. */
gboolean work_tree_tracks(git_repository *repository, const char *top, const char *path);

/* Whether the rules ignore path, which lies beneath top, and nothing tracked is at or under it. */
gboolean work_tree_ignores(git_repository *repository, const char *top, const char *path,
                           gboolean is_dir);
