/* Which of a tree's files and tests a client's patterns name. */
#pragma once

#include "tree/tree.h"

/* pattern is a file, FILE:LINE, a folder, a glob or a part of a path, as seen from cwd. Adds TestId
 * to ids, and returns whether it names any. */
gboolean named_find(const Tree *tree, const char *pattern, const char *cwd, GArray *ids);
