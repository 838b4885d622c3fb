#include "exec/job.h"

#include <stdlib.h>
#include <string.h>

#include "base/path.h"
#include "exec/failure.h"
#include "exec/job_modules.h"
#include "exec/protocol.h"

enum {
    /* A runner times its tests itself, and perch steps in only when it cannot: it is spinning. */
    DEADLINE_GRACE_MS = 1000,
    /* To kill a shared process fails all of its files, and the test may only be slow. */
    SHARED_DEADLINE_GRACE_MS = 30000,

    MOST_NODES = 1000000,
    MOST_DEPTH = 100,
    EXIT_GRACE_MS = 1000, /* for the process's own exit handlers */
    TEARDOWN_GRACE_MS = 500,

    /* No runner limits loading, and large packages take seconds on a busy machine. */
    LOAD_BASE_MS = 10000,
    LOAD_TIMEOUTS = 5,
    FOREIGN_LOAD_MS = 120000, /* they compile, and may run a global setup, in that time */
};

typedef struct {
    guint depth;
    Position position;
    gboolean is_test, has_result;
} JobNode;

struct Job {
    char id[17];
    char *path;
    JobSpec spec;
    const JobHooks *hooks;
    gpointer data;
    Link *link;        /* NULL when it could not start, or has ended */
    char *start_error; /* why it could not start */
    JobModules *modules;
    JobSnapshots *snapshots;

    GArray *nodes;    /* JobNode, by number */
    guint current;    /* the node of the last `begin` */
    char *hook;       /* the kind of hook that it was for, or NULL */
    guint timeout_ms; /* that it gave */
    cJSON *import;    /* a request that waits for the compiler */
    Recording *recording;
    Place output_place;
    gint64 loading_us, declared_us;

    GStrv variables; /* NULL until it has said which it read */
    gboolean has_warned, has_root_hooks, has_failed, was_suspended, is_suspended;
    gboolean is_waiting; /* for other jobs, so no deadline runs */
    gboolean is_over;    /* how it ends is settled; only its process is left to go */
    JobEnd end;
    guint deadline_source, file_source, end_source;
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
    recording_finish(job->recording);
    if (recording_harm(job->recording) && job->end != JOB_CANCELLED)
        job->end = JOB_DISTURBED;
    job->hooks->ended(job->end, job->data);
    return G_SOURCE_REMOVE;
}

/* Settles how the job ends, and gives its process grace_ms to go by itself. */
static void wind_down(Job *job, JobEnd end, guint grace_ms)
{
    stop_timers(job);
    job->is_over = TRUE;
    job->end = end;
    job->end_source = g_timeout_add(grace_ms, on_grace_over, job);
}

/* Fails the file with failure, which it takes, and kills the process. */
static void abandon(Job *job, Failure *failure)
{
    job->hooks->failed(0, "The file did not finish", failure, job->data);
    wind_down(job, JOB_DIED, 0);
}

