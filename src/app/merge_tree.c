#include "app/merge_tree.h"

#include "app/merge_shard.h"
#include "event/failure_json.h"
#include "tree/edit.h"
#include "tree/roster.h"

typedef struct {
    Tree *tree;
    Node *file;
    Roster *roster;
    GHashTable *test_keys; /* the set of the keys of tests, which may hold subtests */
    GHashTable *parents;   /* key to the latest Node with those titles */
    GHashTable *known;     /* a test's id, or an error as text, to its Node */
} Rebuild;

static const char *text_of(const cJSON *object, const char *key)
{
    const char *text = json_string(object, key);
    return text ? text : "";
}

static const char *add_to_key(GString *key, const cJSON *title)
{
    const char *text = cJSON_IsString(title) ? title->valuestring : "";
    g_string_append(g_string_append_c(key, '\xff'), text); /* a byte that UTF-8 never has */
    return text;
}

/* A subtest ends before the test that holds it, whose node is then there already. */
static Node *declare(Rebuild *rebuild, const cJSON *titles, gboolean ends_in_test)
{
    g_autoptr(GString) key = g_string_new(NULL);
    Node *node = rebuild->file;
    JSON_EACH (title, titles) {
        const char *text = add_to_key(key, title);
        gboolean is_leaf = ends_in_test && !title->next;
        gboolean is_test = is_leaf || g_hash_table_contains(rebuild->test_keys, key->str);
        Node *child = g_hash_table_lookup(rebuild->parents, key->str);
        if (!child || (is_leaf && (child->kind != NODE_TEST || child->run))) {
            child = roster_declare(rebuild->roster, node, is_test ? NODE_TEST : NODE_SUITE, text);
            g_hash_table_insert(rebuild->parents, g_strdup(key->str), child);
        }
        node = child;
    }
    return node;
}

static void add_test(Rebuild *rebuild, const cJSON *event)
{
    Result result = {status_parse(json_string(event, "status")), json_uint(event, "attempts"),
                     .cached = json_bool(event, "cached"),
                     .duration_ms = json_number(event, "durationMs", 0)};
    Node *test = g_hash_table_lookup(rebuild->known, text_of(event, "id"));
    if (test && result.status != STATUS_FAILED)
        return;
    test = test ? test : declare(rebuild, json_get(event, "path"), TRUE);
    if (test == rebuild->file)
        return;
    g_hash_table_insert(rebuild->known, g_strdup(text_of(event, "id")), test);
    JSON_EACH (error, json_get(event, "errors"))
        result_add_failure(&result, failure_from_json(error, tree_cwd(rebuild->tree)));
    node_set_result(test, &result, MERGED_RUN);
    if (*text_of(event, "output"))
        node_add_output(test, text_of(event, "output"));
}

static void add_error(Rebuild *rebuild, const cJSON *error)
{
    if (!g_hash_table_add(rebuild->known, json_print(error)))
        return;
    Node *parent = declare(rebuild, json_get(error, "path"), FALSE);
    const char *title = json_string(error, "title");
    Node *row = roster_declare(rebuild->roster, parent, NODE_ERROR, title ? title : "error");
    Result result = {STATUS_FAILED, .attempts = 1};
    result_add_failure(&result, failure_from_json(error, tree_cwd(rebuild->tree)));
    node_set_result(row, &result, MERGED_RUN);
}

static void add_run(Rebuild *rebuild, const ShardFile *run)
{
    for (guint i = 0; i < run->tests->len; i++) {
        GString *key = g_string_new(NULL);
        JSON_EACH (title, json_get(run->tests->pdata[i], "path"))
            add_to_key(key, title);
        g_hash_table_add(rebuild->test_keys, g_string_free(key, FALSE));
    }
    for (guint i = 0; i < run->tests->len; i++)
        add_test(rebuild, run->tests->pdata[i]);
    JSON_EACH (error, json_get(run->end, "errors"))
        add_error(rebuild, error);
    file_set_reason(rebuild->file, text_of(run->end, "reason"));
    file_set_cached(rebuild->file, json_bool(run->end, "cached"));
}

static void fill_file(gpointer node, gpointer data, gpointer tree)
{
    const GPtrArray *runs = data;
    g_autoptr(Roster) roster = roster_new(tree, node);
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) parents = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Rebuild rebuild = {tree, node, roster, keys, parents, known};
    for (guint i = 0; i < runs->len; i++)
        add_run(&rebuild, runs->pdata[i]);
    roster_complete(roster, MERGED_RUN);
    node_set_run(rebuild.file, MERGED_RUN);
}

void merge_into_tree(Tree *tree, const GPtrArray *logs)
{
    g_autoptr(GHashTable) runs =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < logs->len; i++) {
        const GPtrArray *files = ((const ShardLog *)logs->pdata[i])->files;
        for (guint j = 0; j < files->len; j++) {
            const cJSON *end = ((const ShardFile *)files->pdata[j])->end;
            g_autofree char *path = g_canonicalize_filename(text_of(end, "file"), tree_cwd(tree));
            Node *node = tree_add_file(
                tree, &(FileSpec){path, text_of(end, "project"), text_of(end, "runner")});
            if (!g_hash_table_contains(runs, node))
                g_hash_table_insert(runs, node, g_ptr_array_new());
            g_ptr_array_add(g_hash_table_lookup(runs, node), files->pdata[j]);
        }
    }
    g_hash_table_foreach(runs, fill_file, tree);
}
