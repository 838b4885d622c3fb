#include "exec/job_start.h"

#include "exec/failure.h"
#include "exec/job_messages.h"
#include "exec/job_private.h"
#include "exec/protocol.h"

enum {
    /* No runner limits loading, and large packages take seconds on a busy machine. */
    LOAD_BASE_MS = 10000,
    LOAD_TIMEOUTS = 5,
    FOREIGN_LOAD_MS = 120000, /* they compile, and may run a global setup, in that time */
};

static void on_received(const cJSON *message, gpointer job)
{
    job_receive(job, message);
}

static void on_printed(const char *text, gpointer data)
{
    Job *job = data;
    job->hooks->printed(job->current, text, job->data);
}

static void on_link_ended(const LinkEnd *end, gpointer job)
{
    job_lose_link(job, end);
}

static void add_settings(cJSON *message, const RunnerSettings *settings)
{
    json_add_string(message, "project", settings->project);
    json_add_strv(message, "args", settings->args);
    json_add_string(message, "ui", settings->ui);
    json_add_strv(message, "require", settings->require);
    json_add_strv(message, "setup", settings->file);
    cJSON_AddNumberToObject(message, "retries", MAX(settings->retries, 0));
    cJSON_AddNumberToObject(message, "repeat", MAX(settings->repeat, 1));
    cJSON_AddBoolToObject(message, "bail", settings->bail);
    if (settings->waive_hooks)
        cJSON_AddTrueToObject(message, "waiveHooks");
    cJSON_AddBoolToObject(message, "trace", settings->trace);
    cJSON_AddBoolToObject(message, "forbidOnly", settings->forbid_only);
    if (settings->shuffle)
        cJSON_AddNumberToObject(message, "seed", settings->seed);
    JSON_EACH (field, settings->extra)
        cJSON_AddItemReferenceToObject(message, field->string, (cJSON *)field);
}

static void send_run(Job *job)
{
    const JobSpec *spec = &job->spec;
    const RunnerSettings *settings = spec->settings;
    g_autoptr(cJSON) message = protocol_message("run");
    cJSON_AddNumberToObject(message, "version", PROTOCOL_VERSION);
    if (spec->global != GLOBAL_REQUIRED)
        json_add_string(message, "file", job->path);
    cJSON_AddBoolToObject(message, "global", spec->global != GLOBAL_NONE);
    cJSON_AddBoolToObject(message, "ci", spec->ci);
    cJSON_AddBoolToObject(message, "variables", spec->wants_variables);
    json_add_string(message, "root", graph_resolver(program_graph(spec->program))->root);
    cJSON_AddNumberToObject(message, "worker", spec->worker_id);
    cJSON_AddBoolToObject(message, "ask", spec->ask);
    if (spec->inspect || settings->timeout_ms >= 0)
        cJSON_AddNumberToObject(message, "timeout", spec->inspect ? 0 : settings->timeout_ms);
    cJSON_AddBoolToObject(message, "inspect", spec->inspect);
    cJSON_AddBoolToObject(message, "update", spec->update);
    if (spec->coverage)
        cJSON_AddItemReferenceToObject(message, "coverage", (cJSON *)spec->coverage);
    add_settings(message, settings);
    if (runner_has(settings, RUNNER_USES_EMIT))
        job_modules_add_to(job->modules, message);
    job_send(job, message);
}

static gboolean report_failed_start(gpointer data)
{
    Job *job = data;
    job->end_source = 0;
    job->hooks->failed(0, "The file cannot be run", failure_new("%s", job->start_error), job->data);
    job_wind_down(job, JOB_DIED, 0);
    return G_SOURCE_REMOVE;
}

static guint load_timeout_ms(const RunnerSettings *settings)
{
    gint64 timeout_ms = settings->timeout_ms;
    if (timeout_ms == 0)
        return 0;
    gboolean is_foreign = timeout_ms < 0 || runner_of(settings)->process == PROCESS_KEPT;
    return (guint)CLAMP(LOAD_BASE_MS + LOAD_TIMEOUTS * timeout_ms, is_foreign ? FOREIGN_LOAD_MS : 0,
                        G_MAXINT);
}

Job *job_start(Pool *pool, const JobSpec *spec, const JobHooks *hooks, gpointer data)
{
    static const LinkHooks link_hooks = {on_received, on_printed, on_link_ended};
    Job *job = g_new0(Job, 1);
    g_snprintf(job->id, sizeof job->id, "%08x%08x", g_random_int(), g_random_int());
    job->path = g_strdup(spec->path);
    job->spec = *spec;
    job->spec.settings = runner_settings_ref(spec->settings);
    job->hooks = hooks;
    job->data = data;
    gboolean is_kept = runner_of(spec->settings)->process == PROCESS_KEPT;
    job->modules = job_modules_new(spec->program, spec->inspect || spec->coverage || is_kept);
    job->nodes = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(JobNode)), 1);
    job->writes = g_ptr_array_new_with_free_func(g_free);

    g_autoptr(GError) error = NULL;
    const char *refusal = spec->refusal ? spec->refusal : spec->settings->refusal;
    job->link = refusal ? NULL
                        : pool_open_link(pool, spec->settings, spec->path, spec->worker_id,
                                         spec->reserve, &error);
    if (!job->link) {
        job->start_error = g_strdup(refusal ? refusal : error->message);
        job->end_source = g_idle_add(report_failed_start, job);
        return job;
    }
    job->link->hooks = &link_hooks;
    job->link->data = job;
    job->has_effects = runner_of(spec->settings)->process == PROCESS_PER_FILE;
    job->timeout_ms = load_timeout_ms(spec->settings);
    send_run(job);
    job_arm_timers(job);
    return job;
}
