#include "explain/since_pass.h"

#include "program/inputs.h"
#include "store/texts.h"

/* Takes before, which may be NULL. */
static void add_file(Edits *edits, const EditSources *sources, const char *path, char *before)
{
    g_autofree char *after = repo_ignores(sources->git, path, FALSE) ? NULL : texts_read_file(path);
    if (before && after)
        edits_add_file(edits, path, before, after);
    else
        edits_add_unknown(edits, path);
    g_free(before);
}

static void add_recorded(Edits *edits, const EditSources *sources, const GArray *versions,
                         Disk *disk)
{
    for (guint i = 0; i < versions->len; i++) {
        const FileVersion *old = &g_array_index(versions, FileVersion, i);
        Hash now = entry_fingerprint(disk_lookup(disk, old->path), ASPECT_CONTENT);
        if (!hash_equal(now, old->version))
            add_file(edits, sources, old->path, texts_find(sources->cache_dir, old->version));
    }
}

/* A file that HEAD lacks is no edit by itself: the line that uses it is. */
static void add_uncommitted(Edits *edits, const EditSources *sources, Program *program)
{
    g_autoptr(GPtrArray) entries = program_list_files(program);
    for (guint i = 0; sources->uncommitted && i < entries->len; i++) {
        const char *path = ((const Entry *)entries->pdata[i])->path;
        char *before = g_hash_table_contains(sources->uncommitted, path)
                           ? repo_head_text(sources->git, path, TEXT_MOST_BYTES)
                           : NULL;
        if (before)
            add_file(edits, sources, path, before);
    }
}

Edits *edits_since_pass(const EditSources *sources, const Node *test, Program *program, TestKey key)
{
    Edits *edits = edits_new();
    const GArray *versions = last_passes_find(sources->passes, test);
    if (versions)
        add_recorded(edits, sources, versions, graph_resolver(program_graph(program))->disk);
    else
        add_uncommitted(edits, sources, program);
    edits_rank(edits, sources->impact, key);
    return edits;
}
