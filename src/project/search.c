#include "project/search.h"

#include <string.h>

#include "config/values.h"

#define TEST_NAMES "**/*.{test,spec}.{ts,js,tsx,jsx,mts,mjs,cts,cjs}"

static const char *const script_endings[] = {".ts",  ".js",  ".tsx", ".jsx", ".mts",
                                             ".mjs", ".cts", ".cjs", NULL};

struct Search {
    char *label;
    GPtrArray *globs;
    GStrv endings; /* those that the globs spell out */
    GStrv files;
    Search *fallback;
    gboolean takes_any_kind;
    gboolean sufficed; /* the last run had no need of the fallback */
};

Search *search_new(const char *label)
{
    Search *search = g_new(Search, 1);
    *search = (Search){g_strdup(label), glob_list_new(), g_new0(char *, 1), g_new0(char *, 1)};
    return search;
}

Search *search_new_usual(const char *dir)
{
    Search *names = search_new("*.test.* and *.spec.*");
    Search *folder = search_new("test/");
    search_add_test_names(names, dir);
    search_add_glob(folder, "test/**", dir, NULL);
    search_add_fallback(names, folder);
    return names;
}

Search *search_new_any_kind(const char *text, const char *base)
{
    g_autofree char *path = g_canonicalize_filename(text, base);
    Search *search = search_new(text);
    search->takes_any_kind = TRUE;
    if (search_is_glob(text, base))
        search_add_glob(search, text, base, NULL);
    else if (g_file_test(path, G_FILE_TEST_IS_DIR))
        search_add_glob(search, "**", path, NULL);
    else
        search_add_file(search, path);
    return search;
}

void search_free(Search *search)
{
    if (!search)
        return;
    g_free(search->label);
    g_ptr_array_unref(search->globs);
    g_strfreev(search->endings);
    g_strfreev(search->files);
    search_free(search->fallback);
    g_free(search);
}

static void free_list_item(gpointer search)
{
    search_free(search);
}

GPtrArray *search_list_new(void)
{
    return g_ptr_array_new_with_free_func(free_list_item);
}

gboolean search_add_glob(Search *search, const char *pattern, const char *base, GError **error)
{
    Glob *glob = glob_new(pattern, base, error);
    if (!glob)
        return FALSE;
    g_ptr_array_add(search->globs, glob);
    if (strrchr(pattern, '.'))
        strv_take(&search->endings, g_strdup(strrchr(pattern, '.')));
    return TRUE;
}

void search_add_file(Search *search, const char *path)
{
    strv_take(&search->files, g_strdup(path));
}

void search_add_test_names(Search *search, const char *dir)
{
    search_add_glob(search, TEST_NAMES, dir, NULL);
}

void search_add_fallback(Search *search, Search *fallback)
{
    while (search->fallback)
        search = search->fallback;
    search->fallback = fallback;
}

gboolean search_is_glob(const char *text, const char *base)
{
    g_autofree char *path = g_canonicalize_filename(text, base);
    return glob_has_magic(text) && !g_file_test(path, G_FILE_TEST_EXISTS);
}

static gboolean has_ending(const char *path, const char *const *endings)
{
    const char *name = strrchr(path, '/'), *ending = strrchr(name, '.');
    gboolean declares = ending && ending - name > 2 && g_str_has_prefix(ending - 2, ".d.") &&
                        g_str_has_suffix(ending, "ts");
    return ending && !declares && g_strv_contains(endings, ending);
}

gboolean search_is_script(const char *path)
{
    return has_ending(path, script_endings);
}

static gboolean is_runnable(const Search *search, const char *path)
{
    return search->takes_any_kind || search_is_script(path) ||
           has_ending(path, (const char *const *)search->endings);
}

typedef struct {
    Search *search;
    SearchFunc found;
    gpointer data;
} Run;

static void offer(const char *path, gpointer data)
{
    Run *run = data;
    if (is_runnable(run->search, path) && run->found(path, run->data))
        run->search->sufficed = TRUE;
}

gboolean search_run(Search *search, const WalkRules *rules, SearchFunc found, gpointer data)
{
    search->sufficed = FALSE;
    for (guint i = 0; i < search->globs->len; i++)
        walk_glob(search->globs->pdata[i], rules, offer, &(Run){search, found, data});
    for (char **file = search->files; *file; file++) {
        if (g_file_test(*file, G_FILE_TEST_IS_REGULAR) && !glob_list_matches(rules->ignore, *file))
            search->sufficed |= found(*file, data);
    }
    return search->sufficed ||
           (search->fallback && search_run(search->fallback, rules, found, data));
}

gboolean search_would_find(const Search *search, const WalkRules *rules, const char *path)
{
    if (g_strv_contains((const char *const *)search->files, path))
        return !glob_list_matches(rules->ignore, path);
    for (guint i = 0; i < search->globs->len; i++) {
        if (walk_would_find(search->globs->pdata[i], rules, path))
            return is_runnable(search, path);
    }
    return !search->sufficed && search->fallback &&
           search_would_find(search->fallback, rules, path);
}

gboolean search_is_one_glob(const Search *search)
{
    return search->globs->len == 1 && !*search->files;
}

void search_list_folders(const Search *search, GHashTable *folders)
{
    for (guint i = 0; i < search->globs->len; i++)
        g_hash_table_add(folders, g_strdup(glob_prefix(search->globs->pdata[i])));
    for (char **file = search->files; *file; file++)
        g_hash_table_add(folders, g_path_get_dirname(*file));
    if (search->fallback)
        search_list_folders(search->fallback, folders);
}

char *search_describe(const Search *search)
{
    g_autofree char *rest = search->fallback ? search_describe(search->fallback) : NULL;
    gboolean repeats = rest && g_str_has_prefix(rest, search->label);
    return repeats ? g_steal_pointer(&rest) : g_strjoin(", else ", search->label, rest, NULL);
}
