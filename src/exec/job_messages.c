/* What a runner says about a job. It is not trusted: the tests share its process. */

#include "exec/job_messages.h"

#include <stdlib.h>
#include <string.h>

#include "base/path.h"
#include "exec/failure.h"
#include "exec/job_private.h"
#include "exec/protocol.h"
#include "program/inputs.h"

enum {
    MOST_NODES = 1000000,
    MOST_DEPTH = 100,
    EXIT_GRACE_MS = 1000, /* for the process's own exit handlers */
    TEARDOWN_GRACE_MS = 500,
};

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
    return position.line ? job_modules_locate(job->modules, job->path, position) : position;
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
    g_autoptr(cJSON) answer = protocol_message("select");
    cJSON *selected = cJSON_AddArrayToObject(answer, "tests");
    JSON_EACH (item, json_get(message, "nodes")) {
        Failure *failure = check_declared(job, item);
        if (failure) {
            job_abandon(job, failure);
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
        job_send(job, answer);
}

static void on_begin(Job *job, const cJSON *message)
{
    job->current = node_number(job, message);
    g_free(job->hook);
    job->hook = json_dup_text(message, "hook");
    job->timeout_ms = json_uint(message, "timeout");
    if (job->spec.settings->trace && job->hooks->began)
        job->hooks->began(job->current, job->hook, job->data);
    job_arm_deadline(job);
}

static gboolean blames_suspension(Job *job)
{
    if (job->was_suspended) {
        job_cancel(job, TEARDOWN_GRACE_MS);
        job->end = JOB_DISTURBED;
    }
    return job->was_suspended;
}

/* One that names no place of its own points at the node. */
static Failure *failure_of(const Job *job, const cJSON *error, const JobNode *node)
{
    Failure *failure = failure_from_json(error);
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
        job_abandon(job, failure_new("The runner failed a test that it had not declared."));
    if (!node->is_test || result.status == STATUS_NOT_RUN || (node->has_result && !failed) ||
        (failed && blames_suspension(job)))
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
    job_arm_deadline(job);
}

static void on_error(Job *job, const cJSON *message)
{
    if (blames_suspension(job))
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
    job->hooks->printed(n, text ? text : "", job->data);
}

static char *path_in(const cJSON *message)
{
    const char *path = json_string(message, "path");
    return path && g_path_is_absolute(path) ? g_canonicalize_filename(path, "/") : NULL;
}

static void on_input(Job *job, const cJSON *message)
{
    static const char *const aspects[] = {
        [ASPECT_CONTENT] = "content",
        [ASPECT_EXISTS] = "exists",
        [ASPECT_LISTING] = "listing",
        [ASPECT_SOURCE] = "source",
    };
    g_autofree char *path = path_in(message);
    const char *stamp = json_string(message, "stamp");
    for (gsize i = 0; path && stamp && i < G_N_ELEMENTS(aspects); i++) {
        if (aspects[i] && g_strcmp0(json_string(message, "aspect"), aspects[i]) == 0)
            program_note_input(job->spec.program, path, (Aspect)i, stamp);
    }
}

static void on_wrote(Job *job, const cJSON *message)
{
    g_autofree char *named = path_in(message);
    if (!named)
        return;
    char *path = path_real(named); /* as the watcher will name it */
    program_note_write(job->spec.program, path);
    g_ptr_array_add(job->writes, path);
}

static void on_effect(Job *job, const cJSON *message)
{
    const char *kind = json_string(message, "kind");
    if (g_strcmp0(kind, "network") == 0 || g_strcmp0(kind, "setup") == 0) /* these write nothing */
        job->uses_outside = TRUE;
    else
        job->has_effects = TRUE;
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
    job_send(job, answer);
    job_arm_deadline(job);
}

/* The test may have just made what it imports, and the watcher, if any, has yet to say so. */
static void on_import(Job *job, const cJSON *message)
{
    const char *from = json_string(message, "from"), *name = json_string(message, "specifier");
    if (job->has_effects && from && *from == '/' && name && (*name == '.' || *name == '/')) {
        g_autofree char *dir = g_path_get_dirname(from);
        g_autofree char *path = g_canonicalize_filename(name, dir);
        g_ptr_array_add(job->writes, path_real(path));
    }
    if (job->writes->len > 0)
        job->hooks->wrote(job->writes, job->data);
    g_ptr_array_set_size(job->writes, 0);
    cJSON_Delete(job->import);
    job->import = cJSON_Duplicate(message, TRUE);
    job_resume_import(job);
}

static void on_locate(Job *job, const cJSON *message)
{
    g_autoptr(cJSON) answer = job_modules_answer_locate(job->modules, message);
    job_send(job, answer);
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

/* The job lasts until its process has gone, since the next file may want its ports. */
static void on_done(Job *job, const cJSON *message)
{
    job_wind_down(job, JOB_DONE, EXIT_GRACE_MS);
}

static const struct {
    const char *type;
    void (*handle)(Job *job, const cJSON *message);
    gboolean when_over; /* teardown still needs it */
} handlers[] = {
    {"begin", on_begin},         {"result", on_result},
    {"declare", on_declare},     {"error", on_error},
    {"output", on_output, TRUE}, {"input", on_input, TRUE},
    {"wrote", on_wrote, TRUE},   {"effect", on_effect, TRUE},
    {"import", on_import, TRUE}, {"locate", on_locate, TRUE},
    {"inspector", on_inspector}, {"log", on_log, TRUE},
    {"done", on_done},           {"prepared", on_prepared},
    {"coverage", on_coverage},   {"variables", on_variables, TRUE},
};

void job_receive(Job *job, const cJSON *message)
{
    const char *type = json_string(message, "type");
    if (g_strcmp0(json_string(message, "job"), job->id) != 0 && strcmp(type, "log") != 0)
        return;
    for (gsize i = 0; i < G_N_ELEMENTS(handlers); i++) {
        if (strcmp(type, handlers[i].type) == 0 && (!job->is_over || handlers[i].when_over))
            handlers[i].handle(job, message);
    }
}
