#include "select/named.h"

#include <string.h>

#include "base/glob.h"
#include "base/path.h"

typedef struct {
    guint line;
    GArray *ids;
} Search;

static gboolean add_at_line(Node *node, gpointer data)
{
    const Search *search = data;
    if (node->line == search->line && node->kind != NODE_ERROR)
        g_array_append_val(search->ids, node->id);
    return TRUE;
}

/* The lines of an outdated file may have moved, so it is taken whole. */
static void add_file(const Node *file, guint line, GArray *ids)
{
    guint before = ids->len;
    if (line && file->file->listing == FRESHNESS_CURRENT)
        node_walk(file, add_at_line, &(Search){line, ids});
    if (ids->len == before)
        g_array_append_val(ids, file->id);
}

gboolean named_find(const Tree *tree, const char *pattern, const char *cwd, GArray *ids)
{
    guint line = 0, before = ids->len;
    g_autofree char *name = path_split_line(pattern, &line);
    g_autofree char *given = g_canonicalize_filename(name, cwd), *real = path_real(given);
    gboolean exists = g_file_test(given, G_FILE_TEST_EXISTS);
    g_autoptr(Glob) glob = !exists && glob_has_magic(name) ? glob_new(name, cwd, NULL) : NULL;
    g_autoptr(GPtrArray) files = tree_list_files(tree);
    for (guint i = 0; i < files->len; i++) {
        const Node *file = files->pdata[i];
        const char *path = file->file->path;
        gboolean is_named = exists ? path_is_within(path, given) || path_is_within(path, real)
                            : glob ? glob_matches(glob, path)
                                   : path_is_within(path, cwd) && strstr(path + strlen(cwd), name);
        if (is_named && !file->file->in_every_scope)
            add_file(file, line, ids);
    }
    return ids->len > before;
}
