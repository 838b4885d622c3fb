#include "project/step_files.h"

#include "base/json_file.h"
#include "base/path.h"
#include "config/values.h"
#include "script/helper.h"
#include "script/variables.h"

/* So that a result is never replayed from the orchestrator's own cache, and the probe is found. */
static char *const orchestrator_variables[] = {"TURBO_FORCE=true", "TURBO_ENV_MODE=loose",
                                               "NX_SKIP_NX_CACHE=true", "NX_DAEMON=false", NULL};

static gboolean has_tests_of_its_own(const Packages *packages, const char *dir)
{
    return g_hash_table_contains(packages->dirs, dir);
}

static gboolean is_wanted(const Config *config, const Packages *packages,
                          const Discovery *discovery, const Part *step)
{
    if (packages->is_whole && !config_selects(config))
        return TRUE;
    gboolean is_near = discovery_touches(discovery, step->package_dir);
    switch (step->kind) {
    case PART_PREPARATION:
        return is_near || !has_tests_of_its_own(packages, step->package_dir);
    case PART_WRAPPER:
        return is_near;
    case PART_RUNNER:
        return is_near && !config_names_tests(config) && config->shard.index <= 1;
    default:
        return FALSE;
    }
}

static char *name_package(const Packages *packages, const char *dir, const char *root)
{
    const RunnerSettings *nearest = packages_nearest(packages, dir)->settings;
    if (g_str_equal(nearest->dir, dir))
        return g_strdup(nearest->package);
    g_autofree char *path = g_build_filename(dir, "package.json", NULL);
    g_autoptr(cJSON) manifest = json_read_file(path, NULL);
    const char *name = json_string(manifest, "name");
    return name && *name ? g_strdup(name) : path_relative(dir, root);
}

static RunnerSettings *settings_of(const Config *config, const Packages *packages, const Part *step)
{
    RunnerSettings *settings = runner_settings_new();
    settings->runner = g_strdup("step");
    settings->label = g_strdup("step");
    settings->why =
        g_strdup_printf("the script \"%s\" runs it%s%s", step->script, step->obstacle ? ". " : "",
                        step->obstacle ? step->obstacle : "");
    settings->package = name_package(packages, step->package_dir, config->root);
    settings->project = g_strdup("");
    settings->dir = g_strdup(step->dir);
    settings->variant = g_strdup(step->name);
    settings->kind = step->kind;
    settings->step_traits = step->traits;
    settings->rank = step->rank;
    settings->script_dir = g_strdup(step->package_dir);
    strv_take(&settings->args, g_strdup(step->command));
    strv_add_all(&settings->env, step->env);
    for (char **entry = config->env; *entry; entry++)
        variables_change(&settings->env, *entry);
    if (step->traits & STEP_ORCHESTRATES)
        strv_add_all(&settings->env, orchestrator_variables);
    strv_take(&settings->env, g_strconcat(STEP_VARIABLE "=", config->root, NULL));
    return settings;
}

GPtrArray *step_files_choose(const Config *config, const Packages *packages,
                             const Discovery *discovery, guint *left_out)
{
    GPtrArray *chosen = g_ptr_array_new_with_free_func((GDestroyNotify)runner_settings_unref);
    for (guint i = 0; i < packages->steps->len; i++) {
        const Part *step = packages->steps->pdata[i];
        if (!is_wanted(config, packages, discovery, step))
            continue;
        if (config->steps || part_runs_tests(step))
            g_ptr_array_add(chosen, settings_of(config, packages, step));
        else
            ++*left_out;
    }
    return chosen;
}
