#include "scan/type_check.h"

#include <string.h>

#include "base/path.h"
#include "config/runners.h"

static const char runner_name[] = "types";

/* With none to be found, the one that the package lacks, for the checker to complain of. */
static char *tsconfig_of(const Config *config, const TestFile *file)
{
    if (config->project)
        return g_strdup(config->project);
    for (g_autofree char *dir = g_strdup(file->path); path_climb(dir);) {
        g_autofree char *path = g_build_filename(dir, "tsconfig.json", NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return g_build_filename(file->settings->dir, "tsconfig.json", NULL);
}

static TestFile *check_new(const Config *config, const char *tsconfig, const RunnerSettings *tests)
{
    RunnerSettings *settings = runner_settings_new();
    settings->runner = g_strdup(runner_name);
    settings->project = g_strdup(runner_name);
    settings->package = g_strdup(tests->package);
    settings->dir = g_path_get_dirname(tsconfig);
    settings->script_dir = g_strdup(tests->script_dir);
    settings->rank = tests->rank;

    settings->extra = cJSON_CreateObject();
    cJSON_AddArrayToObject(settings->extra, "testFiles");
    json_add_string(settings->extra, "scope", config->type_check_scope);
    cJSON_AddBoolToObject(settings->extra, "strict", config->strict_type_check);
    cJSON_AddBoolToObject(settings->extra, "incremental", config->incremental);
    if (config->compiler_options)
        cJSON_AddItemToObject(settings->extra, "options",
                              cJSON_Duplicate(config->compiler_options, TRUE));

    TestFile *check = g_new0(TestFile, 1);
    *check = (TestFile){g_strdup(tsconfig), settings};
    return check;
}

static int compare_files(gconstpointer a, gconstpointer b)
{
    return strcmp((*(TestFile *const *)a)->path, (*(TestFile *const *)b)->path);
}

void type_check_add_files(const Config *config, GPtrArray *files)
{
    g_autoptr(GHashTable) checks = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0, count = files->len; config->type_check && i < count; i++) {
        const TestFile *file = files->pdata[i];
        if (runner_of(file->settings)->process == PROCESS_PER_FILE || file->settings->refusal)
            continue;
        g_autofree char *tsconfig = tsconfig_of(config, file);
        TestFile *check = g_hash_table_lookup(checks, tsconfig);
        if (!check) {
            check = check_new(config, tsconfig, file->settings);
            g_hash_table_insert(checks, check->path, check);
            g_ptr_array_add(files, check);
        }
        cJSON_AddItemToArray((cJSON *)json_get(check->settings->extra, "testFiles"),
                             cJSON_CreateString(file->path));
    }
    if (g_hash_table_size(checks) > 0)
        g_ptr_array_sort(files, compare_files);
}

static gboolean has_typescript(const char *tsconfig)
{
    for (g_autofree char *dir = g_strdup(tsconfig); path_climb(dir);) {
        g_autofree char *path = g_build_filename(dir, "node_modules", "typescript", NULL);
        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            return TRUE;
    }
    return FALSE;
}

char *type_check_find_lack(const GPtrArray *files)
{
    for (guint i = 0; i < files->len; i++) {
        const TestFile *file = files->pdata[i];
        if (runner_has(file->settings, RUNNER_CHECKS_TYPES) && !has_typescript(file->path)) {
            return g_strdup_printf("--type-check needs TypeScript, which %s lacks.\n"
                                   "Install it with `npm install --save-dev typescript`.",
                                   file->settings->dir);
        }
    }
    return NULL;
}
