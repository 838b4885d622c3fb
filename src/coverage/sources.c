#include "coverage/sources.h"

#include <string.h>

#include "base/path.h"
#include "project/walk.h"

#define SCRIPT "\\.([cm]?[jt]s|[jt]sx)$"
#define NOT_SOURCE "\\.(d|test|spec|test-d|bench)" SCRIPT "|/__(tests|mocks)__/"

struct CoverageSources {
    char *root;
    GRegex *script, *not_source;
    GPtrArray *wanted, *unwanted; /* Glob */
    GHashTable *tests, *found;    /* sets of paths */
    GPtrArray *paths, *warnings;
    Hash rule;
    guint matches;
};

static gboolean is_source(const CoverageSources *sources, const char *path)
{
    const char *own = path + (path_is_within(path, sources->root) ? strlen(sources->root) : 0);
    return g_utf8_validate(path, -1, NULL) && g_regex_match(sources->script, own, 0, NULL) &&
           !g_regex_match(sources->not_source, own, 0, NULL) &&
           !g_hash_table_contains(sources->tests, path) &&
           !glob_list_matches(sources->unwanted, path);
}

static void on_found(const char *path, gpointer data)
{
    CoverageSources *sources = data;
    if (!is_source(sources, path))
        return;
    sources->matches++;
    char *real = path_real(path); /* as the runners name it */
    if (g_hash_table_contains(sources->found, real)) {
        g_free(real);
        return;
    }
    g_hash_table_add(sources->found, real);
    g_ptr_array_add(sources->paths, real);
}

/* Returns whether it matched a source. A folder stands for all beneath it. */
static gboolean search(CoverageSources *sources, const char *text, const char *base)
{
    g_autofree char *path = g_canonicalize_filename(text, base);
    gboolean is_dir = g_file_test(path, G_FILE_TEST_IS_DIR);
    Glob *glob = glob_new(is_dir ? "**/*" : text, is_dir ? path : base, NULL);
    if (!glob)
        return FALSE;
    g_ptr_array_add(sources->wanted, glob);
    sources->matches = 0;
    walk_glob(glob, &(WalkRules){.ignore = sources->unwanted, .enters_output = TRUE}, on_found,
              sources);
    return sources->matches > 0;
}

static void search_packages(CoverageSources *sources, const Config *config, const GPtrArray *tests)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i <= tests->len; i++) {
        char *dir =
            i < tests->len ? ((const TestFile *)tests->pdata[i])->settings->dir : config->root;
        if (g_hash_table_add(seen, dir) && (i < tests->len || i == 0))
            search(sources, "src/**/*", dir);
    }
    if (sources->paths->len == 0) {
        g_ptr_array_add(sources->warnings,
                        g_strdup("There is no script under src/, so no file counts for coverage.\n"
                                 "Name the files that do with --coverage-src."));
    }
}

static void take_exclusions(CoverageSources *sources, const GPtrArray *patterns)
{
    for (guint i = 0; i < patterns->len; i++) {
        const Pattern *pattern = patterns->pdata[i];
        Glob *glob = *pattern->text == '!'
                         ? glob_new_covering(pattern->text + 1, pattern->base, NULL)
                         : NULL;
        if (glob)
            g_ptr_array_add(sources->unwanted, glob);
    }
}

static void leave_out(gpointer path, gpointer sources)
{
    g_hash_table_add(((CoverageSources *)sources)->tests, g_strdup(path));
}

static void leave_out_test(gpointer data, gpointer sources)
{
    const TestFile *file = data;
    leave_out(file->path, sources);
    for (char **path = file->settings->file; *path; path++)
        leave_out(*path, sources);
    for (char **path = file->settings->require; *path; path++)
        leave_out(*path, sources);
}

CoverageSources *coverage_sources_find(const Config *config, const GPtrArray *test_files,
                                       const GPtrArray *setup_files)
{
    CoverageSources *sources = g_new0(CoverageSources, 1);
    *sources = (CoverageSources){
        .root = g_strdup(config->root),
        .script = g_regex_new(SCRIPT, 0, 0, NULL),
        .not_source = g_regex_new(NOT_SOURCE, 0, 0, NULL),
        .wanted = glob_list_new(),
        .unwanted = glob_list_new(),
        .tests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .found = g_hash_table_new(g_str_hash, g_str_equal),
        .paths = g_ptr_array_new_null_terminated(1, g_free, TRUE),
        .warnings = g_ptr_array_new_null_terminated(1, g_free, TRUE),
    };
    g_ptr_array_foreach((GPtrArray *)test_files, leave_out_test, sources);
    g_ptr_array_foreach((GPtrArray *)setup_files, leave_out, sources);
    take_exclusions(sources, config->coverage_src);

    gboolean is_named = FALSE;
    for (guint i = 0; i < config->coverage_src->len; i++) {
        const Pattern *pattern = config->coverage_src->pdata[i];
        sources->rule = hash_join_text(sources->rule, pattern->text);
        is_named |= *pattern->text != '!';
        if (*pattern->text == '!' || search(sources, pattern->text, pattern->base))
            continue;
        g_ptr_array_add(sources->warnings,
                        g_strdup_printf("--coverage-src \"%s\" matches no source file, so coverage "
                                        "may look higher than it is.\nCorrect or remove it.",
                                        pattern->text));
    }
    if (!is_named)
        search_packages(sources, config, test_files);
    g_ptr_array_sort(sources->paths, path_compare);
    return sources;
}

void coverage_sources_free(CoverageSources *sources)
{
    g_free(sources->root);
    g_regex_unref(sources->script);
    g_regex_unref(sources->not_source);
    g_ptr_array_unref(sources->wanted);
    g_ptr_array_unref(sources->unwanted);
    g_hash_table_unref(sources->tests);
    g_hash_table_unref(sources->found);
    g_ptr_array_unref(sources->paths);
    g_ptr_array_unref(sources->warnings);
    g_free(sources);
}

char *const *coverage_sources_paths(const CoverageSources *sources)
{
    return (char *const *)sources->paths->pdata;
}

gboolean coverage_sources_have(const CoverageSources *sources, const char *path)
{
    return g_hash_table_contains(sources->found, path);
}

gboolean coverage_sources_lack(const CoverageSources *sources, const char *path)
{
    return !coverage_sources_have(sources, path) && is_source(sources, path) &&
           glob_list_matches(sources->wanted, path);
}

Hash coverage_sources_rule(const CoverageSources *sources)
{
    return sources->rule;
}

char *const *coverage_sources_warnings(const CoverageSources *sources)
{
    return (char *const *)sources->warnings->pdata;
}
