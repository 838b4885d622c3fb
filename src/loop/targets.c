#include "loop/targets.h"

#include "project/loaders.h"
#include <string.h>

static const struct Target {
    const char *name;
    const char *runner;
} table[] = {
    {"node", "builtin"},
    {"browser", "web"},
    {"worker", "web"},
    {"workerd", "workerd"},
};

typedef enum {
    SERVER_SETTLED, /* it is up, has failed, or is not wanted */
    SERVER_AWAITED,
    SERVER_AWAITED_TWICE, /* the runners may have been replaced since it was asked */
} ServerState;

struct Targets {
    gboolean watching;
    Pool *pool;
    Publisher *publisher;
    Wakeup *wakeup;
    const Config *config;

    const struct Target *current;
    GHashTable *retargeted; /* the project's RunnerSettings to those for the target */
    ServerState server;
    char *server_failure;
};

static const struct Target *target_named(const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(table); i++) {
        if (g_strcmp0(table[i].name, name) == 0)
            return &table[i];
    }
    return NULL;
}

static gboolean has_visible_page(const Config *config)
{
    return !g_str_has_prefix(config->browser_launch, "headless");
}

Targets *targets_new(const Config *config, gboolean watching, Pool *pool, Publisher *publisher,
                     Wakeup *wakeup)
{
    gboolean wants_page = has_visible_page(config) && !config_origin(config, "target");
    const struct Target *first = target_named(wants_page ? "browser" : config->target);
    Targets *targets = g_new(Targets, 1);
    *targets = (Targets){watching, pool, publisher, wakeup, config, first ? first : table};
    targets->retargeted = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)runner_settings_unref,
                                                (GDestroyNotify)runner_settings_unref);
    return targets;
}

void targets_free(Targets *targets)
{
    g_hash_table_unref(targets->retargeted);
    g_free(targets->server_failure);
    g_free(targets);
}

const char *targets_current(const Targets *targets)
{
    return targets->current->name;
}

gboolean targets_set(Targets *targets, const char *name)
{
    const struct Target *wanted =
        name ? target_named(name) : &table[(targets->current - table + 1) % G_N_ELEMENTS(table)];
    if (wanted && wanted != targets->current) {
        targets->current = wanted;
        g_hash_table_remove_all(targets->retargeted);
    }
    return wanted != NULL;
}

/* One server serves every package, so that a page needs just one address. */
static RunnerSettings *retarget(const Targets *targets, const RunnerSettings *settings,
                                const struct Target *target)
{
    RunnerSettings *copy = runner_settings_copy(settings);
    g_free(copy->runner);
    copy->runner = g_strdup(target->runner);
    copy->shared = copy->is_mochas = copy->retry_alone = FALSE;
    loaders_replace_all(copy);
    copy->extra = copy->extra ? copy->extra : cJSON_CreateObject();
    json_add_string(copy->extra, "target", target->name);
    json_add_string(copy->extra, "dir", settings->dir);
    json_add_strv(copy->extra, "env", settings->env);
    if (runner_has(copy, RUNNER_SERVES_PAGE)) {
        g_free(copy->dir);
        copy->dir = g_strdup(targets->config->root);
        copy->call = 0;
        g_strfreev(copy->env);
        g_strfreev(copy->node_args);
        copy->env = g_new0(char *, 1);
        copy->node_args = g_new0(char *, 1);
    }
    return copy;
}

RunnerSettings *targets_settings(Targets *targets, const RunnerSettings *settings)
{
    if (targets->current == table || !runner_has(settings, RUNNER_IS_OWN))
        return runner_settings_ref(settings);
    RunnerSettings *made = g_hash_table_lookup(targets->retargeted, settings);
    if (!made) {
        made = retarget(targets, settings, targets->current);
        g_hash_table_insert(targets->retargeted, runner_settings_ref(settings), made);
    }
    return runner_settings_ref(made);
}

static RunnerSettings *server_settings(const Targets *targets)
{
    g_autoptr(RunnerSettings) plain = runner_settings_new();
    plain->dir = g_strdup(targets->config->root);
    return retarget(targets, plain, target_named("browser"));
}

static void start_server(Targets *targets);

/* In a watch the files fail with the same message, and the user may yet change the target. */
static void on_server_listed(const cJSON *listed, Hash sources, gpointer data)
{
    Targets *targets = data;
    const char *failure = json_string(json_get(listed, "error"), "message");
    if (failure && targets->watching)
        publish_log(targets->publisher, LOG_WARNING, "%s", failure);
    else if (failure && !targets->server_failure)
        targets->server_failure = g_strdup(failure);
    gboolean is_due_again = targets->server == SERVER_AWAITED_TWICE;
    targets->server = SERVER_SETTLED;
    if (is_due_again)
        start_server(targets);
    wakeup_now(targets->wakeup);
}

static void start_server(Targets *targets)
{
    const Config *config = targets->config;
    if (!config->server && !(targets->watching && has_visible_page(config)) &&
        !(runner_named(targets->current->runner)->traits & RUNNER_SERVES_PAGE))
        return;
    if (targets->server != SERVER_SETTLED) {
        targets->server = SERVER_AWAITED_TWICE;
        return;
    }
    targets->server = SERVER_AWAITED;
    g_autoptr(RunnerSettings) server = server_settings(targets);
    pool_list(targets->pool, server, on_server_listed, targets);
}

void targets_configure(Targets *targets, const Config *config)
{
    if (config != targets->config)
        g_hash_table_remove_all(targets->retargeted);
    targets->config = config;
    start_server(targets);
}

gboolean targets_await_server(const Targets *targets)
{
    return targets->server != SERVER_SETTLED;
}

const char *targets_server_failure(const Targets *targets)
{
    return targets->server_failure;
}

static void take_address(const Targets *targets, const char *url)
{
    g_autofree char *variable = g_strconcat("PERCH_SERVER_URL=", url, NULL);
    pool_set_variables(targets->pool, POOL_SERVER_VARIABLES, (char *[]){variable, NULL});
    publish_log(targets->publisher, LOG_NOTICE, "The server is at %s", url);
}

void targets_receive(Targets *targets, const cJSON *message)
{
    const char *type = json_string(message, "type"), *text = json_string(message, "text");
    if (strcmp(type, "serving") == 0 && targets->config->server)
        take_address(targets, json_string(message, "url"));
    else if (strcmp(type, "notice") == 0 && text)
        publish_log(targets->publisher, json_bool(message, "warning") ? LOG_WARNING : LOG_NOTICE,
                    "%s", text);
}

void targets_tell_server(const Targets *targets, const cJSON *message)
{
    g_autoptr(RunnerSettings) server = server_settings(targets);
    pool_send(targets->pool, server, message);
}
