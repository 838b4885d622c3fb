#include "project/companions.h"

#include <string.h>

#include "base/text.h"
#include "config/runners.h"

/* Only plain signs count. A file that declares tests through a helper has none of the second kind
 * either, and would have them run once for every other file. */
static const char sets_up[] =
    "^(before|after|beforeEach|afterEach|setup|teardown|suiteSetup|suiteTeardown)\\(|"
    "^\\(?(global|globalThis)\\b[^=\\n]*=[^=]|^Object\\.assign\\(global|"
    "^(chai|require\\(.chai.\\))\\.(use|should)\\(";
static const char declares[] = "\\b(describe|context|it|specify|suite|test)(\\.\\w+)?\\s*\\(";

struct Companions {
    GHashTable *paths;   /* each companion to the RunSettings that it was found under */
    GHashTable *applied; /* those RunSettings to their copy with the companions */
};

Companions *companions_new(void)
{
    Companions *companions = g_new0(Companions, 1);
    companions->paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    companions->applied =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)run_settings_unref);
    return companions;
}

void companions_free(Companions *companions)
{
    g_hash_table_unref(companions->paths);
    g_hash_table_unref(companions->applied);
    g_free(companions);
}

gboolean companion_is(const char *path)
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

void companions_find(Companions *companions, GHashTable *found)
{
    g_hash_table_remove_all(companions->paths);
    GHashTableIter each;
    g_hash_table_iter_init(&each, found);
    for (gpointer path, setup; g_hash_table_iter_next(&each, &path, &setup);) {
        RunSettings *settings = ((Setup *)setup)->settings;
        if (runner_has(settings, RUNNER_IS_OWN) && companion_is(path))
            g_hash_table_insert(companions->paths, g_strdup(path), settings);
    }
}

gboolean companions_has(const Companions *companions, const char *path)
{
    return g_hash_table_contains(companions->paths, path);
}

static GStrv setup_files_of(const Companions *companions, const RunSettings *settings)
{
    g_autoptr(GList) paths =
        g_list_sort(g_hash_table_get_keys(companions->paths), (GCompareFunc)strcmp);
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    g_strv_builder_addv(files, (const char **)settings->file);
    for (const GList *path = paths; path; path = path->next) {
        if (g_hash_table_lookup(companions->paths, path->data) == settings)
            g_strv_builder_add(files, path->data);
    }
    return g_strv_builder_end(files);
}

const RunSettings *companions_apply(Companions *companions, const RunSettings *settings)
{
    if (g_hash_table_size(companions->paths) == 0)
        return settings;
    g_auto(GStrv) files = setup_files_of(companions, settings);
    RunSettings *copy = g_hash_table_lookup(companions->applied, settings);
    if (copy && g_strv_equal((const char *const *)copy->file, (const char *const *)files))
        return copy;
    copy = run_settings_copy(settings);
    g_strfreev(copy->file);
    copy->file = g_steal_pointer(&files);
    g_hash_table_insert(companions->applied, (gpointer)settings, copy);
    return copy;
}
