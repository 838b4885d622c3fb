#include "loop/fixtures.h"

#include <string.h>

#include "exec/job.h"
#include "loop/changes.h"
#include "program/compare.h"
#include "program/inputs.h"

enum {
    TEARDOWN_PATIENCE_MS = 15000
};

typedef enum {
    FIXTURE_LOADING,
    FIXTURE_SETTING_UP,
    FIXTURE_READY,
    FIXTURE_OVER
} Stage;

typedef struct {
    Loop *loop;
    RunnerSettings *settings; /* that it runs with */
    char *file;               /* of --global-setup; NULL for a package's Mocha fixtures */
    Program *program;
    Job *job; /* may be NULL */
    Stage stage;

    char *failure; /* may be NULL */
} Fixture;

struct Fixtures {
    GHashTable *by_dir; /* to a Fixture, or to NULL where there is none */
};

static const char *key_of(const Fixture *fixture)
{
    return fixture->file ? "" : fixture->settings->dir;
}

static void fixture_free(gpointer data)
{
    Fixture *fixture = data;
    if (!fixture)
        return;
    g_clear_pointer(&fixture->job, job_free);
    program_free(fixture->program);
    pool_set_variables(fixture->loop->pool, key_of(fixture), NULL);
    runner_settings_unref(fixture->settings);
    g_free(fixture->failure);
    g_free(fixture->file);
    g_free(fixture);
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
    Fixture *fixture = data;
    g_autoptr(Failure) owned = failure;
    g_autofree char *file = loop_show_path(
        fixture->loop, failure->place.file ? failure->place.file : program_path(fixture->program));
    if (!fixture->failure) {
        g_autofree char *line =
            owned->place.line ? g_strdup_printf(":%u", owned->place.line) : NULL;
        fixture->failure =
            g_strdup_printf("The global %s failed at %s%s: %s",
                            fixture->stage == FIXTURE_SETTING_UP ? "setup" : "teardown", file,
                            line ? line : "", owned->message);
    }
}

static void on_log(const char *text, gboolean is_warning, gpointer data)
{
    loop_log(((Fixture *)data)->loop, LOG_DETAIL, "%s", text);
}

static void on_printed(guint n, const char *text, gpointer data)
{
    on_log(text, FALSE, data);
}

static void on_wrote(const GPtrArray *paths, gpointer data)
{
    changes_take(((Fixture *)data)->loop, paths, TRUE);
}

static void on_prepared(char *const *env, gpointer data)
{
    Fixture *fixture = data;
    pool_set_variables(fixture->loop->pool, key_of(fixture), env);
    fixture->stage = FIXTURE_READY;
    changes_take_everything(fixture->loop, TRUE); /* it may have built what the tests import */
    loop_advance_soon(fixture->loop);
}

static void on_ended(JobEnd end, gpointer data)
{
    Fixture *fixture = data;
    g_clear_pointer(&fixture->job, job_free);
    fixture->stage = FIXTURE_OVER;
    loop_advance_soon(fixture->loop);
}

static void set_up(Fixture *fixture)
{
    static const JobHooks hooks = {ignore_declared, ignore_result, on_failed, on_printed, NULL,
                                   on_log,          on_wrote,      on_ended,  on_prepared};
    program_begin_run(fixture->program);
    const JobSpec spec = {program_path(fixture->program), fixture->settings, fixture->program,
                          .global = fixture->file ? GLOBAL_FILE : GLOBAL_REQUIRED};
    fixture->stage = FIXTURE_SETTING_UP;
    fixture->job = job_start(fixture->loop->pool, &spec, &hooks, fixture);
}

static Fixture *fixture_new(Loop *loop, const RunnerSettings *served, const char *path,
                            gboolean is_file)
{
    RunnerSettings *settings = runner_settings_new();
    settings->runner = g_strdup("builtin");
    settings->ui = g_strdup("bdd");
    settings->dir = g_strdup(is_file ? loop->config->cwd : served->dir);
    GStrv *lists[] = {&settings->env, &settings->node_args, &settings->require};
    const GStrv values[] = {is_file ? loop->config->env : served->env,
                            is_file ? loop->config->node_args : served->node_args,
                            is_file ? (char *[]){NULL} : served->require};
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_strfreev(*lists[i]);
        *lists[i] = g_strdupv(values[i]);
    }
    Fixture *fixture = g_new0(Fixture, 1);
    *fixture = (Fixture){loop, settings, is_file ? g_strdup(path) : NULL};
    fixture->program = program_new(loop->graph, &(ProgramSpec){path, "", settings->require}, NULL);
    return fixture;
}

