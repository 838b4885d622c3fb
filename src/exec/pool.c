#include "exec/pool.h"

#include <signal.h>

#include "base/path.h"
#include "exec/link_process.h"
#include "exec/link_shared.h"
#include "exec/link_step.h"
#include "exec/link_tap.h"
#include "exec/preloads.h"
#include "exec/protocol.h"
#include "exec/spares.h"

enum {
    FEWEST_AWAKE = 2
};

struct Pool {
    RunnerHooks hooks;
    Graph *graph;
    PoolOptions options; /* it owns what they point to */
    guint restarts;
    Hash page_version; /* what the runner of the user's page last started afresh for */
    guint run_files;   /* how many the last run began with */
    Spares *spares;
    Preloads *preloads;    /* of the processes since the last restart */
    SharedProcess *shared; /* that is still taking files; may be NULL */
    GHashTable *variables; /* a folder to a GStrv */
    GHashTable *kept;      /* the key of its settings to KeptRunner */
    GHashTable *steps;     /* the key of its settings to StepProcess */
    GQueue recent;         /* the kept runners that have had a job, the latest first */
    guint runs;
    guint used_in_run; /* how many of the first of those */
    cJSON *open;       /* that message, for the present run; may be NULL */
};

Pool *pool_new(const RunnerHooks *hooks, Graph *graph)
{
    Pool *pool = g_new0(Pool, 1);
    *pool = (Pool){*hooks, graph};
    pool->kept =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)kept_runner_free);
    pool->steps =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)step_process_free);
    pool->variables =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_strfreev);
    return pool;
}

void pool_free(Pool *pool)
{
    g_queue_clear(&pool->recent);
    g_hash_table_unref(pool->kept);
    g_hash_table_unref(pool->steps);
    g_hash_table_unref(pool->variables);
    g_clear_pointer(&pool->spares, spares_free);
    g_clear_pointer(&pool->preloads, preloads_free);
    g_strfreev(pool->options.tracing.ignored);
    if (pool->options.node)
        nodejs_free((NodeJs *)pool->options.node);
    g_free((char *)pool->options.root);
    g_free((char *)pool->options.cache_dir);
    cJSON_Delete((cJSON *)pool->options.server);
    cJSON_Delete(pool->open);
    g_free(pool);
}

/* A parent takes as long to get ready as a few files take to boot. */
static void choose_forking(const Pool *pool)
{
    const PoolOptions *options = &pool->options;
    spares_set_forking(
        pool->spares, options->forks && (options->watching || pool->run_files > 3 * options->jobs));
}

static void renew_spares(Pool *pool)
{
    g_clear_pointer(&pool->spares, spares_free);
    const PoolOptions *options = &pool->options;
    pool->spares = spares_new(
        &(SparesOptions){options->node, options->cache_dir, options->watching, options->prepares},
        &pool->hooks);
    choose_forking(pool);
}

static void renew_preloads(Pool *pool)
{
    g_clear_pointer(&pool->preloads, preloads_free);
    pool->preloads =
        preloads_new(pool->graph, &pool->options.tracing, pool->hooks.moved, pool->hooks.data);
}

void pool_configure(Pool *pool, const PoolOptions *options)
{
    PoolOptions old = pool->options;
    pool->options = *options;
    pool->options.root = g_strdup(options->root);
    pool->options.cache_dir = g_strdup(options->cache_dir);
    pool->options.server = cJSON_Duplicate(options->server, TRUE);
    pool->options.tracing.ignored = g_strdupv(options->tracing.ignored);
    g_strfreev(old.tracing.ignored);
    cJSON_Delete((cJSON *)old.server);
    g_free((char *)old.root);
    g_free((char *)old.cache_dir);
    if (old.node && hash_equal(old.installed, options->installed) && old.forks == options->forks &&
        old.prepares == options->prepares) {
        pool->options.node = old.node;
        return;
    }
    g_autoptr(NodeJs) old_node = (NodeJs *)old.node;
    pool->options.node = nodejs_copy(options->node);
    renew_spares(pool);
    renew_preloads(pool);
    g_autofree char *text =
        g_strdup_printf("Using Node %s at %s", options->node->version, options->node->path);
    pool->hooks.log(text, pool->hooks.data);
}

const Tracing *pool_tracing(const Pool *pool)
{
    return &pool->options.tracing;
}

