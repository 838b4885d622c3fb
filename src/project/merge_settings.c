#include "project/merge_settings.h"

#include <string.h>

#include "config/values.h"
#include "project/loaders.h"
#include "project/startup.h"
#include "script/variables.h"

/* An option that is not here applies to every runner. */
static const struct {
    const char *key;
    RunnerTrait needs;
} limits[] = {
    {"require", RUNNER_USES_EMIT}, {"file", RUNNER_IS_OWN},      {"ui", RUNNER_IS_OWN},
    {"trace", RUNNER_IS_OWN},      {"isolation", RUNNER_IS_OWN}, {"runnerArgs", RUNNER_TAKES_ARGS},
};

static gboolean option_applies_to(const char *key, Tool tool)
{
    for (gsize i = 0; i < G_N_ELEMENTS(limits); i++) {
        if (g_str_equal(limits[i].key, key))
            return tool_has(tool, limits[i].needs);
    }
    return TRUE;
}

void warn_of_inapplicable(const Config *config, Tool tool, Diagnostics *diagnostics)
{
    for (gsize i = 0; i < G_N_ELEMENTS(limits); i++) {
        const char *origin = config_origin(config, limits[i].key);
        if (origin && !option_applies_to(limits[i].key, tool))
            diagnostics_warn(diagnostics, "%s: \"%s\" does not apply to the files of the %s runner",
                             origin, limits[i].key, tool_runner(tool)->name);
    }
}

/* The text of the package script that started perch, or NULL if none did. */
static const char *launching_script(void)
{
    const char *script = g_getenv("npm_lifecycle_script");
    gboolean by_npx = g_strcmp0(g_getenv("npm_lifecycle_event"), "npx") == 0;
    return script && !by_npx && strstr(script, "perch") ? script : NULL;
}

void merge_script_settings(RunnerSettings *settings, const Part *call)
{
    /* In "test:staging": "DB=staging perch run", the `test` script's DB is not what is meant. */
    const char *launcher = launching_script();
    for (char **entry = call->env; *entry; entry++) {
        g_autofree char *assignment = g_strndup(*entry, strcspn(*entry, "=") + 1);
        if (!launcher || !strstr(launcher, assignment))
            variables_change(&settings->env, *entry);
    }
    strv_add_all(&settings->node_args, call->node_args);
}

static void add_new(GStrv *list, GStrv items)
{
    for (; *items; items++) {
        if (!g_strv_contains((const char *const *)*list, *items))
            strv_take(list, g_strdup(*items));
    }
}

static void merge_modules(RunnerSettings *settings, const Config *config)
{
    g_auto(GStrv) require = settings->require;
    settings->require = g_new0(char *, 1);
    add_new(&settings->require, require);
    add_new(&settings->require, config->require);
}

/* The replaced loaders would have taken their tsconfig from these variables. */
static void choose_tsconfig(RunnerSettings *settings, const Config *config)
{
    const char *chosen = config->project ? config->project : settings->tsconfig;
    if (!chosen)
        chosen = variables_get(settings->env, "TSX_TSCONFIG_PATH");
    if (!chosen)
        chosen = variables_get(settings->env, "TS_NODE_PROJECT");
    char *path = chosen && *chosen ? g_canonicalize_filename(chosen, settings->dir) : NULL;
    g_free(settings->tsconfig);
    settings->tsconfig = path;
}

static gboolean is_given(const Config *config, const char *key, Tool tool)
{
    return config_origin(config, key) && option_applies_to(key, tool);
}

static void apply_values(RunnerSettings *settings, const Config *config, Tool tool)
{
    if (is_given(config, "ui", tool)) {
        g_free(settings->ui);
        settings->ui = g_strdup(config->ui);
    }
    if (is_given(config, "timeout", tool))
        settings->timeout_ms = config->timeout_ms;
    if (is_given(config, "retries", tool))
        settings->retries = config->retries;
    if (is_given(config, "repeat", tool))
        settings->repeat = config->repeat;
    if (is_given(config, "bail", tool))
        settings->bail = config->bail;
    if (is_given(config, "forbidOnly", tool))
        settings->forbid_only = config->forbid_only;
    settings->trace = is_given(config, "trace", tool) && config->trace;
    settings->shared = is_given(config, "isolation", tool) && config->isolation == ISOLATION_NONE;
    settings->is_mochas &= !config_origin(config, "isolation") && !config->cached;
    settings->waive_hooks = !config->fail_on_hook;
    settings->shuffle = config->shuffle;
    settings->seed = config->shuffle ? config->seed : 0;
}

/* Takes flag, which is NAME=value. Vitest refuses a flag that is given twice, so the script's goes.
 */
static void replace_flag(GStrv *args, char *flag)
{
    gsize length = strcspn(flag, "=");
    g_auto(GStrv) old = *args;
    *args = g_new0(char *, 1);
    for (char **arg = old; *arg; arg++) {
        if (strncmp(*arg, flag, length) != 0 || !strchr("=", (*arg)[length]))
            strv_take(args, g_strdup(*arg));
        else if (!(*arg)[length] && arg[1] && g_ascii_isdigit(*arg[1]))
            arg++;
    }
    strv_take(args, flag);
}

static void add_foreign_flags(RunnerSettings *settings, const Config *config, Tool tool)
{
    const RunnerFlags *flags = &tool_runner(tool)->flags;
    GStrv *args = &settings->args;
    if (flags->shuffle && config->shuffle) {
        replace_flag(args, g_strdup(flags->shuffle));
        replace_flag(args, g_strdup_printf("%s=%u", flags->seed, config->seed));
    }
    if (flags->retries && config_origin(config, "retries"))
        replace_flag(args, g_strdup_printf("%s=%d", flags->retries, config->retries));
    if (flags->allow_only && config_origin(config, "forbidOnly"))
        replace_flag(args,
                     g_strconcat(flags->allow_only, config->forbid_only ? "=false" : "", NULL));
}

void merge_config_settings(RunnerSettings *settings, const Config *config, Tool tool,
                           LoaderFacts facts)
{
    for (char **entry = config->env; *entry; entry++)
        variables_change(&settings->env, *entry);
    if (config->debug_stack || g_getenv("PERCH_DEBUG_STACK"))
        variables_change(&settings->env,
                         config->debug_stack ? "PERCH_DEBUG_STACK=1" : "PERCH_DEBUG_STACK=0");
    strv_add_all(&settings->node_args, config->node_args);
    apply_values(settings, config, tool);

    add_foreign_flags(settings, config, tool);
    if (option_applies_to("runnerArgs", tool))
        strv_add_all(tool == TOOL_NODE ? &settings->node_args : &settings->args,
                     config->runner_args);
    if (option_applies_to("file", tool))
        add_new(&settings->file, config->file);
    if (option_applies_to("require", tool)) {
        merge_modules(settings, config);
        loaders_settle(settings, config, facts);
        choose_tsconfig(settings, config);
    }
    startup_add_node_files(settings, variables_get(settings->env, "NODE_OPTIONS"));
}
