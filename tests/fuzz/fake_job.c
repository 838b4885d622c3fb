#include "fake_job.h"

#include <math.h>
#include <string.h>

#include "event/file_coverage.h"
#include "exec/job.h"
#include "fake_child.h"
#include "program/inputs.h"
#include "support.h"
#include "tree/edit.h"
#include "tree/roster.h"

typedef struct {
    Roster *roster;
    GPtrArray *nodes; /* Node, by number */
    GPtrArray *coverage;
    gboolean ended;
} Observed;

static Node *node_at(const Observed *observed, guint n)
{
    g_assert_cmpuint(n, <, observed->nodes->len);
    return observed->nodes->pdata[n];
}

static void check_failure(const Failure *failure)
{
    const char *texts[] = {failure->name,     failure->message, failure->stack, failure->diff,
                           failure->expected, failure->actual,  failure->hook};
    g_assert_nonnull(failure->message);
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        fuzz_check_text(texts[i]);
}

static gboolean on_declared(const DeclaredNode *declared, gpointer data)
{
    Observed *observed = data;
    Node *node = roster_declare(observed->roster, node_at(observed, declared->parent),
                                declared->is_test ? NODE_TEST : NODE_SUITE, declared->title);
    fuzz_check_text(node->title);
    g_ptr_array_add(observed->nodes, node);
    return observed->nodes->len % 4 != 0;
}

static void on_finished(guint n, Result *result, gpointer data)
{
    Node *node = node_at(data, n);
    g_assert_true(node->kind == NODE_TEST && isfinite(result->duration_ms));
    g_assert_true(result->status != STATUS_FAILED || result->failures);
    fuzz_check_text(result->note);
    for (guint i = 0; result->failures && i < result->failures->len; i++)
        check_failure(result->failures->pdata[i]);
    node_set_result(node, result, 1);
}

static void on_failed(guint n, const char *title, Failure *failure, gpointer data)
{
    Observed *observed = data;
    check_failure(failure);
    Result result = {STATUS_FAILED};
    result_add_failure(&result, failure);
    node_set_result(roster_declare(observed->roster, node_at(observed, n), NODE_ERROR, title),
                    &result, 1);
}

static void on_printed(guint n, const char *text, gpointer data)
{
    fuzz_check_text(text);
    node_add_output(node_at(data, n), text);
}

static void on_paused(const char *url, gpointer data)
{
    fuzz_check_text(url);
}

static void on_log(const char *text, gboolean is_warning, gpointer data)
{
    fuzz_check_text(text);
}

static void on_wrote(const GPtrArray *paths, gpointer data)
{
    for (guint i = 0; i < paths->len; i++)
        g_assert_true(g_path_is_absolute(paths->pdata[i]));
}

static void on_prepared(char *const *env, gpointer data)
{
    for (; *env; env++)
        g_assert_true(**env && **env != '=');
}

static void on_covered(const cJSON *message, gpointer data)
{
    Observed *observed = data;
    g_autoptr(FileCoverage) file = file_coverage_parse(message, fuzz_dir(), NULL);
    if (file)
        coverage_add(observed->coverage, file);
}

static void on_ended(JobEnd end, gpointer data)
{
    ((Observed *)data)->ended = TRUE;
}

static void ignore_log(const char *text, gpointer data)
{
}

static void speak(const guint8 *bytes, gsize length, gboolean speaks_tap)
{
    g_autoptr(GString) text = g_string_new_len((const char *)bytes, (gssize)length);
    g_autoptr(cJSON) run = cJSON_Parse(fake_child_heard());
    if (!speaks_tap)
        g_string_replace(text, "JOB", json_string(run, "job"), 0);
    fake_child_print(text->str, MIN(text->len, 16));
    fake_child_say(text->str, text->len);
    fake_child_exit(length % 2);
}

static void run_job(const JobSpec *spec, Observed *observed, const guint8 *bytes, gsize length)
{
    static const JobHooks hooks = {
        .declared = on_declared,
        .finished = on_finished,
        .failed = on_failed,
        .printed = on_printed,
        .paused = on_paused,
        .log = on_log,
        .wrote = on_wrote,
        .ended = on_ended,
        .prepared = on_prepared,
        .covered = on_covered,
    };
    g_autoptr(Pool) pool = pool_new(&(RunnerHooks){ignore_log}, NULL);
    pool_configure(pool, &(PoolOptions){.node = &(NodeJs){"node", "v24.0.0"}, .root = fuzz_dir()});
    Job *job = job_start(pool, spec, &hooks, observed);
    speak(bytes, length, spec->settings->speech == SPEECH_TAP);
    while (!observed->ended)
        g_main_context_iteration(NULL, TRUE);
    job_free(job);
}

void fake_job_run(const guint8 *bytes, gsize length, gboolean speaks_tap)
{
    static const char *path;
    if (!path)
        path = fuzz_write("a.t", "one\r\ntwo\n\xff\n", strlen("one\r\ntwo\n\xff\n"));

    g_autoptr(RunnerSettings) settings = runner_settings_new();
    settings->runner = g_strdup("command");
    settings->dir = g_strdup(fuzz_dir());
    settings->speech = speaks_tap ? SPEECH_TAP : SPEECH_PROTOCOL;

    g_autoptr(Graph) graph = graph_new(&(GraphOptions){.root = fuzz_dir()});
    g_autoptr(Program) program = program_new(graph, &(ProgramSpec){path, ""}, NULL);
    g_assert_true(program_load(program));
    program_begin_run(program);

    g_autoptr(Tree) tree = tree_new(fuzz_dir(), fuzz_dir());
    Node *file = tree_add_file(tree, &(FileSpec){path, "", "command"});
    g_autoptr(Roster) roster = roster_new(tree, file);
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    g_autoptr(GPtrArray) coverage = coverage_new();
    g_ptr_array_add(nodes, file);

    const JobSpec spec = {path, settings, program, .ask = length % 3 == 0, .wants_extents = TRUE};
    run_job(&spec, &(Observed){roster, nodes, coverage}, bytes, length);
    program_end_run(program, TRUE);
    roster_complete(roster, 1);
    cJSON_Delete(coverage_describe(coverage, fuzz_dir()));
}