/* Puts failure, which it takes, on whatever was running. */
static void blame_current(Job *job, Failure *failure)
{
    JobNode *node = current_node(job);
    failure_set_place(failure, job->path, node->position.line, node->position.column);
    failure->hook = g_strdup(job->hook);
    if (!node->is_test || node->has_result || job->hook) {
        abandon(job, failure);
        return;
    }
    Result result = {STATUS_FAILED, .attempts = 1};
    result.duration_ms = failure->timed_out ? job->timeout_ms : 0;
    result_add_failure(&result, failure);
    job->hooks->finished(job->current, &result, job->data);
    result_clear(&result);
    wind_down(job, JOB_DIED_IN_TEST, 0);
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

/* Restarts the deadline of whatever runs now. */
static void arm_deadline(Job *job)
{
    g_clear_handle_id(&job->deadline_source, g_source_remove);
    if (job->timeout_ms == 0 || job->spec.inspect || job->is_over || job->is_suspended)
        return;
    guint grace_ms = job->spec.settings->shared ? SHARED_DEADLINE_GRACE_MS : DEADLINE_GRACE_MS;
    job->deadline_source = g_timeout_add_full(G_PRIORITY_DEFAULT_IDLE, job->timeout_ms + grace_ms,
                                              on_deadline, job, NULL);
}

static gboolean on_file_timeout(gpointer data)
{
    Job *job = data;
    job->file_source = 0;
    Failure *failure = failure_new("The file took more than %dms, so perch killed its process.\n"
                                   "Split the file, or raise --file-timeout.",
                                   job->spec.file_timeout_ms);
    failure->timed_out = TRUE;
    abandon(job, failure);
    return G_SOURCE_REMOVE;
}

/* The same, and the whole file's. */
static void arm_timers(Job *job)
{
    if (job->is_waiting || job->is_suspended)
        return;
    arm_deadline(job);
    if (job->spec.file_timeout_ms > 0 && !job->spec.inspect)
        job->file_source = g_timeout_add((guint)job->spec.file_timeout_ms, on_file_timeout, job);
}

/* Its process, or its share of one, has gone. */
static void lose_link(Job *job, const LinkEnd *end)
{
    g_autofree char *output = g_strstrip(g_strdup(job->link->kind->last_output(job->link)));
    const char *heading = *output ? " Its last output:\n" : "";
    if (!job->is_over && end->is_replaced) {
        job->end = JOB_DISTURBED;
    } else if (!job->is_over) {
        g_autofree char *when = describe_current(job);
        blame_current(job, failure_new("The process %s %s.%s%s", end->how, when, heading, output));
    } else if (job->end == JOB_DONE && end->is_failure && !job->has_failed) {
        abandon(job, failure_new("The process %s, though no test failed.%s%s", end->how, heading,
                                 output));
    }
    wind_down(job, job->end, 0);
}

/* Sends message with the job's id. */
static void send_message(Job *job, cJSON *message)
{
    cJSON_AddStringToObject(message, "job", job->id);
    job->link->kind->send(job->link, message);
}

void job_free(Job *job)
{
    stop_timers(job);
    close_link(job);
    job_modules_free(job->modules);
    job_snapshots_free(job->snapshots);
    runner_settings_unref((RunnerSettings *)job->spec.settings);
    g_array_unref(job->nodes);
    recording_free(job->recording);
    cJSON_Delete(job->import);
    g_strfreev(job->variables);
    g_free(job->start_error);
    g_free(job->hook);
    g_free(job->path);
    g_free(job);
}

void job_cancel(Job *job, guint grace_ms)
{
    if (job->end_source && job->is_over && grace_ms > 0) {
        job->end = JOB_CANCELLED;
        return;
    }
    if (job->link && grace_ms > 0) {
        g_autoptr(cJSON) message = protocol_message("cancel");
        send_message(job, message);
    }
    wind_down(job, JOB_CANCELLED, job->link && !job->spec.inspect ? grace_ms : 0);
}

void job_tear_down(Job *job, guint patience_ms)
{
    if (job->is_over || !job->link)
        return;
    g_autoptr(cJSON) message = protocol_message("cancel");
    send_message(job, message);
    job->timeout_ms = patience_ms;
    arm_deadline(job);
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
        arm_timers(job);
}

void job_flush(Job *job)
{
    if (job->link)
        job->link->kind->flush(job->link, TRUE);
    recording_flush(job->recording);
}

const char *job_harm(const Job *job)
{
    return recording_harm(job->recording);
}

gboolean job_is_sealed(const Job *job)
{
    Reach reach = program_reach_of_run(job->spec.program);
    return !(reach & (REACH_OUTSIDE | REACH_GAP)) &&
           (job->variables || !job->spec.wants_variables || (reach & REACH_ENVIRONMENT));
}

gboolean job_has_root_hooks(const Job *job)
{
    return job->has_root_hooks;
}

gboolean job_has_warned(const Job *job)
{
    return job->has_warned;
}

const GPtrArray *job_snapshots(const Job *job)
{
    return job_snapshots_list(job->snapshots);
}

gboolean job_is_as_read(const Job *job, const char *path)
{
    return job_modules_is_as_sent(job->modules, path) &&
           job_snapshots_is_as_read(job->snapshots, path);
}

GStrv job_variables(const Job *job)
{
    if (!job->spec.wants_variables)
        return g_strdupv(job->variables ? job->variables : (char *[]){NULL});
    gboolean are_known =
        job->variables && !(program_reach_of_run(job->spec.program) & REACH_ENVIRONMENT);
    return g_strdupv(are_known ? job->variables : (char *[]){"*", NULL});
}

/* The node that message names, or the file. */
static guint node_number(const Job *job, const cJSON *message)
{
    guint n = json_uint(message, "n");
    return n < job->nodes->len ? n : 0;
}

static JobNode *node_at(const Job *job, guint n)
{
    return &g_array_index(job->nodes, JobNode, n);
}

static Failure *check_declared(const Job *job, const cJSON *item)
{
    guint parent = json_uint(item, "parent");
    if (json_uint(item, "n") != job->nodes->len || parent >= job->nodes->len ||
        !json_string(item, "title"))
        return failure_new("The runner declared a test out of order, or with no title.");
    if (job->nodes->len > MOST_NODES)
        return failure_new("The file has more than %d suites and tests.\nSplit it.", MOST_NODES);
    if (node_at(job, parent)->depth >= MOST_DEPTH)
        return failure_new("Suites are nested more than %d deep.\nFlatten them.", MOST_DEPTH);
    return NULL;
}

static Position position_of(const Job *job, const cJSON *item)
{
    Position position = {json_uint(item, "line"), json_uint(item, "column")};
    return position.line && !json_bool(item, "asWritten")
               ? job_modules_locate(job->modules, job->path, position)
               : position;
}

static guint next_line_after(const Job *job, const cJSON *item, guint line)
{
    for (item = item->next; item && job->spec.wants_extents; item = item->next) {
        guint next = position_of(job, item).line;
        if (next > line)
            return next;
    }
    return G_MAXUINT;
}

static void on_declare(Job *job, const cJSON *message)
{
    if (!job->declared_us)
        job->declared_us = g_get_monotonic_time();
    g_autoptr(cJSON) answer = protocol_message("select");
    cJSON *selected = cJSON_AddArrayToObject(answer, "tests");
    JSON_EACH (item, json_get(message, "nodes")) {
        Failure *failure = check_declared(job, item);
        if (failure) {
            abandon(job, failure);
            return;
        }
        Position position = position_of(job, item);
        const DeclaredNode node = {
            .parent = json_uint(item, "parent"),
            .is_test = g_strcmp0(json_string(item, "kind"), "suite") != 0,
            .title = json_string(item, "title"),
            .position = position,
            .next_line = next_line_after(job, item, position.line),
            .only = json_bool(item, "only"),
            .left_out = json_bool(item, "leftOut"),
        };
        JobNode own = {node_at(job, node.parent)->depth + 1, node.position, node.is_test};
        g_array_append_val(job->nodes, own);
        if (job->hooks->declared(&node, job->data) && job->spec.ask)
            cJSON_AddItemToArray(selected, cJSON_CreateNumber(job->nodes->len - 1));
    }
    if (job->spec.ask)
        send_message(job, answer);
}

static void on_begin(Job *job, const cJSON *message)
{
    job->current = node_number(job, message);
    g_free(job->hook);
    job->hook = json_dup_text(message, "hook");
    job->timeout_ms = json_uint(message, "timeout");
    if (job->spec.settings->trace && job->hooks->began)
        job->hooks->began(job->current, job->hook, job->data);
    arm_deadline(job);
}

static void on_wait(Job *job, const cJSON *message)
{
    job->is_waiting = json_bool(message, "on");
    stop_timers(job);
    arm_timers(job);
}

static void disturb(gpointer data)
{
    Job *job = data;
    if (job->is_over)
        return;
    job_cancel(job, TEARDOWN_GRACE_MS);
    job->end = JOB_DISTURBED;
}

/* Whether a failure may be perch's doing, in which case the job is given up. */
static gboolean blames_perch(Job *job)
{
    recording_flush(job->recording);
    gboolean may_be = job->was_suspended || recording_harm(job->recording);
    if (may_be)
        disturb(job);
    return may_be;
}

/* One that names no place of its own points at the node. */
static Failure *failure_of(const Job *job, const cJSON *error, const JobNode *node)
{
    Failure *failure = failure_from_runner(error);
    if (!failure->place.file)
        failure_set_place(failure, job->path, node->position.line, node->position.column);
    if (job->spec.debug_stack)
        failure_read_frames(failure, TRUE);
    return failure;
}

static void on_result(Job *job, const cJSON *message)
{
    guint n = node_number(job, message);
    Result result = {
        .status = status_parse(json_string(message, "status")),
        .attempts = MAX(json_uint(message, "attempts"), 1),
        .assertions = json_uint(message, "assertions"),
        .duration_ms = CLAMP(json_number(message, "duration", 0), 0, G_MAXINT),
    };
    gboolean failed = result.status == STATUS_FAILED;
    JobNode *node = node_at(job, n);
    if (!node->is_test && failed)
        abandon(job, failure_new("The runner failed a test that it had not declared."));
    if (!node->is_test || result.status == STATUS_NOT_RUN || (node->has_result && !failed) ||
        (failed && blames_perch(job)))
        return;

    node->has_result = TRUE;
    result.note = json_dup_text(message, "note");
    JSON_EACH (error, json_get(message, "errors"))
        result_add_failure(&result, failure_of(job, error, node));
    if (failed && !result.failures)
        result_add_failure(&result, failure_of(job, NULL, node));
    job->link->kind->flush(job->link, FALSE);
    job->has_failed |= failed;
    job->hooks->finished(n, &result, job->data);
    result_clear(&result);
    arm_deadline(job);
}

static void on_error(Job *job, const cJSON *message)
{
    if (blames_perch(job))
        return;
    guint n = node_number(job, message);
    const char *title = json_string(message, "title");
    Failure *failure = failure_of(job, json_get(message, "error"), node_at(job, n));
    job->has_failed = TRUE;
    job->hooks->failed(n, title ? title : "Error", failure, job->data);
}

static void on_output(Job *job, const cJSON *message)
{
    g_autofree char *text = json_dup_text(message, "text");
    guint n = json_get(message, "n") ? node_number(job, message) : job->current;
    g_autofree char *file = protocol_path(json_get(message, "file"));
    job->output_place = (Place){file, json_uint(message, "line")};
    job->hooks->printed(n, text ? text : "", job->data);
    job->output_place = (Place){0};
}

Place job_output_place(const Job *job)
{
    return job->output_place;
}

static void on_loading(Job *job, const cJSON *message)
{
    job->loading_us = g_get_monotonic_time();
}

gint64 job_loading_us(const Job *job)
{
    return job->loading_us;
}

gint64 job_declared_us(const Job *job)
{
    return job->declared_us;
}

static void on_again(Job *job, const cJSON *message)
{
    disturb(job);
}

static void on_input(Job *job, const cJSON *message)
{
    g_autofree char *path = protocol_path(json_get(message, "path"));
    const char *stamp = json_string(message, "stamp");
    Aspect aspect = protocol_aspect(message);
    if (path && stamp && aspect != ASPECT_COUNT)
        job_snapshots_note_input(job->snapshots, path, aspect, stamp);
}

static void on_wrote(Job *job, const cJSON *message)
{
    g_autofree char *named = protocol_path(json_get(message, "path"));
    if (!named)
        return;
    job_snapshots_note_write(job->snapshots, named);
    g_autofree char *path = json_bool(message, "module") ? path_real(named) : NULL;
    if (path)
        job_modules_note_output(job->modules, path);
}

static void on_snapshot(Job *job, const cJSON *message)
{
    g_autofree char *path = protocol_path(json_get(message, "path"));
    if (path)
        job_snapshots_take(job->snapshots, path, message);
}

static void on_variables(Job *job, const cJSON *message)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    if (job->variables)
        g_strv_builder_addv(names, (const char **)job->variables);
    JSON_EACH (name, json_get(message, "names")) {
        if (cJSON_IsString(name) && g_utf8_validate(name->valuestring, -1, NULL))
            g_strv_builder_add(names, name->valuestring);
    }
    g_strfreev(job->variables);
    job->variables = g_strv_builder_end(names);
}

