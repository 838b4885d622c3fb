#include "exec/pool.h"

#include <signal.h>

#include "exec/link_process.h"
#include "exec/link_shared.h"
#include "exec/link_tap.h"
#include "exec/protocol.h"
#include "exec/spares.h"

struct Pool {
    LogFunc log;
    MessageFunc unasked;
    gpointer data;
    PoolOptions options; /* it owns what they point to */
    guint restarts;
    Spares *spares;
    SharedProcess *shared; /* that is still taking files; may be NULL */
    GHashTable *variables; /* a folder to a GStrv */
    GHashTable *kept;      /* runner and folder to KeptRunner */
};

Pool *pool_new(LogFunc log, MessageFunc unasked, gpointer data)
{
    Pool *pool = g_new0(Pool, 1);
    *pool = (Pool){log, unasked, data};
    pool->kept =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)kept_runner_free);
    pool->variables =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_strfreev);
    return pool;
}

void pool_free(Pool *pool)
{
    g_hash_table_unref(pool->kept);
    g_hash_table_unref(pool->variables);
    g_clear_pointer(&pool->spares, spares_free);
    if (pool->options.node)
        nodejs_free((NodeJs *)pool->options.node);
    g_free((char *)pool->options.root);
    g_free((char *)pool->options.cache_dir);
    cJSON_Delete((cJSON *)pool->options.server);
    g_free(pool);
}

static void renew_spares(Pool *pool)
{
    g_clear_pointer(&pool->spares, spares_free);
    pool->spares = spares_new(pool->options.node, pool->options.cache_dir, pool->log, pool->data);
}

void pool_configure(Pool *pool, const PoolOptions *options)
{
    PoolOptions old = pool->options;
    pool->options = *options;
    pool->options.root = g_strdup(options->root);
    pool->options.cache_dir = g_strdup(options->cache_dir);
    pool->options.server = cJSON_Duplicate(options->server, TRUE);
    cJSON_Delete((cJSON *)old.server);
    g_free((char *)old.root);
    g_free((char *)old.cache_dir);
    if (old.node && hash_equal(old.installed, options->installed)) {
        pool->options.node = old.node;
        return;
    }
    g_autoptr(NodeJs) old_node = (NodeJs *)old.node;
    pool->options.node = nodejs_copy(options->node);
    renew_spares(pool);
    g_autofree char *text =
        g_strdup_printf("Using Node %s at %s", options->node->version, options->node->path);
    pool->log(text, pool->data);
}

void pool_restart(Pool *pool)
{
    pool->restarts++;
    renew_spares(pool);
}

void pool_set_variables(Pool *pool, const char *dir, char *const *variables)
{
    if (variables && *variables)
        g_hash_table_insert(pool->variables, g_strdup(dir), g_strdupv((char **)variables));
    else if (!g_hash_table_remove(pool->variables, dir))
        return;
    renew_spares(pool);
}

static RunnerSettings *with_variables(const Pool *pool, const RunnerSettings *settings)
{
    if (g_hash_table_size(pool->variables) == 0 || runner_has(settings, RUNNER_IS_TARGET))
        return runner_settings_ref(settings);
    g_autoptr(GStrvBuilder) env = g_strv_builder_new();
    GStrv lists[] = {settings->env, g_hash_table_lookup(pool->variables, POOL_SERVER_VARIABLES),
                     g_hash_table_lookup(pool->variables, ""),
                     g_hash_table_lookup(pool->variables, settings->dir)};
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++) {
        if (lists[i])
            g_strv_builder_addv(env, (const char **)lists[i]);
    }
    RunnerSettings *copy = runner_settings_copy(settings);
    g_strfreev(copy->env);
    copy->env = g_strv_builder_end(env);
    return copy;
}

void pool_fill(Pool *pool, const RunnerSettings *settings, guint count, gboolean warm)
{
    g_autoptr(RunnerSettings) own = with_variables(pool, settings);
    if (runner_of(own)->process == PROCESS_WAITING && !own->refusal)
        spares_fill(pool->spares, own, own->shared ? 1 : count, warm);
}

static char *key_of(const RunnerSettings *settings)
{
    return g_strconcat(settings->runner, " in ", settings->dir, NULL);
}

static cJSON *start_message(const Pool *pool, const RunnerSettings *settings)
{
    cJSON *message = protocol_message("start");
    cJSON_AddNumberToObject(message, "version", PROTOCOL_VERSION);
    json_add_string(message, "root", pool->options.root);
    json_add_strv(message, "args", settings->args);
    cJSON_AddNumberToObject(message, "jobs", pool->options.jobs);
    cJSON_AddBoolToObject(message, "watching", pool->options.watching);
    cJSON_AddBoolToObject(message, "ci", pool->options.ci);
    json_add_string(message, "cacheDir", pool->options.cache_dir);
    if (runner_has(settings, RUNNER_IS_TARGET))
        cJSON_AddItemToObject(message, "server", cJSON_Duplicate(pool->options.server, TRUE));
    else if (settings->timeout_ms >= 0)
        cJSON_AddNumberToObject(message, "timeout", settings->timeout_ms);
    return message;
}

