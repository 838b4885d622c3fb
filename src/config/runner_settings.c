#include "config/runner_settings.h"

#include <sys/stat.h>

#include "base/os.h"

RunnerSettings *runner_settings_new(void)
{
    RunnerSettings *settings = g_atomic_rc_box_new0(RunnerSettings);
    settings->env = g_new0(char *, 1);
    settings->node_args = g_new0(char *, 1);
    settings->args = g_new0(char *, 1);
    settings->require = g_new0(char *, 1);
    settings->file = g_new0(char *, 1);
    settings->startup = g_new0(char *, 1);
    settings->inherited = g_new0(char *, 1);
    settings->repeat = 1;
    return settings;
}

RunnerSettings *runner_settings_copy(const RunnerSettings *settings)
{
    RunnerSettings *copy = g_atomic_rc_box_dup(sizeof *settings, (RunnerSettings *)settings);
    char **texts[] = {&copy->runner,  &copy->label,   &copy->why,       &copy->package,
                      &copy->project, &copy->dir,     &copy->ui,        &copy->tsconfig,
                      &copy->refusal, &copy->variant, &copy->script_dir};
    GStrv *lists[] = {&copy->env,  &copy->node_args, &copy->args,     &copy->require,
                      &copy->file, &copy->startup,   &copy->inherited};
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = g_strdup(*texts[i]);
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        *lists[i] = g_strdupv(*lists[i]);
    copy->extra = cJSON_Duplicate(settings->extra, TRUE);
    return copy;
}

RunnerSettings *runner_settings_ref(const RunnerSettings *settings)
{
    return g_atomic_rc_box_acquire((RunnerSettings *)settings);
}

static void clear(gpointer data)
{
    RunnerSettings *settings = data;
    g_free(settings->runner);
    g_free(settings->label);
    g_free(settings->why);
    g_free(settings->package);
    g_free(settings->project);
    g_free(settings->dir);
    g_free(settings->variant);
    g_free(settings->script_dir);
    g_strfreev(settings->env);
    g_strfreev(settings->node_args);
    g_strfreev(settings->args);
    g_strfreev(settings->require);
    g_strfreev(settings->file);
    g_strfreev(settings->startup);
    g_strfreev(settings->inherited);
    g_free(settings->ui);
    g_free(settings->tsconfig);
    g_free(settings->refusal);
    cJSON_Delete(settings->extra);
}

void runner_settings_unref(RunnerSettings *settings)
{
    if (settings)
        g_atomic_rc_box_release_full(settings, clear);
}

char *runner_settings_row(const RunnerSettings *settings)
{
    const char *project = settings->project, *variant = settings->variant;
    return g_strconcat(project, *project && variant ? ", " : "", variant, NULL);
}

static Hash join_rooted(Hash hash, const char *text, const char *root)
{
    g_auto(GStrv) pieces = g_strsplit(text ? text : "", root, -1);
    return hash_join_strv(hash, pieces);
}

static Hash join_all_rooted(Hash hash, GStrv texts, const char *root)
{
    hash = hash_join_int(hash, g_strv_length(texts));
    for (; *texts; texts++)
        hash = join_rooted(hash, *texts, root);
    return hash;
}

/* These say where the machine keeps its programs, or repeat the script. */
static Hash join_variables(Hash hash, GStrv env, const char *root)
{
    static const char *const passing[] = {
        "NODE=", "npm_node_execpath=", "npm_execpath=", "npm_lifecycle_script="};
    for (; *env; env++) {
        gsize i = 0;
        while (i < G_N_ELEMENTS(passing) && !g_str_has_prefix(*env, passing[i]))
            i++;
        hash = i == G_N_ELEMENTS(passing) ? join_rooted(hash, *env, root) : hash;
    }
    return hash;
}

Hash runner_settings_hash(const RunnerSettings *settings, const char *root)
{
    const gint64 numbers[] = {
        settings->timeout_ms,  settings->refusal != NULL, settings->speech, settings->loading,
        settings->retries,     settings->repeat,          settings->bail,   settings->trace,
        settings->forbid_only, settings->shuffle,         settings->seed,   settings->shared,
        settings->waive_hooks};
    Hash hash = hash_join_text(hash_bytes(numbers, sizeof numbers), settings->runner);
    hash = hash_join_text(hash, settings->project);
    hash = hash_join_text(hash, settings->ui);
    g_autofree char *extra = settings->extra ? json_print(settings->extra) : NULL;
    hash = join_rooted(hash, extra, root);
    hash = join_rooted(hash, settings->dir, root);
    hash = join_rooted(hash, settings->tsconfig, root);
    hash = join_variables(hash, settings->env, root);
    hash = join_all_rooted(hash, settings->node_args, root);
    hash = join_all_rooted(hash, settings->inherited, root);
    hash = join_all_rooted(hash, settings->args, root);
    hash = join_all_rooted(hash, settings->require, root);
    return join_all_rooted(hash, settings->file, root);
}

Hash runner_settings_startup_stamp(const RunnerSettings *settings)
{
    struct stat info;
    Hash hash = hash_join_int((Hash){0}, stat(settings->dir, &info) == 0 ? (gint64)info.st_ino : 0);
    for (char **path = settings->startup; *path; path++) {
        if (stat(*path, &info) != 0)
            continue;
        const gint64 numbers[] = {(gint64)info.st_ino, info.st_size, os_changed_ns(&info)};
        hash = hash_join(hash, hash_bytes(numbers, sizeof numbers));
    }
    return hash;
}