/* The first required file whose source speaks of Mocha's global fixtures, or NULL. */
static const char *find_mocha_fixtures(const Loop *loop, const RunnerSettings *settings)
{
    for (char **name = settings->require; *name && runner_has(settings, RUNNER_IS_OWN); name++) {
        const Entry *entry =
            resolve_import(graph_resolver(loop->graph), settings->dir, *name, TRUE, NULL).entry;
        g_autofree char *source = NULL;
        if (entry && g_file_get_contents(entry->path, &source, NULL, NULL) &&
            strstr(source, "mochaGlobal"))
            return entry->path;
    }
    return NULL;
}

/* The project's fixture, or else that of the unit's package. NULL when there is none. */
static Fixture *fixture_for(const Unit *unit, gboolean is_projects)
{
    Loop *loop = unit->loop;
    const RunnerSettings *settings = unit->settings;
    /* A shared process runs Mocha's fixtures itself, so that the tests see their globals. */
    if (is_projects ? !loop->config->global_setup : !*settings->require || settings->shared)
        return NULL;
    if (!loop->fixtures) {
        loop->fixtures = g_new0(struct Fixtures, 1);
        loop->fixtures->by_dir =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, fixture_free);
    }
    const char *key = is_projects ? "" : settings->dir;
    Fixture *fixture = NULL;
    if (!g_hash_table_lookup_extended(loop->fixtures->by_dir, key, NULL, (gpointer *)&fixture)) {
        const char *path =
            is_projects ? loop->config->global_setup : find_mocha_fixtures(loop, settings);
        fixture = path ? fixture_new(loop, settings, path, is_projects) : NULL;
        g_hash_table_insert(loop->fixtures->by_dir, g_strdup(key), fixture);
    }
    return fixture;
}

gboolean fixtures_prepare(const Unit *unit, const char **failure)
{
    for (int is_projects = TRUE; is_projects >= FALSE; is_projects--) {
        Fixture *fixture = fixture_for(unit, is_projects);
        if (!fixture)
            continue;
        if (fixture->stage == FIXTURE_LOADING && program_load(fixture->program))
            set_up(fixture);
        if (fixture->stage < FIXTURE_READY)
            return FALSE;
        if (fixture->stage == FIXTURE_OVER) {
            *failure =
                fixture->failure ? fixture->failure : "The global setup's process has ended.";
            return TRUE;
        }
    }
    return TRUE;
}

static int compare_inner_first(gconstpointer a, gconstpointer b)
{
    return strcmp(key_of(b), key_of(a));
}

/* In the order of teardown: the project's, which was set up first, comes last. */
static GList *all_fixtures(const Loop *loop)
{
    GList *all = loop->fixtures ? g_hash_table_get_values(loop->fixtures->by_dir) : NULL;
    return g_list_sort(g_list_remove_all(all, NULL), compare_inner_first);
}

void fixtures_resume_imports(const Loop *loop)
{
    g_autoptr(GList) fixtures = all_fixtures(loop);
    for (const GList *each = fixtures; each; each = each->next) {
        const Fixture *fixture = each->data;
        if (fixture->job)
            job_resume_import(fixture->job);
    }
}

static gboolean is_outdated(const Fixture *fixture)
{
    g_auto(ProgramChange) change = program_compare(fixture->program);
    return change.state == PROGRAM_CHANGED && change.is_module;
}

FixturesState fixtures_compare(Loop *loop)
{
    g_autoptr(GList) fixtures = all_fixtures(loop);
    gboolean outdated = FALSE;
    for (const GList *each = fixtures; each && loop->fixtures_suspect; each = each->next) {
        if (!program_load(((const Fixture *)each->data)->program))
            return FIXTURES_UNKNOWN;
        outdated |= is_outdated(each->data);
    }
    loop->fixtures_suspect = FALSE;
    return outdated ? FIXTURES_CHANGED : FIXTURES_SAME;
}

static gboolean is_over(gpointer key, gpointer fixture, gpointer data)
{
    return fixture && ((const Fixture *)fixture)->stage == FIXTURE_OVER;
}

void fixtures_forget_failures(Loop *loop)
{
    if (loop->fixtures)
        g_hash_table_foreach_remove(loop->fixtures->by_dir, is_over, NULL);
}

char *fixtures_tear_down(Loop *loop)
{
    while (loop->fixtures && loop->running->len > 0)
        g_main_context_iteration(NULL, TRUE); /* the tests' own teardown comes first */
    g_autoptr(GList) fixtures = all_fixtures(loop);
    char *failure = NULL;
    for (const GList *each = fixtures; each; each = each->next) {
        Fixture *fixture = each->data;
        if (!fixture->job)
            continue;
        job_tear_down(fixture->job, TEARDOWN_PATIENCE_MS);
        while (fixture->job)
            g_main_context_iteration(NULL, TRUE);
        failure = failure ? failure : g_strdup(fixture->failure);
    }
    g_autofree struct Fixtures *over = g_steal_pointer(&loop->fixtures);
    if (over)
        g_hash_table_unref(over->by_dir);
    return failure;
}
