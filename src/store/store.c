#include "store/store.h"

#include <string.h>

#include "base/path.h"
#include "base/sealed.h"
#include "store/rows.h"
#include "tree/edit.h"
#include "tree/roster.h"
#include "tree/scope.h"

/* A file: path from the root, project, runner, package (empty for none), duration in ms, nodes. */
#define FILE_TYPE "(aysssu" ROWS_TYPE ")"

static const SealedFormat tree_format = {2, "a" FILE_TYPE};
static const SealedFormat scope_format = {1, "at"};

static const char no_message[] = "It failed in an earlier run.";

struct Store {
    char *root, *tree_path, *scope_path;
    GHashTable *files; /* project and path to a FILE_TYPE variant */
    gboolean watching, is_dirty;
};

static char *path_of(const Store *store, GVariant *file)
{
    const char *name = NULL;
    g_variant_get_child(file, 0, "^&ay", &name);
    return g_canonicalize_filename(name, store->root);
}

/* Takes file. */
static void put_file(Store *store, GVariant *file)
{
    const char *project = NULL;
    g_variant_get_child(file, 1, "&s", &project);
    g_autofree char *path = path_of(store, file);
    g_hash_table_insert(store->files, g_strconcat(project, "\n", path, NULL), file);
}

/* Takes file. */
static GVariant *without_failures(Store *store, GVariant *file)
{
    enum {
        ROWS = 5
    };
    g_autoptr(GVariant) rows = g_variant_get_child_value(file, ROWS);
    GVariant *plain = rows_drop_failures(rows);
    if (!plain)
        return file;
    store->is_dirty = TRUE;
    GVariantBuilder fields;
    g_variant_builder_init(&fields, G_VARIANT_TYPE(FILE_TYPE));
    for (gsize i = 0; i < ROWS; i++) {
        g_autoptr(GVariant) field = g_variant_get_child_value(file, i);
        g_variant_builder_add_value(&fields, field);
    }
    g_variant_builder_add_value(&fields, plain);
    g_variant_unref(file);
    return g_variant_ref_sink(g_variant_builder_end(&fields));
}

Store *store_open(const char *cache_dir, const char *root, gboolean watching)
{
    Store *store = g_new0(Store, 1);
    store->root = g_strdup(root);
    store->tree_path = g_build_filename(cache_dir, "state", "tree", NULL);
    store->scope_path = g_build_filename(cache_dir, "state", "scope", NULL);
    store->files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_variant_unref);
    store->watching = watching;

    /* Earlier releases left them open to all. */
    sealed_make_private(store->scope_path);
    if (watching)
        sealed_make_private(store->tree_path);

    g_autoptr(GVariant) files = sealed_read(store->tree_path, &tree_format, NULL);
    for (gsize i = 0; files && i < g_variant_n_children(files); i++) {
        GVariant *file = g_variant_get_child_value(files, i);
        put_file(store, watching ? file : without_failures(store, file));
    }
    return store;
}

void store_free(Store *store)
{
    g_hash_table_unref(store->files);
    g_free(store->root);
    g_free(store->tree_path);
    g_free(store->scope_path);
    g_free(store);
}

static void restore_nodes(Tree *tree, Node *file, GVariant *packed)
{
    g_autoptr(Roster) roster = roster_new(tree, file);
    g_autoptr(GArray) rows = rows_unpack(packed);
    g_autofree Node **nodes = g_new(Node *, rows->len + 1);
    nodes[0] = file;
    for (guint i = 0; i < rows->len; i++) {
        const StoredNode *row = &g_array_index(rows, StoredNode, i);
        Node *node = nodes[i + 1] =
            roster_declare(roster, nodes[row->parent], row->kind, row->title);
        node_set_position(node, row->line, 0);
        if (!node_has_result(node))
            continue;
        Result result = {row->status, .duration_ms = row->duration_ms};
        if (result.status == STATUS_FAILED)
            result_add_failure(&result,
                               failure_new("%s", *row->message ? row->message : no_message));
        node_set_result(node, &result, 0);
        node_expire(node);
    }
}

void store_restore_tree(const Store *store, Tree *tree)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, store->files);
    for (GVariant *variant; g_hash_table_iter_next(&each, NULL, (gpointer *)&variant);) {
        g_autofree char *path = path_of(store, variant);
        if (!path_is_within(path, tree_cwd(tree)))
            continue;
        FileSpec spec = {path};
        guint duration_ms = 0;
        g_autoptr(GVariant) nodes = NULL;
        g_variant_get(variant, "(ay&s&s&su@*)", NULL, &spec.project, &spec.runner, &spec.package,
                      &duration_ms, &nodes);
        spec.package = *spec.package ? spec.package : NULL;
        Node *file = tree_add_file(tree, &spec);
        file_set_duration(file, duration_ms);
        restore_nodes(tree, file, nodes);
    }
}

void store_keep_file(Store *store, const Node *file)
{
    g_autofree char *name = path_relative(file->file->path, store->root);
    GVariant *variant = g_variant_ref_sink(g_variant_new(
        "(^aysssu@*)", name, file->file->project, file->file->runner, file->parent->title,
        (guint)file->result.duration_ms, rows_pack(file, store->watching)));
    g_variant_get_data(variant); /* serialised, it takes less memory */
    put_file(store, variant);
    store->is_dirty = TRUE;
}

void store_save_tree(Store *store)
{
    if (!store->is_dirty)
        return;
    store->is_dirty = FALSE;
    GVariantBuilder files;
    g_variant_builder_init(&files, G_VARIANT_TYPE(tree_format.type));

    /* In a fixed order, the same results make the same bytes, which are not written again. */
    g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(store->files), (GCompareFunc)strcmp);
    for (const GList *key = keys; key; key = key->next) {
        GVariant *file = g_hash_table_lookup(store->files, key->data);
        g_autofree char *path = path_of(store, file);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            g_variant_builder_add_value(&files, file);
    }
    (store->watching ? sealed_write_private : sealed_write)(store->tree_path, &tree_format,
                                                            g_variant_builder_end(&files));
}

void store_restore_scope(const Store *store, Tree *tree)
{
    g_autoptr(GVariant) scope = sealed_read(store->scope_path, &scope_format, NULL);
    gsize count = 0;
    const TestId *ids = scope ? g_variant_get_fixed_array(scope, &count, sizeof *ids) : NULL;
    scope_set(tree, ids, (guint)count);
}

void store_save_scope(const Store *store, const Tree *tree)
{
    guint count = 0;
    const TestId *ids = scope_ids(tree, &count);
    sealed_write_private(store->scope_path, &scope_format,
                         g_variant_new_fixed_array(G_VARIANT_TYPE_UINT64, ids, count, sizeof *ids));
}
