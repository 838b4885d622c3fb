#include "exec/job_private.h"

#include <string.h>

#include "exec/failure.h"
#include "exec/protocol.h"

enum {
    /* A runner times its tests itself, and perch steps in only when it cannot: it is spinning. */
    DEADLINE_GRACE_MS = 1000,
};

static JobNode *current_node(const Job *job)
{
    return &g_array_index(job->nodes, JobNode, job->current);
}

static void stop_timers(Job *job)
{
    g_clear_handle_id(&job->deadline_source, g_source_remove);
    g_clear_handle_id(&job->file_source, g_source_remove);
    g_clear_handle_id(&job->end_source, g_source_remove);
}

static void close_link(Job *job)
{
    Link *link = g_steal_pointer(&job->link);
    if (link)
        link->kind->free(link);
}

/* A job ends only from here, so that nothing which delivers its messages can see it freed. */
static gboolean on_grace_over(gpointer data)
{
    Job *job = data;
    job->end_source = 0;
    close_link(job);
    job->hooks->ended(job->end, job->data);
    return G_SOURCE_REMOVE;
}

void job_wind_down(Job *job, JobEnd end, guint grace_ms)
{
    stop_timers(job);
    job->is_over = TRUE;
    job->end = end;
    job->end_source = g_timeout_add(grace_ms, on_grace_over, job);
}

void job_abandon(Job *job, Failure *failure)
{
    job->hooks->failed(0, "The file did not finish", failure, job->data);
    job_wind_down(job, JOB_DIED, 0);
}

/* Puts failure, which it takes, on whatever was running. */
static void blame_current(Job *job, Failure *failure)
{
    JobNode *node = current_node(job);
    failure_set_place(failure, job->path, node->position.line, node->position.column);
    failure->hook = g_strdup(job->hook);
    if (!node->is_test || node->has_result || job->hook) {
        job_abandon(job, failure);
        return;
    }
    Result result = {STATUS_FAILED, .attempts = 1};
    result.duration_ms = failure->timed_out ? job->timeout_ms : 0;
    result_add_failure(&result, failure);
    job->hooks->finished(job->current, &result, job->data);
    result_clear(&result);
    job_wind_down(job, JOB_DIED_IN_TEST, 0);
}

static char *describe_current(const Job *job)
{
    if (job->hook)
        return g_strdup_printf("in a \"%s\" hook", job->hook);
    if (job->spec.global)
        return g_strdup("in a global setup or teardown");
    if (job->nodes->len == 1)
        return g_strdup("while the file was loading");
    const JobNode *node = current_node(job);
    return g_strdup(node->is_test && !node->has_result ? "during this test" : "between tests");
}

static gboolean on_deadline(gpointer data)
{
    Job *job = data;
    job->deadline_source = 0;
    job_flush(job); /* perch may be the one that was held up */
    if (job->deadline_source || job->is_over)
        return G_SOURCE_REMOVE;
    g_autofree char *when = describe_current(job);
    Failure *failure = failure_new("Timeout of %ums exceeded %s, so perch killed the process.\n"
                                   "Look for an endless loop, or raise the timeout.",
                                   job->timeout_ms, when);
    failure->timed_out = TRUE;
    blame_current(job, failure);
    return G_SOURCE_REMOVE;
}

void job_arm_deadline(Job *job)
{
    g_clear_handle_id(&job->deadline_source, g_source_remove);
    if (job->timeout_ms == 0 || job->spec.inspect || job->is_over || job->is_suspended)
        return;
    job->deadline_source = g_timeout_add_full(
        G_PRIORITY_DEFAULT_IDLE, job->timeout_ms + DEADLINE_GRACE_MS, on_deadline, job, NULL);
}

static gboolean on_file_timeout(gpointer data)
{
    Job *job = data;
    job->file_source = 0;
    Failure *failure = failure_new("The file took more than %dms, so perch killed its process.\n"
                                   "Split the file, or raise --file-timeout.",
                                   job->spec.file_timeout_ms);
    failure->timed_out = TRUE;
    job_abandon(job, failure);
    return G_SOURCE_REMOVE;
}

void job_arm_timers(Job *job)
{
    job_arm_deadline(job);
    if (job->spec.file_timeout_ms > 0 && !job->spec.inspect)
        job->file_source = g_timeout_add((guint)job->spec.file_timeout_ms, on_file_timeout, job);
}

void job_lose_link(Job *job, const LinkEnd *end)
{
    g_autofree char *output = g_strstrip(g_strdup(job->link->kind->last_output(job->link)));
    const char *heading = *output ? " Its last output:\n" : "";
    if (!job->is_over && end->is_replaced) {
        job->end = JOB_DISTURBED;
    } else if (!job->is_over) {
        g_autofree char *when = describe_current(job);
        blame_current(job, failure_new("The process %s %s.%s%s", end->how, when, heading, output));
    } else if (job->end == JOB_DONE && end->is_failure && !job->has_failed) {
        job_abandon(job, failure_new("The process %s, though no test failed.%s%s", end->how,
                                     heading, output));
    }
    job_wind_down(job, job->end, 0);
}

void job_send(Job *job, cJSON *message)
{
    cJSON_AddStringToObject(message, "job", job->id);
    job->link->kind->send(job->link, message);
}

void job_free(Job *job)
{
    stop_timers(job);
    close_link(job);
    job_modules_free(job->modules);
    runner_settings_unref((RunnerSettings *)job->spec.settings);
    g_array_unref(job->nodes);
    g_ptr_array_unref(job->writes);
    cJSON_Delete(job->import);
    g_strfreev(job->variables);
    g_free(job->start_error);
    g_free(job->hook);
    g_free(job->path);
    g_free(job);
}

void job_cancel(Job *job, guint grace_ms)
{
    if (job->is_over && grace_ms > 0) {
        job->end = JOB_CANCELLED;
        return;
    }
    if (job->link && grace_ms > 0) {
        g_autoptr(cJSON) message = protocol_message("cancel");
        job_send(job, message);
    }
    job_wind_down(job, JOB_CANCELLED, job->link && !job->spec.inspect ? grace_ms : 0);
}

void job_tear_down(Job *job, guint patience_ms)
{
    if (job->is_over || !job->link)
        return;
    g_autoptr(cJSON) message = protocol_message("cancel");
    job_send(job, message);
    job->timeout_ms = patience_ms;
    job_arm_deadline(job);
}

void job_suspend(Job *job, gboolean suspended)
{
    if (!job->link || job->is_over || job->is_suspended == suspended)
        return;
    job->link->kind->suspend(job->link, suspended);
    job->is_suspended = suspended;
    job->was_suspended = TRUE;
    if (suspended)
        stop_timers(job);
    else
        job_arm_timers(job);
}

void job_flush(Job *job)
{
    if (job->link)
        job->link->kind->flush(job->link, TRUE);
}

gboolean job_has_effects(const Job *job)
{
    return job->has_effects;
}

gboolean job_is_sealed(const Job *job)
{
    return !job->has_effects && !job->uses_outside &&
           (job->variables || !job->spec.wants_variables);
}

gboolean job_has_warned(const Job *job)
{
    return job->has_warned;
}

GStrv job_variables(const Job *job)
{
    if (job->variables || !job->spec.wants_variables)
        return g_strdupv(job->variables ? job->variables : (char *[]){NULL});
    return g_strdupv((char *[]){"*", NULL});
}
