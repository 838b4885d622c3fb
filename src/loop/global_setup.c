#include "loop/global_setup.h"

#include <string.h>

#include "exec/job.h"
#include "program/compare.h"
#include "program/inputs.h"
#include "project/startup.h"

enum {
    TEARDOWN_DEADLINE_MS = 15000
};

typedef enum {
    SETUP_LOADING,
    SETUP_RUNNING,
    SETUP_READY,
    SETUP_TEARING_DOWN,
    SETUP_OVER, /* its process has ended */
} SetupState;

typedef struct {
    GlobalSetups *all;
    RunnerSettings *settings; /* that it runs with */
    gboolean is_projects;     /* it is --global-setup, and not a package's Mocha fixtures */
    Program *program;
    Job *job; /* NULL while it is loading, and once it is over */
    SetupState state;
    char *failure; /* may be NULL */
    char *harm;    /* why it is not traced; may be NULL */
} GlobalSetup;

struct GlobalSetups {
    GlobalSetupParts parts;
    GHashTable *by_dir; /* to a GlobalSetup, or to NULL where there is none. The project's is "" */
    guint compared_at;  /* the count of changes */
    gboolean have_new_settings;
    char *teardown_failure;
};

static const char *key_of(const GlobalSetup *setup)
{
    return setup->is_projects ? "" : setup->settings->dir;
}

static void global_setup_free(gpointer data)
{
    GlobalSetup *setup = data;
    if (!setup)
        return;
    g_assert(!setup->job);
    program_free(setup->program);
    pool_set_variables(setup->all->parts.pool, key_of(setup), NULL);
    runner_settings_unref(setup->settings);
    g_free(setup->failure);
    g_free(setup->harm);
    g_free(setup);
}

GlobalSetups *global_setups_new(const GlobalSetupParts *parts)
{
    const GlobalSetups setups = {
        *parts, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, global_setup_free)};
    return g_memdup2(&setups, sizeof setups);
}

void global_setups_free(GlobalSetups *setups)
{
    g_hash_table_unref(setups->by_dir);
    g_free(setups->teardown_failure);
    g_free(setups);
}

static gboolean ignore_declared(const DeclaredNode *node, gpointer data)
{
    return FALSE;
}

static void ignore_result(guint n, Result *result, gpointer data)
{
}

static void on_failed(guint n, const char *title, Failure *failure, gpointer data)
{
    GlobalSetup *setup = data;
    g_autoptr(Failure) owned = failure;
    if (setup->failure)
        return;
    const Place *place = &owned->place;
    g_autofree char *file = tree_path_text(
        setup->all->parts.tree, place->file ? place->file : program_path(setup->program));
    g_autofree char *line = place->line ? g_strdup_printf(":%u", place->line) : NULL;
    setup->failure = g_strdup_printf("The global %s failed at %s%s: %s",
                                     setup->state == SETUP_RUNNING ? "setup" : "teardown", file,
                                     line ? line : "", owned->message);
}

static void on_log(const char *text, gboolean is_warning, gpointer setup)
{
    publish_log(((GlobalSetup *)setup)->all->parts.publisher, LOG_DETAIL, "%s", text);
}

static void on_printed(guint n, const char *text, gpointer setup)
{
    on_log(text, FALSE, setup);
}

static void on_wrote(const GPtrArray *paths, gpointer setup)
{
    changes_take(((GlobalSetup *)setup)->all->parts.changes, paths, BY_TESTS);
}

static void on_prepared(char *const *env, gpointer data)
{
    GlobalSetup *setup = data;
    if (setup->state != SETUP_RUNNING)
        return;
    setup->state = SETUP_READY;
    pool_lend(setup->all->parts.pool, setup->settings, setup->program);
    pool_set_variables(setup->all->parts.pool, key_of(setup), env);

    /* It may have built what the tests import. */
    changes_take_everything(setup->all->parts.changes, BY_TESTS);
}

static void on_ended(JobEnd end, gpointer data)
{
    GlobalSetup *setup = data;
    GlobalSetups *all = setup->all;
    gboolean starts_over = job_harm(setup->job) && setup->state != SETUP_TEARING_DOWN;
    if (starts_over) {
        setup->harm = g_strdup(job_harm(setup->job));
        g_clear_pointer(&setup->failure, g_free);
    }
    g_clear_pointer(&setup->job, job_free);
    if (setup->state == SETUP_TEARING_DOWN && !all->teardown_failure)
        all->teardown_failure = g_strdup(setup->failure);
    setup->state = starts_over ? SETUP_LOADING : SETUP_OVER;
    wakeup_now(all->parts.wakeup);
}

