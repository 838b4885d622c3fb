#include "project/mocha_root_hooks.h"

#include <string.h>

#include "base/text.h"
#include "config/runners.h"

/* Only plain signs count. A file that declares tests through a helper has none of the second kind
 * either, and would have them run once for every other file. */
static const char sets_up[] =
    "^(before|after|beforeEach|afterEach|setup|teardown|suiteSetup|suiteTeardown)\\(|"
    "^\\(?(global|globalThis)\\b[^=\\v]*=[^=]|^Object\\.assign\\(global|"
    "^(chai|require\\(.chai.\\))\\.(use|should)\\(";
static const char declares[] = "\\b(describe|context|it|specify|suite|test)(\\.\\w+)?\\s*\\(";

struct RootHookFiles {
    GHashTable *paths;   /* each root hook file to the RunnerSettings that it was found under */
    GHashTable *applied; /* those RunnerSettings to their copy with the root hook files */
};

RootHookFiles *root_hook_files_new(void)
{
    RootHookFiles *root_hook_files = g_new0(RootHookFiles, 1);
    root_hook_files->paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    root_hook_files->applied =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)runner_settings_unref);
    return root_hook_files;
}

void root_hook_files_free(RootHookFiles *root_hook_files)
{
    g_hash_table_unref(root_hook_files->paths);
    g_hash_table_unref(root_hook_files->applied);
    g_free(root_hook_files);
}

gboolean is_root_hook_file(const char *path)
{
    const char *name = strrchr(path, '/');
    g_autofree char *source = NULL;
    if (strstr(name, ".test.") || strstr(name, ".spec.") ||
        !g_file_get_contents(path, &source, NULL, NULL))
        return FALSE;
    const char *text = source + text_mark_length(source);
    return !g_regex_match_simple(declares, text, G_REGEX_RAW, 0) &&
           g_regex_match_simple(sets_up, text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

void root_hook_files_find(RootHookFiles *root_hook_files, GHashTable *found, gboolean is_selection)
{
    g_hash_table_remove_all(root_hook_files->paths);
    GHashTableIter each;
    g_hash_table_iter_init(&each, found);
    for (gpointer path, setup; g_hash_table_iter_next(&each, &path, &setup);) {
        RunnerSettings *settings = ((Setup *)setup)->settings;
        gboolean takes_turn = settings->is_mochas && settings->shared && !is_selection;
        if (runner_has(settings, RUNNER_IS_OWN) && !takes_turn && is_root_hook_file(path))
            g_hash_table_insert(root_hook_files->paths, g_strdup(path), settings);
    }
}

gboolean root_hook_files_has(const RootHookFiles *root_hook_files, const char *path)
{
    return g_hash_table_contains(root_hook_files->paths, path);
}

static GStrv setup_files_of(const RootHookFiles *root_hook_files, const RunnerSettings *settings)
{
    g_autoptr(GList) paths =
        g_list_sort(g_hash_table_get_keys(root_hook_files->paths), (GCompareFunc)strcmp);
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    g_strv_builder_addv(files, (const char **)settings->file);
    for (const GList *path = paths; path; path = path->next) {
        const RunnerSettings *found = g_hash_table_lookup(root_hook_files->paths, path->data);
        if (found == settings || (settings->variant && g_str_equal(found->dir, settings->dir)))
            g_strv_builder_add(files, path->data);
    }
    return g_strv_builder_end(files);
}

const RunnerSettings *root_hook_files_apply(RootHookFiles *root_hook_files,
                                            const RunnerSettings *settings)
{
    if (g_hash_table_size(root_hook_files->paths) == 0)
        return settings;
    g_auto(GStrv) files = setup_files_of(root_hook_files, settings);
    RunnerSettings *copy = g_hash_table_lookup(root_hook_files->applied, settings);
    if (copy && g_strv_equal((const char *const *)copy->file, (const char *const *)files))
        return copy;
    copy = runner_settings_copy(settings);
    g_strfreev(copy->file);
    copy->file = g_steal_pointer(&files);
    g_hash_table_insert(root_hook_files->applied, (gpointer)settings, copy);
    return copy;
}
