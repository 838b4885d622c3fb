/* The Node that runs the tests: the first on PATH. */
#pragma once

#include <glib.h>

typedef struct {
    char *path;
    char *version; /* "v22.15.0" */
    guint major, minor;
} NodeJs;

/* Asks it for its version, unless the cache has that, so it may be slow. Fails when it is missing
 * or too old. */
NodeJs *nodejs_find(const char *cache_dir, GError **error);
NodeJs *nodejs_copy(const NodeJs *node);
void nodejs_free(NodeJs *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NodeJs, nodejs_free)

gboolean nodejs_is_at_least(const NodeJs *node, guint major, guint minor);