void pool_restart(Pool *pool)
{
    pool->restarts++;
    renew_spares(pool);
    renew_preloads(pool);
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

/* A command is traced as a whole, with any Node that it starts. */
static gboolean has_preloads(const Pool *pool, const RunnerSettings *settings)
{
    return pool->graph && settings->preloads && runner_of(settings)->process != PROCESS_PER_FILE;
}

gboolean pool_knows_preloads(Pool *pool, const RunnerSettings *settings)
{
    return !has_preloads(pool, settings) ||
           preloads_find(pool->preloads, settings, pool->options.node);
}

void pool_fill(Pool *pool, const RunnerSettings *settings, guint count, gboolean warm)
{
    pool_knows_preloads(pool, settings); /* so that a change to them replaces these */
    g_autoptr(RunnerSettings) own = with_variables(pool, settings);
    if (runner_of(own)->process == PROCESS_WAITING && !own->refusal)
        spares_fill(pool->spares, own, own->shared ? 1 : count, warm);
}

gboolean pool_forks(const Pool *pool, const RunnerSettings *settings)
{
    g_autoptr(RunnerSettings) own = with_variables(pool, settings);
    return spares_fork(pool->spares, own);
}

/* Each call of a runner in a package has its own process, since each has its own flags. */
static char *key_of(const RunnerSettings *settings)
{
    return g_strdup_printf("%s %u %s", settings->runner, settings->call, settings->dir);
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
    cJSON_AddBoolToObject(message, "fork", pool->options.forks);
    g_autofree char *packages = g_build_filename(pool->options.cache_dir, "packages", NULL);
    json_add_string(message, "packages", pool->options.prepares ? packages : NULL);
    if (runner_has(settings, RUNNER_IS_TARGET))
        cJSON_AddItemToObject(message, "server", cJSON_Duplicate(pool->options.server, TRUE));
    else if (settings->timeout_ms >= 0)
        cJSON_AddNumberToObject(message, "timeout", settings->timeout_ms);
    return message;
}

/* A new process would cut the page off. Such a runner starts afresh when it is asked for a list. */
static gboolean holds_users_page(const Pool *pool, const RunnerSettings *settings)
{
    const char *launch = json_string(pool->options.server, "launch");
    return runner_has(settings, RUNNER_SERVES_PAGE) && launch &&
           !g_str_has_prefix(launch, "headless");
}

static KeptRunner *kept_for(Pool *pool, const RunnerSettings *settings)
{
    g_autofree char *key = key_of(settings);
    KeptRunner *kept = g_hash_table_lookup(pool->kept, key);

    if (!kept) {
        kept = kept_runner_new(settings->runner, &pool->hooks, pool->graph, &pool->options.tracing);
        g_hash_table_insert(pool->kept, g_steal_pointer(&key), kept);
    }
    g_auto(Launch) launch = runner_launch(settings, pool->options.node, NULL);
    g_autoptr(cJSON) start = start_message(pool, settings);
    Hash disk = hash_join(pool->options.installed, runner_settings_startup_stamp(settings));
    Hash version = hash_join_int(disk, pool->restarts);
    if (holds_users_page(pool, settings)) {
        if (!hash_equal(version, pool->page_version))
            kept_runner_forget_list(kept);
        pool->page_version = version;
        version = (Hash){0};
    }
    kept_runner_configure(kept, &launch, start, version);
    return kept;
}

void pool_list(Pool *pool, const RunnerSettings *settings, ListedFunc done, gpointer data)
{
    pool_knows_preloads(pool, settings);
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
    if (g_hash_table_foreach_remove(pool->kept, is_unwanted, (gpointer)settings) > 0)
        g_queue_clear(&pool->recent);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): runner is a declarator */
#define EACH_KEPT(runner, pool)                           \
    GHashTableIter runner##_iter;                         \
    g_hash_table_iter_init(&runner##_iter, (pool)->kept); \
    for (KeptRunner * runner; g_hash_table_iter_next(&runner##_iter, NULL, (gpointer *)&runner);)
/* NOLINTEND(bugprone-macro-parentheses) */

gboolean pool_has_kept(const Pool *pool)
{
    return g_hash_table_size(pool->kept) > 0;
}

void pool_verify(Pool *pool)
{
    if (pool->preloads && preloads_are_outdated(pool->preloads))
        pool_restart(pool);
    EACH_KEPT (runner, pool)
        kept_runner_verify(runner);
}

gboolean pool_wrote(const Pool *pool, const char *path)
{
    EACH_KEPT (runner, pool) {
        const Program *common = kept_runner_common(runner);
        if (common && program_altered(common, path))
            return TRUE;
    }
    return FALSE;
}

void pool_lend(Pool *pool, const RunnerSettings *settings, Program *program)
{
    g_autofree char *key = key_of(settings);
    KeptRunner *kept = g_hash_table_lookup(pool->kept, key);
    Program *common = kept ? kept_runner_common(kept) : NULL;
    if (common)
        program_borrow(program, common);
    if (!has_preloads(pool, settings))
        return;
    common = preloads_find(pool->preloads, settings, pool->options.node);
    if (common)
        program_borrow(program, common);
    else
        program_note_gap(program, "has preloads that have just changed");
}

void pool_tear_down(Pool *pool)
{
    EACH_KEPT (runner, pool)
        kept_runner_tear_down(runner);
}

gboolean pool_is_tearing_down(const Pool *pool)
{
    EACH_KEPT (runner, pool) {
        if (kept_runner_is_tearing_down(runner))
            return TRUE;
    }
    return FALSE;
}

static cJSON *message_with_paths(const char *type, const char *field, const GPtrArray *paths)
{
    cJSON *message = protocol_message(type), *list = cJSON_AddArrayToObject(message, field);
    for (guint i = 0; i < paths->len; i++) {
        if (g_utf8_validate(paths->pdata[i], -1, NULL))
            cJSON_AddItemToArray(list, cJSON_CreateString(paths->pdata[i]));
    }
    return message;
}

void pool_open_run(Pool *pool, const GPtrArray *paths)
{
    pool->runs++;
    pool->run_files = paths->len;
    choose_forking(pool);
    cJSON_Delete(pool->open);
    pool->open = pool_has_kept(pool) ? message_with_paths("open", "files", paths) : NULL;
    EACH_KEPT (runner, pool)
        kept_runner_end_run(runner, TRUE);
}

/* A kept runner and its workers hold some 200 MiB, so only those of the latest edits stay. */
static void rest_unused(Pool *pool)
{
    guint awake = MAX(FEWEST_AWAKE, pool->runs > 1 ? pool->used_in_run : 0);
    pool->used_in_run = 0;
    if (g_hash_table_size(pool->kept) <= 2 * FEWEST_AWAKE)
        return;
    EACH_KEPT (runner, pool) {
        int place = g_queue_index(&pool->recent, runner);
        gboolean is_foreign = runner_named(kept_runner_name(runner))->traits & RUNNER_IS_FOREIGN;
        if (is_foreign && (place < 0 || (guint)place >= awake))
            kept_runner_rest(runner);
    }
}

static KeptRunner *note_use(Pool *pool, KeptRunner *kept)
{
    int place = g_queue_index(&pool->recent, kept);
    pool->used_in_run += place < 0 || (guint)place >= pool->used_in_run;
    g_queue_remove(&pool->recent, kept);
    g_queue_push_head(&pool->recent, kept);
    return kept;
}

void pool_close_run(Pool *pool)
{
    g_clear_pointer(&pool->open, cJSON_Delete);
    EACH_KEPT (runner, pool)
        kept_runner_end_run(runner, FALSE);
    if (pool->options.watching)
        rest_unused(pool);
}

static gboolean has_setup_state(const Pool *pool, RunSetupState state)
{
    EACH_KEPT (runner, pool) {
        if (kept_runner_setup_state(runner) == state)
            return TRUE;
    }
    return FALSE;
}

gboolean pool_is_in_global_hook(const Pool *pool)
{
    return has_setup_state(pool, RUN_SETUP_STARTING) || has_setup_state(pool, RUN_SETUP_STOPPING);
}

gboolean pool_has_run_setup(const Pool *pool)
{
    return has_setup_state(pool, RUN_SETUP_UP) || pool_is_in_global_hook(pool);
}

char *pool_teardown_failure(const Pool *pool)
{
    EACH_KEPT (runner, pool) {
        char *failure = kept_runner_teardown_failure(runner);
        if (failure)
            return failure;
    }
    return NULL;
}

const char *pool_awaited_runner(const Pool *pool)
{
    EACH_KEPT (runner, pool) {
        if (kept_runner_awaited(runner))
            return runner_named(kept_runner_name(runner))->title;
    }
    return NULL;
}

char *pool_describe_wait(const Pool *pool)
{
    EACH_KEPT (runner, pool) {
        const char *task = kept_runner_awaited(runner);
        if (!task)
            continue;
        const char *title = runner_named(kept_runner_name(runner))->title;
        g_autofree char *dir = path_relative(kept_runner_dir(runner), pool->options.root);
        return g_str_equal(dir, ".") ? g_strdup_printf("%s to %s", title, task)
                                     : g_strdup_printf("%s in %s to %s", title, dir, task);
    }
    return NULL;
}

void pool_forget_failures(Pool *pool)
{
    EACH_KEPT (runner, pool)
        kept_runner_forget_failures(runner);
}

/* Whether all lie in packages beside `dir`, and so can be no test files of its runner. */
static gboolean are_elsewhere(const Pool *pool, const char *dir, const GPtrArray *paths)
{
    gboolean are_all = TRUE;
    for (guint i = 0; are_all && i < paths->len; i++) {
        are_all = FALSE;
        EACH_KEPT (runner, pool) {
            const char *other = kept_runner_dir(runner);
            are_all |= path_is_within(paths->pdata[i], other) && !path_is_within(dir, other) &&
                       !path_is_within(other, dir);
        }
    }
    return are_all;
}

void pool_tell_changes(Pool *pool, const GPtrArray *paths)
{
    if (!pool_has_kept(pool))
        return;
    g_autoptr(cJSON) message = message_with_paths("changed", "paths", paths);
    EACH_KEPT (runner, pool) {
        if (kept_runner_is_resting(runner) && !are_elsewhere(pool, kept_runner_dir(runner), paths))
            kept_runner_forget_list(runner);
        kept_runner_tell(runner, message);
    }
}

static Link *open_command(const Pool *pool, const RunnerSettings *settings, const char *path,
                          guint worker_id, Recording *recording, GError **error)
{
    g_auto(Launch) launch = runner_launch(settings, pool->options.node, path);
    g_autofree char *id = g_strdup_printf("%u", worker_id);
    launch_set_variable(&launch, "PERCH_WORKER_ID", id);
    recording_wrap(recording, &launch);
    if (settings->speech != SPEECH_PROTOCOL)
        return tap_link_new(&launch, settings->speech, error);
    Worker *worker = worker_start(&launch, error);
    return worker ? process_link_new(worker, SIGTERM, TRUE) : NULL;
}

static char *key_of_step(const RunnerSettings *settings)
{
    return g_strconcat(settings->script_dir, "\n", settings->variant, NULL);
}

StepProcess *pool_step_process(const Pool *pool, const RunnerSettings *settings)
{
    g_autofree char *key = key_of_step(settings);
    return g_hash_table_lookup(pool->steps, key);
}

void pool_forget_step(Pool *pool, const RunnerSettings *settings)
{
    g_autofree char *key = key_of_step(settings);
    g_hash_table_remove(pool->steps, key);
}

gboolean pool_dismiss_steps(Pool *pool)
{
    gboolean are_gone = TRUE;
    GHashTableIter each;
    g_hash_table_iter_init(&each, pool->steps);
    for (gpointer process; g_hash_table_iter_next(&each, NULL, &process);) {
        step_process_dismiss(process);
        are_gone &= step_process_state(process) == STEP_GONE;
    }
    return are_gone;
}

static void on_step_printed(const char *bytes, gsize length, gpointer data)
{
    const Pool *pool = data;
    g_autofree char *text = g_utf8_make_valid(bytes, (gssize)length);
    pool->hooks.log(text, pool->hooks.data);
}

static void on_step_moved(gpointer data)
{
    const Pool *pool = data;
    pool->hooks.moved(pool->hooks.data);
}

static Link *open_step(Pool *pool, const RunnerSettings *settings, Recording *recording,
                       GError **error)
{
    static const StepHooks between_jobs = {on_step_printed, on_step_moved};
    StepProcess *process = pool_step_process(pool, settings);
    if (process) {
        recording_note_gap(recording, "goes on after the tests");
    } else {
        g_auto(Launch) launch = step_launch(settings);
        recording_wrap(recording, &launch);
        process = step_process_start(settings, &launch, error);
        if (!process)
            return NULL;
        g_hash_table_insert(pool->steps, key_of_step(settings), process);
    }
    return step_link_new(process, settings, &between_jobs, pool);
}

Link *pool_open_link(Pool *pool, const RunnerSettings *settings, const char *path, guint worker_id,
                     guint reserve, Recording *recording, GError **error)
{
    if (settings->kind != PART_TESTS)
        return open_step(pool, settings, recording, error);
    g_autoptr(RunnerSettings) own = with_variables(pool, settings);
    ProcessKind process = runner_of(own)->process;
    if (process == PROCESS_KEPT)
        return kept_runner_open_link(note_use(pool, kept_for(pool, own)), pool->open, error);
    if (process == PROCESS_PER_FILE)
        return open_command(pool, own, path, worker_id, recording, error);
    if (own->shared && pool->shared)
        return shared_process_open_link(pool->shared);

    if (!own->shared)
        return spares_open_link(pool->spares, own, reserve, error);
    Worker *worker = spares_take(pool->spares, own, 0, error);
    if (!worker)
        return NULL;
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
