/* Git's rule for the repositories of other users. Private to this folder. */
#pragma once

#include <glib.h>

/* Whether the user owns the work tree and its git folder, or has named the tree in the global or
 * system safe.directory. libgit2 must have started. */
gboolean work_tree_is_trusted(const char *top, const char *git_dir);