static void start(GlobalSetup *setup)
{
    static const JobHooks hooks = {
        .declared = ignore_declared,
        .finished = ignore_result,
        .failed = on_failed,
        .printed = on_printed,
        .log = on_log,
        .wrote = on_wrote,
        .ended = on_ended,
        .prepared = on_prepared,
    };
    program_begin_run(setup->program);
    const JobSpec spec = {program_path(setup->program), setup->settings, setup->program,
                          .global = setup->is_projects ? GLOBAL_FILE : GLOBAL_REQUIRED,
                          .harm = setup->harm};
    /* It says which variables it has read only when it ends. */
    program_note_reach(setup->program, REACH_ENVIRONMENT);
    setup->state = SETUP_RUNNING;
    setup->job = job_start(setup->all->parts.pool, &spec, &hooks, setup);
}

/* served is NULL for the project's. */
static GlobalSetup *global_setup_new(GlobalSetups *all, const Config *config,
                                     const RunnerSettings *served, const char *path)
{
    RunnerSettings *settings = runner_settings_new();
    settings->runner = g_strdup("builtin");
    settings->ui = g_strdup("bdd");
    settings->dir = g_strdup(served ? served->dir : config->cwd);
    settings->loading = served ? served->loading : LOADING_BY_PERCH;
    GStrv *lists[] = {&settings->env, &settings->node_args, &settings->require};
    const GStrv values[] = {served ? served->env : config->env,
                            served ? served->node_args : config->node_args,
                            served ? served->require : (char *[]){NULL}};
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_strfreev(*lists[i]);
        *lists[i] = g_strdupv(values[i]);
    }
    const char *options = g_environ_getenv(settings->env, "NODE_OPTIONS");
    startup_add_node_files(settings, options ? options : g_getenv("NODE_OPTIONS"));
    const ProgramSpec spec = {path, "", settings->require, settings->startup, .is_common = TRUE};
    Program *program = program_new(all->parts.graph, &spec, NULL);
    return g_memdup2(&(GlobalSetup){all, settings, served == NULL, program}, sizeof(GlobalSetup));
}

/* The first required file whose source speaks of Mocha's global fixtures, or NULL. */
static const char *find_mocha_fixtures(const Graph *graph, const RunnerSettings *settings)
{
    for (char **name = settings->require; *name && runner_has(settings, RUNNER_IS_OWN); name++) {
        const Entry *entry =
            resolve_import(graph_resolver(graph), settings->dir, *name, TRUE, NULL).entry;
        g_autofree char *source = NULL;
        if (entry && g_file_get_contents(entry->path, &source, NULL, NULL) &&
            strstr(source, "mochaGlobal"))
            return entry->path;
    }
    return NULL;
}

/* That of the served package or, with NULL, of the project. NULL when there is none. */
static GlobalSetup *setup_for(GlobalSetups *setups, const Config *config,
                              const RunnerSettings *served)
{
    /* A shared process runs Mocha's fixtures itself, so that the tests see their globals. */
    if (served ? !*served->require || served->shared : !config->global_setup)
        return NULL;
    const char *key = served ? served->dir : "";
    GlobalSetup *setup = NULL;
    if (!g_hash_table_lookup_extended(setups->by_dir, key, NULL, (gpointer *)&setup)) {
        const char *path =
            served ? find_mocha_fixtures(setups->parts.graph, served) : config->global_setup;
        setup = path ? global_setup_new(setups, config, served, path) : NULL;
        g_hash_table_insert(setups->by_dir, g_strdup(key), setup);
    }
    return setup;
}

Wait global_setups_prepare(GlobalSetups *setups, const Config *config,
                           const RunnerSettings *settings, const char **failure)
{
    const RunnerSettings *const levels[] = {NULL, settings};
    for (gsize i = 0; i < G_N_ELEMENTS(levels); i++) {
        GlobalSetup *setup = setup_for(setups, config, levels[i]);
        if (!setup || setup->state == SETUP_READY)
            continue;
        g_assert(setup->state != SETUP_TEARING_DOWN);
        if (setup->state == SETUP_OVER) {
            *failure = setup->failure ? setup->failure : "The global setup's process has ended.";
            return WAIT_NONE;
        }
        if (setup->state == SETUP_LOADING && !program_load(setup->program))
            return WAIT_COMPILER;
        if (setup->state == SETUP_LOADING &&
            !pool_knows_preloads(setups->parts.pool, setup->settings))
            return WAIT_PRELOADS;
        if (setup->state == SETUP_LOADING)
            start(setup);
        return WAIT_GLOBAL_SETUP;
    }
    return WAIT_NONE;
}

static Program *program_of(const GlobalSetup *setup)
{
    if (setup->job)
        job_flush(setup->job);
    program_take_installed(setup->program);
    return setup->program;
}