void job_resume_import(Job *job)
{
    g_autoptr(cJSON) answer =
        job->import && job->link ? job_modules_answer_import(job->modules, job->import) : NULL;
    if (!answer)
        return;
    g_clear_pointer(&job->import, cJSON_Delete);
    send_message(job, answer);
    arm_deadline(job);
}

/* The test may have just made what it imports, and the watcher, if any, has yet to say so. */
static void on_import(Job *job, const cJSON *message)
{
    const char *from = json_string(message, "from"), *name = json_string(message, "specifier");
    recording_flush(job->recording);
    g_autoptr(GPtrArray) writes = recording_take_writes(job->recording);
    gboolean has_gap = program_reach_of_run(job->spec.program) & REACH_GAP;
    if (has_gap && from && *from == '/' && name && (*name == '.' || *name == '/')) {
        g_autofree char *dir = g_path_get_dirname(from);
        g_autofree char *path = g_canonicalize_filename(name, dir);
        g_ptr_array_add(writes, path_real(path));
    }
    if (writes->len > 0)
        job->hooks->wrote(writes, job->data);
    cJSON_Delete(job->import);
    job->import = cJSON_Duplicate(message, TRUE);
    job_resume_import(job);
}

static void on_locate(Job *job, const cJSON *message)
{
    g_autoptr(cJSON) answer = job_modules_answer_locate(job->modules, message);
    send_message(job, answer);
}

