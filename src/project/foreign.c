#include "project/foreign.h"

#include <string.h>

#include "config/values.h"

struct FileList {
    const RunnerSettings *settings;
    GHashTable *files;
    GHashTable *projects; /* to RunnerSettings, kept so that their addresses last */
    RunnerSettings *failure;
};

void foreign_filter_args(Tool tool, char *const *args, GStrv *kept)
{
    static const char *const switches[] = {
        "--run", "--watch",    "--no-watch",    "--watchAll",         "--no-watchAll",     "--ci",
        "--ui",  "--coverage", "--no-coverage", "--coverage.enabled", "--collectCoverage", NULL};

    const RunnerFlags *flags = &tool_runner(tool)->flags;
    for (char *const *arg = args; *arg; arg++) {
        g_autofree char *flag = g_strndup(*arg, strcspn(*arg, "="));
        gboolean may_be_mode = arg == args || g_strv_contains(switches, arg[-1]);
        gboolean is_mode = (may_be_mode && g_strv_contains(flags->modes, *arg)) ||
                           g_strcmp0(*arg, flags->watch) == 0;
        if (!is_mode && !g_strv_contains(switches, flag))
            strv_take(kept, g_strdup(*arg));
        else if (g_strcmp0(arg[1], "true") == 0 || g_strcmp0(arg[1], "false") == 0)
            arg++;
    }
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

static RunnerSettings *project_settings(FileList *list, const char *project, gboolean serial)
{
    g_autofree char *key = g_strdup_printf("%d%s", serial, project);
    RunnerSettings *settings = g_hash_table_lookup(list->projects, key);
    if (!settings) {
        settings = runner_settings_copy(list->settings);
        g_free(settings->project);
        settings->project = g_strdup(project);
        settings->serial = serial;
        g_hash_table_insert(list->projects, g_steal_pointer(&key), settings);
    }
    return settings;
}

static void add_file(FileList *list, const cJSON *file)
{
    const char *given = json_string(file, "path"), *project = json_string(file, "project");
    if (!given)
        return;
    g_autofree char *path = g_canonicalize_filename(given, list->settings->dir);
    GPtrArray *projects = g_hash_table_lookup(list->files, path);
    if (!projects) {
        projects = g_ptr_array_new();
        g_hash_table_insert(list->files, g_steal_pointer(&path), projects);
    }
    g_ptr_array_add(projects,
                    project_settings(list, project ? project : "", json_bool(file, "serial")));
}

void file_list_take(FileList *list, const cJSON *listed)
{
    const cJSON *files = json_get(listed, "files");
    const char *why = json_string(listed, "error");
    if (!why)
        why = json_string(json_get(listed, "error"), "message");

    g_hash_table_remove_all(list->files);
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
