#include "scan/listed_triggers.h"

#include "base/path.h"
#include "exec/protocol.h"

struct ListedTriggers {
    GHashTable *paths;   /* the set of them all, which the rest borrows from */
    GPtrArray *of_all;   /* those of every test file */
    GHashTable *by_test; /* a test file's path to a GPtrArray of its own */
    gboolean may_gain;
};

static void add_trigger(ListedTriggers *triggers, const char *given, const cJSON *tests)
{
    if (!g_hash_table_contains(triggers->paths, given))
        g_hash_table_add(triggers->paths, g_strdup(given));
    char *path = g_hash_table_lookup(triggers->paths, given);
    if (!tests)
        g_ptr_array_add(triggers->of_all, path);
    JSON_EACH (text, tests) {
        g_autofree char *test = protocol_path(text);
        if (!test)
            continue;
        if (!g_hash_table_contains(triggers->by_test, test))
            g_hash_table_insert(triggers->by_test, g_strdup(test), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(triggers->by_test, test), path);
    }
}

ListedTriggers *listed_triggers_new(const cJSON *listed)
{
    const cJSON *list = json_get(listed, "triggers");
    if (!list)
        return NULL;
    ListedTriggers *triggers = g_new(ListedTriggers, 1);
    *triggers = (ListedTriggers){
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), g_ptr_array_new(),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref),
        json_bool(listed, "mayGainTriggers")};
    JSON_EACH (trigger, list) {
        JSON_EACH (text, json_get(trigger, "paths")) {
            g_autofree char *path = protocol_path(text);
            if (path)
                add_trigger(triggers, path, json_get(trigger, "files"));
        }
    }
    return triggers;
}

void listed_triggers_free(ListedTriggers *triggers)
{
    g_hash_table_unref(triggers->by_test);
    g_ptr_array_unref(triggers->of_all);
    g_hash_table_unref(triggers->paths);
    g_free(triggers);
}

void listed_triggers_add_inputs(const ListedTriggers *triggers, const char *test,
                                GStrvBuilder *inputs)
{
    const GPtrArray *own = g_hash_table_lookup(triggers->by_test, test);
    for (guint i = 0; i < triggers->of_all->len; i++)
        g_strv_builder_add(inputs, triggers->of_all->pdata[i]);
    for (guint i = 0; own && i < own->len; i++)
        g_strv_builder_add(inputs, own->pdata[i]);
}

static gboolean lies_beneath_any(const char *folder, GHashTable *folders)
{
    g_autofree char *place = g_strdup(folder);
    while (path_climb(place)) {
        if (g_hash_table_contains(folders, place))
            return TRUE;
    }
    return FALSE;
}

void listed_triggers_add_folders(const ListedTriggers *triggers, const char *root,
                                 GStrvBuilder *folders)
{
    g_autoptr(GHashTable) all = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GHashTableIter each;
    g_hash_table_iter_init(&each, triggers->paths);
    for (const char *path; g_hash_table_iter_next(&each, (gpointer *)&path, NULL);) {
        g_autofree char *folder =
            g_file_test(path, G_FILE_TEST_IS_DIR) ? g_strdup(path) : g_path_get_dirname(path);
        if (path_is_within(folder, root) && !g_str_equal(folder, root))
            g_hash_table_add(all, g_steal_pointer(&folder));
    }
    g_hash_table_iter_init(&each, all);
    for (const char *folder; g_hash_table_iter_next(&each, (gpointer *)&folder, NULL);) {
        if (!lies_beneath_any(folder, all))
            g_strv_builder_add(folders, folder);
    }
}

gboolean listed_triggers_may_lack(const ListedTriggers *triggers, const char *path)
{
    return triggers->may_gain && !g_hash_table_contains(triggers->paths, path);
}