static void on_inspector(Job *job, const cJSON *message)
{
    g_autofree char *url = json_dup_text(message, "url");
    if (url && job->hooks->paused)
        job->hooks->paused(url, job->data);
}

static void on_log(Job *job, const cJSON *message)
{
    job->has_warned |= json_bool(message, "warning");
    g_autofree char *text = json_dup_text(message, "text");
    if (text)
        job->hooks->log(text, json_bool(message, "warning"), job->data);
}

static void on_prepared(Job *job, const cJSON *message)
{
    if (!job->hooks->prepared)
        return;
    g_autoptr(GStrvBuilder) variables = g_strv_builder_new();
    const cJSON *changed = json_get(message, "env");
    JSON_EACH (variable, cJSON_IsObject(changed) ? changed : NULL) {
        g_autofree char *text =
            g_strjoin("=", variable->string, cJSON_GetStringValue(variable), NULL);
        if (*variable->string && *text != '=')
            g_strv_builder_add(variables, text);
    }
    g_auto(GStrv) env = g_strv_builder_end(variables);
    job->hooks->prepared(env, job->data);
}

static void on_coverage(Job *job, const cJSON *message)
{
    if (job->hooks->covered)
        job->hooks->covered(message, job->data);
}

static void on_functions(Job *job, const cJSON *message)
{
    if (job->spec.wants_functions)
        job->hooks->ran(message, job->data);
}

