#include "explain/last_pass.h"

#include "base/path.h"
#include "base/sealed.h"
#include "program/inputs.h"

/* For each state of the files: their paths with their versions, and the tests that passed in it. */
static const SealedFormat format = {1, "a(a(ay(tt))at)"};

struct LastPasses {
    char *root, *cache_dir;
    Impact *impact;
    GHashTable *records; /* the TestId of a file to a table from TestId to FileVersion arrays */
    GHashTable *unsaved; /* the set of the TestId of files */
};

static GHashTable *id_table_new(GDestroyNotify free_value)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, free_value);
}

static void id_table_put(GHashTable *table, TestId id, gpointer value)
{
    g_hash_table_insert(table, g_memdup2(&id, sizeof id), value);
}

LastPasses *last_passes_new(const char *root, const char *cache_dir, Impact *impact)
{
    const LastPasses passes = {g_strdup(root), g_strdup(cache_dir), impact,
                               id_table_new((GDestroyNotify)g_hash_table_unref),
                               id_table_new(NULL)};
    return g_memdup2(&passes, sizeof passes);
}

void last_passes_free(LastPasses *passes)
{
    g_hash_table_unref(passes->records);
    g_hash_table_unref(passes->unsaved);
    g_free(passes->root);
    g_free(passes->cache_dir);
    g_free(passes);
}

static void clear_version(gpointer version)
{
    g_ref_string_release(((FileVersion *)version)->path);
}

static GArray *versions_new(void)
{
    GArray *versions = g_array_new(FALSE, FALSE, sizeof(FileVersion));
    g_array_set_clear_func(versions, clear_version);
    return versions;
}

static void add_version(GArray *versions, const char *path, Hash version)
{
    g_array_append_vals(versions, &(FileVersion){g_ref_string_new_intern(path), version}, 1);
}

static char *path_of(const LastPasses *passes, TestId file)
{
    return g_build_filename(passes->cache_dir, "last-pass", test_id_text(file).text, NULL);
}

static void restore_state(const LastPasses *passes, GVariant *state, GHashTable *record)
{
    g_autoptr(GVariantIter) files = NULL, tests = NULL;
    g_variant_get(state, "(a(ay(tt))at)", &files, &tests);
    g_autoptr(GArray) versions = versions_new();
    const char *name = NULL;
    for (Hash hash; g_variant_iter_next(files, "(^&ay(tt))", &name, &hash.low, &hash.high);) {
        g_autofree char *path = g_canonicalize_filename(name, passes->root);
        add_version(versions, path, hash);
    }
    for (TestId id = 0; g_variant_iter_next(tests, "t", &id);)
        id_table_put(record, id, g_array_ref(versions));
}

static GHashTable *record_of(LastPasses *passes, TestId file)
{
    GHashTable *record = g_hash_table_lookup(passes->records, &file);
    if (record)
        return record;
    record = id_table_new((GDestroyNotify)g_array_unref);
    id_table_put(passes->records, file, record);
    g_autofree char *path = path_of(passes, file);
    g_autoptr(GVariant) states = sealed_read(path, &format, NULL);
    for (gsize i = 0; states && i < g_variant_n_children(states); i++) {
        g_autoptr(GVariant) state = g_variant_get_child_value(states, i);
        restore_state(passes, state, record);
    }
    return record;
}

typedef struct {
    LastPasses *passes;
    GArray *versions;
    GHashTable *record; /* the new one, without the tests that have gone */
} Noting;

static gboolean note_node(Node *node, gpointer data)
{
    const Noting *noting = data;
    if (node->kind != NODE_TEST && !node->file)
        return TRUE;
    gboolean passes = node->file ? node->tally.errors == 0 : node_own_tally(node).passed > 0;
    GArray *versions =
        passes ? noting->versions
               : g_hash_table_lookup(record_of(noting->passes, node_file(node)->id), &node->id);
    if (versions)
        id_table_put(noting->record, node->id, g_array_ref(versions));
    return TRUE;
}

void last_passes_note(LastPasses *passes, const Node *file, Program *program)
{
    if (file->file->is_outdated || !program_load(program))
        return;
    g_autoptr(GPtrArray) entries = program_list_files(program);
    g_autoptr(GArray) versions = versions_new();
    for (guint i = 0; i < entries->len; i++) {
        Entry *entry = entries->pdata[i];
        add_version(versions, entry->path, entry_fingerprint(entry, ASPECT_CONTENT));
        impact_keep_text(passes->impact, entry);
    }
    Noting noting = {passes, versions, id_table_new((GDestroyNotify)g_array_unref)};
    node_walk(file, note_node, &noting);
    id_table_put(passes->records, file->id, noting.record);
    id_table_put(passes->unsaved, file->id, NULL);
}

const GArray *last_passes_find(LastPasses *passes, const Node *node)
{
    const Node *file = node_file(node);
    return g_hash_table_lookup(record_of(passes, file->id),
                               node->kind == NODE_ERROR ? &file->id : &node->id);
}

static GVariant *pack_state(const LastPasses *passes, const GArray *versions, GHashTable *record)
{
    GVariantBuilder files, tests;
    g_variant_builder_init(&files, G_VARIANT_TYPE("a(ay(tt))"));
    g_variant_builder_init(&tests, G_VARIANT_TYPE("at"));
    for (guint i = 0; i < versions->len; i++) {
        const FileVersion *each = &g_array_index(versions, FileVersion, i);
        g_autofree char *name = path_relative(each->path, passes->root);
        g_variant_builder_add(&files, "(^ay(tt))", name, each->version.low, each->version.high);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, record);
    for (gpointer id, own; g_hash_table_iter_next(&each, &id, &own);) {
        if (own == versions)
            g_variant_builder_add(&tests, "t", *(TestId *)id);
    }
    return g_variant_new("(a(ay(tt))at)", &files, &tests);
}

static gboolean save_record(gpointer file, gpointer unused, gpointer data)
{
    LastPasses *passes = data;
    GHashTable *record = record_of(passes, *(TestId *)file);
    g_autoptr(GHashTable) packed = g_hash_table_new(NULL, NULL);
    GVariantBuilder states;
    g_variant_builder_init(&states, G_VARIANT_TYPE(format.type));
    GHashTableIter each;
    g_hash_table_iter_init(&each, record);
    for (gpointer versions; g_hash_table_iter_next(&each, NULL, &versions);) {
        if (g_hash_table_add(packed, versions))
            g_variant_builder_add_value(&states, pack_state(passes, versions, record));
    }
    g_autofree char *path = path_of(passes, *(TestId *)file);
    sealed_write_private(path, &format, g_variant_builder_end(&states));
    return TRUE;
}

void last_passes_save(LastPasses *passes)
{
    g_hash_table_foreach_remove(passes->unsaved, save_record, passes);
}
