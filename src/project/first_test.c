#include "project/first_test.h"

/* The first suits only a sample that imports, which it lets load in any type of package. */
static const char *const endings[] = {".test.mjs", ".test.js", ".test.ts", ".spec.js",
                                      ".spec.ts",  ".js",      ".ts"};
static const char *const folders[] = {"", "test/", "tests/", "src/"};

static char *describe(const Setup *setup, const char *name)
{
    gboolean is_tdd = setup->tool == TOOL_MOCHA && g_strcmp0(setup->settings->ui, "tdd") == 0;
    g_autoptr(GString) sample = g_string_new(tool_runner(setup->tool)->sample);
    if (is_tdd)
        g_string_replace(sample, "it(", "test(", 1);
    g_auto(GStrv) lines = g_strsplit(sample->str, "\n", -1);
    GString *text = g_string_new(NULL);

    /* Which files such a runner takes is known only by asking it about ones that exist. */
    if (setup->list && setup->source)
        g_string_printf(text, "To start, save this as %s, or where %s's config looks:\n", name,
                        setup->settings->runner);
    else
        g_string_printf(text, "To start, save this as %s:\n", name);
    for (char **line = lines; *line; line++)
        g_string_append_printf(text, "\n%s%s", **line ? "  " : "", *line);
    return g_string_free(text, FALSE);
}

char *first_test_describe(const Discovery *discovery, const Packages *packages, const char *cwd)
{
    const Setup *setup = packages_nearest(packages, cwd);
    const char *sample = tool_runner(setup->tool)->sample;
    if (!sample || setup->settings->refusal)
        return NULL;
    gboolean imports = g_str_has_prefix(sample, "import");
    for (gsize i = imports ? 0 : 1; i < G_N_ELEMENTS(endings); i++) {
        for (gsize j = 0; j < G_N_ELEMENTS(folders); j++) {
            g_autofree char *name = g_strconcat(folders[j], "first", endings[i], NULL);
            g_autofree char *path = g_build_filename(cwd, name, NULL);
            if (!g_file_test(path, G_FILE_TEST_EXISTS) && discovery_would_find(discovery, path))
                return describe(setup, name);
        }
    }
    return NULL;
}
