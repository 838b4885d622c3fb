#include "program/installed.h"

#include <string.h>

#include "base/path.h"
#include "base/sealed.h"
#include "program/graph_private.h"

static const SealedFormat set_format = {1, "aay"};

/* Counted. */
struct Installed {
    Hash key; /* of its names */
    Graph *graph;
    GPtrArray *entries;
    gboolean is_saved;
};

/* From the root, if it lies there, so that a set serves another checkout. */
static const char *name_of(const Graph *graph, const char *path)
{
    return path_is_within(path, graph->root) ? path + strlen(graph->root) + 1 : path;
}

static Entry *take_in(Graph *graph, const char *path, gint64 began_ns)
{
    Entry *entry = disk_lookup(graph->resolver.disk, path);
    if (!entry->is_installed && MIN(entry->stamp.changed_ns, entry->modified_ns) > began_ns)
        entry->revised_at = graph->installed_revised_at = ++graph->clock;
    entry->is_installed = TRUE;
    return entry;
}

Installed *installed_get(Graph *graph, GHashTable *paths, gint64 began_ns)
{
    guint count = 0;
    g_autofree char **list = (char **)g_hash_table_get_keys_as_array(paths, &count);
    if (count == 0)
        return NULL;
    Hash key = {0};
    for (guint i = 0; i < count; i++)
        key = hash_add(key, hash_text(name_of(graph, list[i])));
    Installed *set = g_hash_table_lookup(graph->installed_sets, &key.low);
    if (set)
        return g_rc_box_acquire(set);

    set = g_rc_box_new(Installed);
    *set = (Installed){key, graph, g_ptr_array_sized_new(count)};
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(set->entries, take_in(graph, list[i], began_ns));
    g_hash_table_insert(graph->installed_sets, &set->key.low, set);
    return set;
}

static void clear_set(gpointer data)
{
    Installed *set = data;
    g_hash_table_remove(set->graph->installed_sets, &set->key.low);
    g_ptr_array_unref(set->entries);
}

void installed_unref(Installed *set)
{
    if (set)
        g_rc_box_release_full(set, clear_set);
}

static Entry *entry_at(const Installed *set, guint index)
{
    return set->entries->pdata[index];
}

void installed_list(const Installed *set, GHashTable *paths)
{
    for (guint i = 0; set && i < set->entries->len; i++)
        g_hash_table_add(paths, g_strdup(entry_at(set, i)->path));
}

gboolean installed_has(const Installed *set, const Entry *entry)
{
    return set && g_ptr_array_find(set->entries, entry, NULL);
}

const Entry *installed_changed_since(const Installed *set, guint64 clock)
{
    if (!set || set->graph->installed_revised_at <= clock)
        return NULL;
    for (guint i = 0; i < set->entries->len; i++) {
        if (entry_at(set, i)->revised_at > clock)
            return entry_at(set, i);
    }
    return NULL;
}

Hash installed_hash(const Installed *set)
{
    Hash sum = {0};
    for (guint i = 0; set && i < set->entries->len; i++) {
        Entry *entry = entry_at(set, i);
        sum = hash_add(sum, hash_join_text(entry_fingerprint(entry, ASPECT_CONTENT),
                                           name_of(set->graph, entry->path)));
    }
    return sum;
}

static char *set_path(const char *cache_dir, Hash key)
{
    return g_build_filename(cache_dir, "installed", hash_hex(key).text, NULL);
}

Hash installed_save(Installed *set, const char *cache_dir)
{
    if (!set || set->is_saved)
        return set ? set->key : (Hash){0};
    set->is_saved = TRUE;
    g_autoptr(GPtrArray) names = g_ptr_array_sized_new(set->entries->len);
    for (guint i = 0; i < set->entries->len; i++)
        g_ptr_array_add(names, (char *)name_of(set->graph, entry_at(set, i)->path));
    g_ptr_array_sort(names, path_compare);
    g_autofree char *path = set_path(cache_dir, set->key);
    sealed_write(path, &set_format,
                 g_variant_new_bytestring_array((const char *const *)names->pdata, names->len));
    return set->key;
}

Installed *installed_restore(Graph *graph, Hash key, const char *cache_dir)
{
    Installed *set = g_hash_table_lookup(graph->installed_sets, &key.low);
    if (set)
        return g_rc_box_acquire(set);
    g_autofree char *path = set_path(cache_dir, key);
    g_autoptr(GVariant) stored = sealed_read(path, &set_format, NULL);
    g_autofree const char **names = stored ? g_variant_get_bytestring_array(stored, NULL) : NULL;
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const char **name = names; name && *name; name++)
        g_hash_table_add(paths, g_canonicalize_filename(*name, graph->root));
    return installed_get(graph, paths, G_MAXINT64);
}