static void on_thrown(Job *job, const cJSON *message)
{
    if (job->hooks->threw)
        job->hooks->threw(message, job->data);
}

Position job_locate(const Job *job, const char *path, Position emitted)
{
    return job_modules_locate(job->modules, path, emitted);
}

static void on_root_hooks(Job *job, const cJSON *message)
{
    job->has_root_hooks = TRUE;
}

/* The job lasts until its process has gone, since the next file may want its ports. */
static void on_done(Job *job, const cJSON *message)
{
    wind_down(job, JOB_DONE, EXIT_GRACE_MS);
}

static const struct {
    const char *type;
    void (*handle)(Job *job, const cJSON *message);
    gboolean when_over; /* teardown still needs it */
} handlers[] = {
    {"begin", on_begin},
    {"result", on_result},
    {"declare", on_declare},
    {"error", on_error},
    {"output", on_output, TRUE},
    {"import", on_import, TRUE},
    {"locate", on_locate, TRUE},
    {"inspector", on_inspector},
    {"log", on_log, TRUE},
    {"done", on_done},
    {"prepared", on_prepared},
    {"coverage", on_coverage},
    {"variables", on_variables, TRUE},
    {"functions", on_functions},
    {"thrown", on_thrown},
    {"loading", on_loading},
    {"again", on_again},
    {"wait", on_wait},
    {"rootHooks", on_root_hooks},
    {"snapshot", on_snapshot},
    {"wrote", on_wrote, TRUE},
    {"input", on_input, TRUE},
};

