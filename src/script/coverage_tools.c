#include "script/coverage_tools.h"

#include <string.h>

#include "base/json_file.h"
#include "config/values.h"
#include "script/programs.h"

/* c8 reads nyc's files too. */
static const char *const config_names[] = {".c8rc",         ".c8rc.json",     ".nycrc",
                                           ".nycrc.json",   ".nycrc.yml",     ".nycrc.yaml",
                                           "nyc.config.js", "nyc.config.cjs", "nyc.config.mjs"};

void coverage_tool_clear(CoverageTool *tool)
{
    g_clear_pointer(&tool->require, g_strfreev);
}

/* A doubt counts as a threshold, since the tool then runs and decides for itself. */
static gboolean speaks_of_thresholds(const char *text)
{
    return g_regex_match_simple("check-?coverage(?![\"']?\\s*[:=]\\s*false)|extends|--100|\"100\"|"
                                "^--(config|nycrc-path)|^-c$",
                                text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static void add_required(CoverageTool *tool, const cJSON *settings)
{
    const cJSON *require = json_get(settings, "require");
    if (cJSON_IsString(require))
        strv_take(&tool->require, g_strdup(require->valuestring));
    JSON_EACH (name, require) {
        if (cJSON_IsString(name))
            strv_take(&tool->require, g_strdup(name->valuestring));
    }
}

CoverageTool coverage_tool_read(char *const *words, guint count, const char *dir,
                                const cJSON *manifest, GStrv *sources)
{
    CoverageTool tool = {.require = g_new0(char *, 1)};
    gboolean is_nyc = g_str_equal(program_name(*words), "nyc");
    for (guint i = 1; i < count; i++) {
        tool.checks |= speaks_of_thresholds(words[i]);
        if (is_nyc && g_str_has_prefix(words[i], "--require="))
            strv_take(&tool.require, g_strdup(strchr(words[i], '=') + 1));
        else if (is_nyc && (g_str_equal(words[i], "--require") || g_str_equal(words[i], "-i")))
            strv_take(&tool.require, g_strdup(words[++i]));
    }
    const cJSON *own = json_get(manifest, program_name(*words));
    g_autofree char *printed = own ? json_print(own) : NULL;
    tool.checks |= printed && speaks_of_thresholds(printed);
    add_required(&tool, is_nyc ? own : NULL);

    for (gsize i = 0; i < G_N_ELEMENTS(config_names); i++) {
        char *path = g_build_filename(dir, config_names[i], NULL);
        strv_take(sources, path);
        gsize length = 0;
        g_autofree char *text = json_read_text(path, &length, NULL);
        g_autoptr(cJSON) settings =
            text && is_nyc ? json_parse_lenient(text, length, path, NULL) : NULL;
        tool.checks |= text && speaks_of_thresholds(text);
        add_required(&tool, settings);
    }
    return tool;
}
