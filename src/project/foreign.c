#include "project/foreign.h"

#include <string.h>

#include "base/json_file.h"

struct FileList {
    const RunnerSettings *settings;
    GHashTable *files;
    GHashTable *projects; /* to RunnerSettings, kept so that their addresses last */
    RunnerSettings *failure;
    gboolean may_be_empty;
};

/* What cannot be driven, for each runner. */
static const struct {
    int major, minor;      /* of the oldest version that can */
    const char *flags[12]; /* with which it runs no test, or none in a way that perch can follow */
} limits[TOOL_COUNT] = {
    [TOOL_VITEST] = {3,
                     2,
                     {"--version", "-v", "--help", "-h", "--clearCache", "--listTags",
                      "--list-tags", "--mergeReports", "--merge-reports", "--standalone"}},
    [TOOL_JEST] = {29,
                   0,
                   {"--version", "-v", "--help", "-h", "--clearCache", "--listTests",
                    "--showConfig", "--init", "--collectTests", "--onlyFailures", "-f"}},
};

char *foreign_find_obstacle(Tool tool, const char *dir, char *const *args)
{
    const Runner *runner = tool_runner(tool);
    for (; args && *args; args++) {
        g_autofree char *flag = g_strndup(*args, strcspn(*args, "="));
        if (g_strv_contains(limits[tool].flags, flag))
            return g_strdup_printf("%s is called with %s", runner->title, flag);
    }
    g_autofree char *version =
        package_version_before(runner->name, dir, limits[tool].major, limits[tool].minor);
    if (!version)
        return NULL;
    return g_strdup_printf("%s %s is older than %d.%d", runner->title, version, limits[tool].major,
                           limits[tool].minor);
}

static void unref_settings(gpointer settings)
{
    runner_settings_unref(settings);
}

static void unref_array(gpointer array)
{
    g_ptr_array_unref(array);
}

static void fail(FileList *list, const char *why)
{
    g_autofree char *refusal =
        g_strdup_printf("%s could not list its test files: %s", list->settings->runner, why);
    if (list->failure && g_str_equal(list->failure->refusal, refusal))
        return;
    runner_settings_unref(list->failure);
    list->failure = runner_settings_copy(list->settings);
    list->failure->refusal = g_steal_pointer(&refusal);
}

FileList *file_list_new(const RunnerSettings *settings)
{
    FileList *list = g_new(FileList, 1);
    *list =
        (FileList){settings, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, unref_array),
                   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, unref_settings)};
    fail(list, "it was not asked");
    return list;
}

void file_list_free(FileList *list)
{
    if (!list)
        return;
    g_hash_table_unref(list->files);
    g_hash_table_unref(list->projects);
    runner_settings_unref(list->failure);
    g_free(list);
}

static RunnerSettings *project_settings(FileList *list, const cJSON *file)
{
    const char *project = json_string(file, "project");
    project = project ? project : "";
    gboolean serial = json_bool(file, "serial");
    guint place = json_uint(file, "place");
    g_autofree char *key = g_strdup_printf("%d %u %s", serial, place, project);
    RunnerSettings *settings = g_hash_table_lookup(list->projects, key);
    if (!settings) {
        settings = runner_settings_copy(list->settings);
        g_free(settings->project);
        settings->project = g_strdup(project);
        settings->serial = serial;
        settings->place = place;
        g_hash_table_insert(list->projects, g_steal_pointer(&key), settings);
    }
    return settings;
}

static void add_file(FileList *list, const cJSON *file)
{
    const char *given = json_string(file, "path");
    if (!given)
        return;
    g_autofree char *path = g_canonicalize_filename(given, list->settings->dir);
    GPtrArray *projects = g_hash_table_lookup(list->files, path);
    if (!projects) {
        projects = g_ptr_array_new();
        g_hash_table_insert(list->files, g_steal_pointer(&path), projects);
    }
    g_ptr_array_add(projects, project_settings(list, file));
}

void file_list_take(FileList *list, const cJSON *listed)
{
    const cJSON *files = json_get(listed, "files");
    const char *why = json_string(listed, "error");
    if (!why)
        why = json_string(json_get(listed, "error"), "message");

    g_hash_table_remove_all(list->files);
    list->may_be_empty = json_bool(listed, "mayBeEmpty");
    if (why || !cJSON_IsArray(files)) {
        fail(list, why ? why : "it gave no reason");
        return;
    }
    g_clear_pointer(&list->failure, runner_settings_unref);
    JSON_EACH (file, files)
        add_file(list, file);
}

GHashTable *file_list_files(const FileList *list)
{
    return list->files;
}

RunnerSettings *file_list_failure(const FileList *list)
{
    return list->failure;
}

gboolean file_list_may_be_empty(const FileList *list)
{
    return list->may_be_empty;
}