/* What a runner says is not trusted: the tests share its process. */
static void receive(Job *job, const cJSON *message)
{
    const char *type = json_string(message, "type");
    if (g_strcmp0(json_string(message, "job"), job->id) != 0 && strcmp(type, "log") != 0)
        return;
    recording_receive(job->recording, message);
    for (gsize i = 0; i < G_N_ELEMENTS(handlers); i++) {
        if (strcmp(type, handlers[i].type) == 0 && (!job->is_over || handlers[i].when_over))
            handlers[i].handle(job, message);
    }
}

static void on_received(const cJSON *message, gpointer job)
{
    receive(job, message);
}

static void on_printed(const char *text, gpointer data)
{
    Job *job = data;
    job->hooks->printed(job->current, text, job->data);
}

static void on_link_ended(const LinkEnd *end, gpointer job)
{
    lose_link(job, end);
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

static void add_experiment(cJSON *message, const JobExperiment *experiment)
{
    cJSON *object = cJSON_AddObjectToObject(message, "experiment");
    cJSON_AddBoolToObject(object, "values", experiment->wants_values);
    if (experiment->variant)
        cJSON_AddItemToObject(object, "variant", variant_describe(experiment->variant));
    cJSON_ReplaceItemInObject(message, "retries", cJSON_CreateNumber(experiment->retries));
    cJSON_ReplaceItemInObject(message, "repeat", cJSON_CreateNumber(1));
    cJSON_ReplaceItemInObject(message, "bail", cJSON_CreateFalse());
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
    if (spec->place)
        cJSON_AddNumberToObject(message, "place", spec->place);
    cJSON_AddBoolToObject(message, "ask", spec->ask);
    if (spec->inspect || settings->timeout_ms >= 0)
        cJSON_AddNumberToObject(message, "timeout", spec->inspect ? 0 : settings->timeout_ms);
    cJSON_AddBoolToObject(message, "inspect", spec->inspect);
    cJSON_AddBoolToObject(message, "update", spec->update);
    if (spec->wants_functions)
        cJSON_AddTrueToObject(message, "functions");
    if (spec->wants_details)
        cJSON_AddTrueToObject(message, "detailed");
    if (spec->is_background)
        cJSON_AddTrueToObject(message, "background");
    if (spec->coverage)
        cJSON_AddItemReferenceToObject(message, "coverage", (cJSON *)spec->coverage);
    add_settings(message, settings);
    if (spec->experiment)
        add_experiment(message, spec->experiment);
    recording_describe(job->recording, message);
    if (runner_has(settings, RUNNER_USES_EMIT))
        job_modules_add_to(job->modules, message);
    send_message(job, message);
}

static gboolean report_failed_start(gpointer data)
{
    Job *job = data;
    job->end_source = 0;
    job->hooks->failed(0, "The file cannot be run", failure_new("%s", job->start_error), job->data);
    wind_down(job, JOB_DIED, 0);
    return G_SOURCE_REMOVE;
}

static guint load_timeout_ms(const RunnerSettings *settings)
{
    gint64 timeout_ms = settings->timeout_ms;
    if (timeout_ms == 0 || json_bool(json_get(settings->extra, "mocha"), "isCalled"))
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
    const JobExperiment *experiment = spec->experiment;
    job->modules = job_modules_new(spec->program, experiment ? experiment->variant : NULL,
                                   spec->inspect || spec->coverage || is_kept ||
                                       (experiment && experiment->wants_values));
    job->snapshots = job_snapshots_new();
    job->nodes = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(JobNode)), 1);
    job->recording = recording_new(
        &(RecordingSpec){spec->program, pool_tracing(pool), spec->harm, disturb, job});

    g_autoptr(GError) error = NULL;
    const char *refusal = spec->refusal ? spec->refusal : spec->settings->refusal;
    job->link = refusal ? NULL
                        : pool_open_link(pool, spec->settings, spec->path, spec->worker_id,
                                         spec->reserve, job->recording, &error);
    if (!job->link) {
        job->start_error = g_strdup(refusal ? refusal : error->message);
        job->end_source = g_idle_add(report_failed_start, job);
        return job;
    }
    job->link->hooks = &link_hooks;
    job->link->data = job;
    job->timeout_ms = load_timeout_ms(spec->settings);
    send_run(job);
    arm_timers(job);
    return job;
}
