#include "loop/targets.h"

static const struct Target {
    const char *name;
    const char *runner;
} table[] = {
    {"node", "builtin"},
    {"browser", "web"},
    {"worker", "web"},
    {"workerd", "workerd"},
};

struct Targets {
    GHashTable *retargeted; /* the project's RunnerSettings to those for the target */
};

Targets *targets_new(void)
{
    Targets *targets = g_new0(Targets, 1);
    targets->retargeted = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)runner_settings_unref,
                                                (GDestroyNotify)runner_settings_unref);
    return targets;
}

void targets_free(Targets *targets)
{
    g_hash_table_unref(targets->retargeted);
    g_free(targets);
}

static const struct Target *target_named(const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(table); i++) {
        if (g_strcmp0(table[i].name, name) == 0)
            return &table[i];
    }
    return NULL;
}

/* One server serves every package, so that a page needs just one address. */
static RunnerSettings *retarget(const Loop *loop, const RunnerSettings *settings,
                                const struct Target *target)
{
    RunnerSettings *copy = runner_settings_copy(settings);
    g_free(copy->runner);
    copy->runner = g_strdup(target->runner);
    copy->shared = copy->retry_alone = FALSE;
    copy->extra = copy->extra ? copy->extra : cJSON_CreateObject();
    json_add_string(copy->extra, "target", target->name);
    json_add_string(copy->extra, "dir", settings->dir);
    json_add_strv(copy->extra, "env", settings->env);
    if (runner_has(copy, RUNNER_SERVES_PAGE)) {
        g_free(copy->dir);
        copy->dir = g_strdup(loop->root);
        g_strfreev(copy->env);
        g_strfreev(copy->node_args);
        copy->env = g_new0(char *, 1);
        copy->node_args = g_new0(char *, 1);
    }
    return copy;
}

RunnerSettings *targets_settings(Loop *loop, const RunnerSettings *settings)
{
    const struct Target *target = target_named(loop->mode.target);
    if (target == table || !runner_has(settings, RUNNER_IS_OWN))
        return runner_settings_ref(settings);
    RunnerSettings *made = g_hash_table_lookup(loop->targets->retargeted, settings);
    if (!made) {
        made = retarget(loop, settings, target);
        g_hash_table_insert(loop->targets->retargeted, runner_settings_ref(settings), made);
    }
    return runner_settings_ref(made);
}

RunnerSettings *targets_server_settings(const Loop *loop)
{
    g_autoptr(RunnerSettings) plain = runner_settings_new();
    plain->dir = g_strdup(loop->root);
    return retarget(loop, plain, target_named("browser"));
}

static gboolean has_visible_page(const Config *config)
{
    return !g_str_has_prefix(config->browser_launch, "headless");
}

gboolean targets_want_server(const Loop *loop)
{
    return loop->config->server || (loop->options.watching && has_visible_page(loop->config)) ||
           (runner_named(target_named(loop->mode.target)->runner)->traits & RUNNER_SERVES_PAGE);
}

gboolean targets_set(Loop *loop, const char *name)
{
    const struct Target *now = target_named(loop->mode.target);
    const struct Target *wanted =
        name ? target_named(name) : &table[(now - table + 1) % G_N_ELEMENTS(table)];
    if (!wanted || wanted == now)
        return FALSE;
    loop->mode.target = wanted->name;
    g_hash_table_remove_all(loop->targets->retargeted);
    return TRUE;
}

const char *targets_first(const Config *config)
{
    gboolean wants_page = has_visible_page(config) && !config_origin(config, "target");
    const struct Target *target = target_named(wants_page ? "browser" : config->target);
    return (target ? target : table)->name;
}
