#include "config/settings_file.h"

#include <string.h>

#include "base/ask.h"
#include "base/error.h"
#include "base/json_file.h"
#include "base/path.h"
#include "base/supervisor.h"
#include "config/environment.h"
#include "config/values.h"
#include "config/yaml_file.h"

enum {
    SCRIPT_DEADLINE_S = 10
};

/* The answer is the last line of the output, after whatever the config itself printed. */
static cJSON *evaluate(const char *path, const ToolCall *call, GError **error)
{
    g_autofree char *reader = path_of_libexec("read-config.cjs");
    g_autofree char *what = g_strconcat("Node to load ", path, NULL);
    g_auto(GStrv) argv = g_strdupv((char *[]){"node", reader, (char *)path, NULL});
    if (call->args)
        strv_add_all(&argv, call->args);
    g_auto(GStrv) env = call->env ? environment_for(call->dir, call->env) : NULL;
    const Question question = {argv, call->dir, env, .what = what, .deadline_s = SCRIPT_DEADLINE_S};
    g_auto(Answer) answer = {0};
    g_autoptr(GError) cause = NULL;
    ask_program(&question, &answer, &cause);
    const char *last_line = !cause && answer.code == 0 ? strrchr(answer.out, '\n') : NULL;
    cJSON *reply = last_line ? cJSON_Parse(last_line) : NULL;
    if (g_error_matches(cause, PERCH_ERROR, PERCH_ERROR_LATE))
        perch_fail(error, PERCH_ERROR_CONFIG,
                   "%s: still loading after %d s\nMove slow work out of it.", path,
                   SCRIPT_DEADLINE_S);
    else if (cause)
        g_propagate_error(error, g_steal_pointer(&cause));
    else if (answer.code == SUPERVISOR_CANNOT_RUN)
        perch_fail(error, PERCH_ERROR_TOOL,
                   "cannot start Node to read %s\nInstall Node 20.19 or later, and put it on PATH.",
                   path);
    else if (!reply)
        perch_fail(error, PERCH_ERROR_CONFIG,
                   "%s: Node ended before the file had loaded\nRun it with `node` to see why.",
                   path);
    return reply;
}

static void forget_lines(cJSON *value)
{
    json_set_line(value, 0);
    for (cJSON *child = value->child; child; child = child->next)
        forget_lines(child);
}

static cJSON *read_script(const char *path, const ToolCall *call, GStrv *sources, GError **error)
{
    g_autoptr(cJSON) answer = evaluate(path, call, error);
    if (!answer)
        return NULL;
    const cJSON *loaded = json_get(answer, "loaded");
    JSON_EACH (file, loaded) {
        if (cJSON_IsString(file))
            strv_take(sources, g_strdup(file->valuestring));
    }

    const char *json = json_string(answer, "json");
    if (!json) {
        perch_fail(error, PERCH_ERROR_CONFIG, "%s\nMend the file, so that Node can load it.",
                   json_string(answer, "error"));
        return NULL;
    }
    cJSON *settings = json_parse_lenient(json, strlen(json), path, error);
    if (settings)
        forget_lines(settings);
    return settings;
}

/* Tripwire lets its file with no extension be a CommonJS module. */
static gboolean is_bare_script(const char *path)
{
    gsize length = 0;
    g_autofree char *text =
        g_str_has_suffix(path, "/.tripwirerc") ? json_read_text(path, &length, NULL) : NULL;
    g_autoptr(cJSON) json = text ? json_parse_lenient(text, length, path, NULL) : NULL;
    return text && !json && strstr(text, "exports");
}

static cJSON *read_any(const char *path, const ToolCall *call, GStrv *sources, GError **error)
{
    static const char *const scripts[] = {".js", ".cjs", ".mjs", NULL};
    static const char *const yamls[] = {".yaml", ".yml", NULL};

    const char *ending = strrchr(path, '.');
    if ((ending && g_strv_contains(scripts, ending)) || is_bare_script(path))
        return read_script(path, call, sources, error);
    if (ending && g_strv_contains(yamls, ending))
        return yaml_read_file(path, error);
    return json_read_file(path, error);
}

cJSON *settings_file_read(const char *path, const ToolCall *call, GStrv *sources, GError **error)
{
    g_autoptr(cJSON) settings = read_any(path, call, sources, error);
    if (settings && !cJSON_IsObject(settings)) {
        g_autofree char *origin = value_origin(path, settings);
        perch_fail(error, PERCH_ERROR_CONFIG,
                   "%s: the settings are not an object\nWrite them like {\"timeout\": 5000}.",
                   origin);
        return NULL;
    }
    return g_steal_pointer(&settings);
}