void global_setups_lend(const GlobalSetups *setups, const RunnerSettings *settings,
                        Program *program)
{
    const char *const keys[] = {"", settings->dir};
    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++) {
        const GlobalSetup *setup = g_hash_table_lookup(setups->by_dir, keys[i]);
        if (setup && (setup->is_projects || runner_has(settings, RUNNER_IS_OWN)))
            program_borrow(program, program_of(setup));
    }
}

static int compare_inner_first(gconstpointer a, gconstpointer b)
{
    return strcmp(key_of(b), key_of(a));
}

/* In the order of teardown: the project's, which was set up first, comes last. */
static GList *list_setups(const GlobalSetups *setups)
{
    return g_list_sort(g_list_remove_all(g_hash_table_get_values(setups->by_dir), NULL),
                       compare_inner_first);
}

gboolean global_setups_exist(const GlobalSetups *setups)
{
    g_autoptr(GList) all = list_setups(setups);
    return all != NULL;
}

void global_setups_resume_imports(const GlobalSetups *setups)
{
    g_autoptr(GList) all = list_setups(setups);
    for (const GList *each = all; each; each = each->next) {
        const GlobalSetup *setup = each->data;
        if (setup->job)
            job_resume_import(setup->job);
    }
}

static gboolean is_absent(gpointer key, gpointer setup, gpointer data)
{
    return setup == NULL;
}

Wait global_setups_compare(GlobalSetups *setups, gboolean *have_changed)
{
    guint count = changes_count(setups->parts.changes);
    *have_changed = setups->have_new_settings;
    if (count == setups->compared_at)
        return WAIT_NONE;
    g_hash_table_foreach_remove(setups->by_dir, is_absent, NULL); /* one may have been written */
    g_autoptr(GList) all = list_setups(setups);
    for (const GList *each = all; each; each = each->next) {
        Program *program = program_of(each->data);
        if (!program_load(program))
            return WAIT_COMPILER;
        g_auto(ProgramChange) change = program_compare(program);
        *have_changed |= change.state == PROGRAM_CHANGED;
    }
    setups->compared_at = count;
    return WAIT_NONE;
}

static gboolean have_same_start(const RunnerSettings *own, char *const *env, char *const *node_args)
{
    return g_strv_equal((const char *const *)own->env, (const char *const *)env) &&
           g_strv_equal((const char *const *)own->node_args, (const char *const *)node_args);
}

/* Whether it would be started in the same way now. */
static gboolean is_still_wanted(const GlobalSetup *setup, const Scan *scan)
{
    const Config *config = scan->state->config;
    const RunnerSettings *own = setup->settings;
    if (setup->is_projects) {
        return g_strcmp0(config->global_setup, program_path(setup->program)) == 0 &&
               have_same_start(own, config->env, config->node_args);
    }
    for (guint i = 0; i < scan->files->len; i++) {
        const RunnerSettings *served = ((const TestFile *)scan->files->pdata[i])->settings;
        if (!served->shared && g_str_equal(served->dir, own->dir) &&
            have_same_start(own, served->env, served->node_args) &&
            g_strv_equal((const char *const *)served->require, (const char *const *)own->require))
            return TRUE;
    }
    return FALSE;
}

void global_setups_take_settings(GlobalSetups *setups, const Scan *scan)
{
    g_hash_table_foreach_remove(setups->by_dir, is_absent, NULL);
    g_autoptr(GList) all = list_setups(setups);
    for (const GList *each = all; each; each = each->next)
        setups->have_new_settings |= !is_still_wanted(each->data, scan);
}

static gboolean is_over(gpointer key, gpointer setup, gpointer data)
{
    return setup && ((const GlobalSetup *)setup)->state == SETUP_OVER;
}

void global_setups_forget_failures(GlobalSetups *setups)
{
    g_hash_table_foreach_remove(setups->by_dir, is_over, NULL);
}

Wait global_setups_tear_down(GlobalSetups *setups, char **failure)
{
    g_autoptr(GList) all = list_setups(setups);
    for (const GList *each = all; each; each = each->next) {
        GlobalSetup *setup = each->data;
        if (!setup->job)
            continue;
        if (setup->state != SETUP_TEARING_DOWN)
            job_tear_down(setup->job, TEARDOWN_DEADLINE_MS);
        setup->state = SETUP_TEARING_DOWN;
        return WAIT_GLOBAL_TEARDOWN;
    }
    g_hash_table_remove_all(setups->by_dir);
    setups->have_new_settings = FALSE;
    *failure = g_steal_pointer(&setups->teardown_failure);
    return WAIT_NONE;
}
