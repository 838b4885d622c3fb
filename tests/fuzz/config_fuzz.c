/* The input's first line says what the rest is: a row of `kinds`. */

#include <glib/gstdio.h>
#include <string.h>

#include "base/json_file.h"
#include "config/load.h"
#include "config/workspace.h"
#include "project/package.h"
#include "resolve/tsconfig.h"
#include "support.h"

static GHashTable *table_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void read_package(const Config *config)
{
    Diagnostics diagnostics = {g_new0(char *, 1), g_new0(char *, 1)};
    g_autoptr(GError) error = NULL;
    g_autoptr(GHashTable) followed = table_new(), calls = table_new(), scripts = table_new();
    /* With no knowledge, none of the script is ever run. */
    const ScriptReader reader = {config->root, NULL, TRUE, &diagnostics.sources,
                                 .followed = followed};
    PackageReading reading = {config, &(ProjectUse){0}, reader, &diagnostics, calls, scripts};
    g_autoptr(Package) package = package_read(&reading, fuzz_dir(), PACKAGE_ALONE, &error);
    fuzz_check_outcome(package, error);
    g_strfreev(diagnostics.sources);
    g_strfreev(diagnostics.warnings);
}

static void load(char *const *argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Config) config = config_load(argv, &error);
    fuzz_check_outcome(config, error);
    if (!config)
        return;
    g_free(config_describe(config));
    read_package(config);
}

static void read_project(const char *path, const char *text)
{
    load((char *[]){NULL});
}

/* A word on each line. */
static void read_flags(const char *path, const char *text)
{
    g_auto(GStrv) argv = g_strsplit(text, "\n", -1);
    load(argv);
}

static void read_script(const char *path, const char *text)
{
    g_autoptr(cJSON) manifest = cJSON_CreateObject();
    cJSON *scripts = cJSON_AddObjectToObject(manifest, "scripts");
    g_auto(GStrv) parts = g_strsplit(text, "\n\n", 2);
    json_add_string(scripts, "test", parts[0]);
    json_add_string(scripts, "unit", parts[0] ? parts[1] : NULL);
    g_autofree char *json = json_print(manifest);
    const char *written = fuzz_write("package.json", json, strlen(json));
    read_project(written, json);
    g_unlink(written);
}

static gboolean is_file(const char *path, gpointer data)
{
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static cJSON *read_json(const char *path, gpointer data, GError **error)
{
    return json_read_file(path, error);
}

static void read_tsconfig(const char *path, const char *text)
{
    Tsconfig *tsconfig = tsconfig_read(path, is_file, read_json, NULL);
    tsconfig_covers(tsconfig, path);
    tsconfig_reaches(tsconfig, fuzz_dir());
    g_free(tsconfig_top(tsconfig));
    tsconfig_free(tsconfig);
}

static void read_workspace(const char *path, const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Workspace) workspace = workspace_read(fuzz_dir(), &error);
    fuzz_check_outcome(workspace, error);
}

static const struct {
    const char *name;
    void (*read)(const char *path, const char *text);
} kinds[] = {
    {".perchrc", read_project},
    {"package.json", read_project},
    {".mocharc.yml", read_project},
    {".mocharc.jsonc", read_project},
    {"tsconfig.json", read_tsconfig},
    {"pnpm-workspace.yaml", read_workspace},
    {"flags", read_flags},
    {"script", read_script},
};

int LLVMFuzzerTestOneInput(const guint8 *data, gsize size)
{
    g_autofree char *name = fuzz_take_line(&data, &size);
    g_autofree char *text = g_strndup((const char *)data, size);
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (!g_str_equal(name, kinds[i].name))
            continue;
        const char *path = fuzz_write(name, data, size);
        kinds[i].read(path, text);
        g_unlink(path);
    }
    return 0;
}