static KeptRunner *kept_for(Pool *pool, const RunnerSettings *settings)
{
    g_autofree char *key = key_of(settings);
    KeptRunner *kept = g_hash_table_lookup(pool->kept, key);

    if (!kept) {
        kept = kept_runner_new(settings->runner, pool->log, pool->unasked, pool->data);
        g_hash_table_insert(pool->kept, g_steal_pointer(&key), kept);
    }
    g_auto(Launch) launch = runner_launch(settings, pool->options.node, NULL);
    g_autoptr(cJSON) start = start_message(pool, settings);
    Hash disk = hash_join(pool->options.installed, runner_settings_startup_stamp(settings));
    kept_runner_configure(kept, &launch, start, hash_join_int(disk, pool->restarts));
    return kept;
}

void pool_list(Pool *pool, const RunnerSettings *settings, ListedFunc done, gpointer data)
{
    g_autoptr(RunnerSettings) own = with_variables(pool, settings);
    kept_runner_list(kept_for(pool, own), done, data);
}

static gboolean is_unwanted(gpointer key, gpointer kept, gpointer data)
{
    const GPtrArray *wanted = data;
    if (runner_named(kept_runner_name(kept))->traits & RUNNER_IS_TARGET)
        return FALSE; /* a key press may bring a target back */
    for (guint i = 0; i < wanted->len; i++) {
        g_autofree char *wanted_key = key_of(wanted->pdata[i]);
        if (g_str_equal(key, wanted_key))
            return FALSE;
    }
    return TRUE;
}

void pool_keep_only(Pool *pool, const GPtrArray *settings)
{
    g_hash_table_foreach_remove(pool->kept, is_unwanted, (gpointer)settings);
}

gboolean pool_has_kept(const Pool *pool)
{
    return g_hash_table_size(pool->kept) > 0;
}

char *pool_tear_down(Pool *pool)
{
    char *first = NULL;
    g_autoptr(GList) all = g_hash_table_get_values(pool->kept);
    for (const GList *kept = all; kept; kept = kept->next) {
        g_autofree char *failure = kept_runner_tear_down(kept->data);
        first = first ? first : g_steal_pointer(&failure);
    }
    return first;
}

void pool_tell_changes(Pool *pool, const GPtrArray *paths)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, pool->kept);
    for (gpointer kept; g_hash_table_iter_next(&each, NULL, &kept);)
        kept_runner_tell_changes(kept, paths);
}

static Link *open_command(const Pool *pool, const RunnerSettings *settings, const char *path,
                          guint worker_id, GError **error)
{
    g_auto(Launch) launch = runner_launch(settings, pool->options.node, path);
    g_autofree char *id = g_strdup_printf("%u", worker_id);
    launch_set_variable(&launch, "PERCH_WORKER_ID", id);
    if (settings->speaks_tap)
        return tap_link_new(&launch, error);
    Worker *worker = worker_start(&launch, error);
    return worker ? process_link_new(worker, SIGTERM, TRUE) : NULL;
}

Link *pool_open_link(Pool *pool, const RunnerSettings *settings, const char *path, guint worker_id,
                     guint reserve, GError **error)
{
    g_autoptr(RunnerSettings) own = with_variables(pool, settings);
    ProcessKind process = runner_of(own)->process;
    if (process == PROCESS_KEPT)
        return kept_runner_open_link(kept_for(pool, own));
    if (process == PROCESS_PER_FILE)
        return open_command(pool, own, path, worker_id, error);
    if (own->shared && pool->shared)
        return shared_process_open_link(pool->shared);

    Worker *worker = spares_take(pool->spares, own, own->shared ? 0 : reserve, error);
    if (!worker)
        return NULL;
    if (!own->shared)
        return process_link_new(worker, SIGUSR2, FALSE);
    pool->shared = shared_process_new(worker);
    return shared_process_open_link(pool->shared);
}

void pool_send(Pool *pool, const RunnerSettings *settings, const cJSON *message)
{
    g_autofree char *key = key_of(settings);
    KeptRunner *kept = g_hash_table_lookup(pool->kept, key);
    if (kept)
        kept_runner_tell(kept, message);
}

void pool_go(Pool *pool)
{
    g_clear_pointer(&pool->shared, shared_process_go);
}
