/* What a job makes of a runner's messages, with a script as the runner. */

#include "support.h"

#include "base/child.h"
#include "exec/job.h"
#include "program/inputs.h"

/* Sends its argument as printf reads it, with the job's id for each JOB. */
static const char runner[] = "read -r run <&$PERCH_FD; [[ $run =~ \\\"job\\\":\\\"([0-9a-f]+) ]];"
                             "printf \"${0//JOB/${BASH_REMATCH[1]}}\" >&$PERCH_FD";

typedef struct {
    GString *calls;
    gboolean ended;
} Heard;

static void on_failed(guint n, const char *title, Failure *failure, gpointer heard)
{
    g_string_append_printf(((Heard *)heard)->calls, "[failed in %s]", failure->hook);
    failure_free(failure);
}

static void on_paused(const char *url, gpointer heard)
{
    g_string_append_printf(((Heard *)heard)->calls, "[paused %s]", url);
}

static void on_log(const char *text, gboolean is_warning, gpointer heard)
{
    g_string_append_printf(((Heard *)heard)->calls, "[log %s]", text);
}

static void on_printed(guint n, const char *text, gpointer heard)
{
    g_string_append_printf(((Heard *)heard)->calls, "[printed %s]", text);
}

static void on_ended(JobEnd end, gpointer heard)
{
    ((Heard *)heard)->ended = TRUE;
}

static void ignore_log(const char *text, gpointer data)
{
}

static void assert_calls(const char *messages, const char *expected)
{
    static const JobHooks hooks = {.failed = on_failed,
                                   .paused = on_paused,
                                   .log = on_log,
                                   .printed = on_printed,
                                   .ended = on_ended};
    g_autoptr(Scratch) dir = scratch_new();
    const char *path = scratch_write(dir, "a.t", "");
    g_autoptr(RunnerSettings) settings = runner_settings_new();
    settings->runner = g_strdup("command");
    settings->dir = g_strdup(dir);
    g_strfreev(settings->args);
    settings->args = g_strdupv((char *[]){"bash", "-c", (char *)runner, (char *)messages, NULL});

    g_autoptr(Graph) graph = graph_new(&(GraphOptions){.root = dir});
    g_autoptr(Program) program = program_new(graph, &(ProgramSpec){path, ""}, NULL);
    assert_true(program_load(program));
    program_begin_run(program);
    g_autoptr(Pool) pool = pool_new(&(RunnerHooks){ignore_log}, NULL);
    pool_configure(pool, &(PoolOptions){.node = &(NodeJs){"node", "v24.0.0"}, .root = dir});

    g_autoptr(GString) calls = g_string_new(NULL);
    Heard heard = {calls};
    Job *job = job_start(pool, &(JobSpec){path, settings, program}, &hooks, &heard);
    wait_for(&heard.ended);
    job_free(job);
    child_wait_for_all();
    assert_string_equal(calls->str, expected);
}

static void bytes_that_are_not_text_are_replaced(void **state)
{
    assert_calls("{\"type\":\"log\",\"text\":\"a\\xff\"}\n"
                 "{\"type\":\"output\",\"job\":\"JOB\",\"text\":\"b\\xff\"}\n"
                 "{\"type\":\"inspector\",\"job\":\"JOB\",\"url\":\"c\\xff\"}\n"
                 "{\"type\":\"begin\",\"job\":\"JOB\",\"hook\":\"d\\xff\"}\n",
                 "[log a\uFFFD][printed b\uFFFD][paused c\uFFFD][failed in d\uFFFD]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_that_are_not_text_are_replaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
