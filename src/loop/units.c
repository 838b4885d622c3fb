#include "loop/units.h"

#include "base/path.h"
#include "program/inputs.h"

void unit_free(Unit *unit)
{
    program_free(unit->program);
    g_clear_pointer(&unit->lines, g_array_unref);
    runner_settings_unref(unit->settings);
    g_free(unit);
}

void unit_suspect(Unit *unit, guint distance, gboolean by_tests)
{
    if (!unit->node)
        return;
    unit->distance = unit->suspect ? MIN(unit->distance, distance) : distance;
    unit->by_tests = by_tests && (unit->by_tests || !unit->suspect);
    if (!unit->suspect)
        g_ptr_array_add(unit->loop->suspects, unit);
    unit->suspect = TRUE;
}

static gboolean collect_files(Node *node, gpointer files)
{
    if (node->file)
        g_ptr_array_add(files, node);
    return node->kind < NODE_FILE;
}

GPtrArray *units_list_nodes(const Loop *loop)
{
    GPtrArray *files = g_ptr_array_new();
    node_walk(tree_root(loop->tree), collect_files, files);
    return files;
}

GPtrArray *units_list(const Loop *loop)
{
    g_autoptr(GPtrArray) files = units_list_nodes(loop);
    GPtrArray *units = g_ptr_array_sized_new(files->len);
    for (guint i = 0; i < files->len; i++) {
        Unit *unit = g_hash_table_lookup(loop->units, &((Node *)files->pdata[i])->id);
        if (unit)
            g_ptr_array_add(units, unit);
    }
    return units;
}

GPtrArray *units_list_reads(const Loop *loop)
{
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter each;
    g_hash_table_iter_init(&each, loop->units);
    for (const Unit *unit; g_hash_table_iter_next(&each, NULL, (gpointer *)&unit);) {
        if (!unit->is_check)
            program_list_reads(unit->program, paths);
    }
    guint count = 0;
    g_autofree gpointer *keys = g_hash_table_get_keys_as_array(paths, &count);
    GPtrArray *sorted = g_ptr_array_sized_new(count);
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(sorted, keys[i]);
    g_ptr_array_sort(sorted, path_compare);
    return sorted;
}

void units_save(Loop *loop)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, loop->units);
    for (Unit *unit; g_hash_table_iter_next(&each, NULL, (gpointer *)&unit);) {
        if (unit->unsaved)
            store_keep_file(loop->store, unit->node);
        unit->unsaved = FALSE;
    }
    store_save_tree(loop->store);
}
