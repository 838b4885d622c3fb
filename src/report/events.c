/* One JSON object a line, for programs. docs/dev/formats.md is its contract. */

#include "base/json.h"
#include "event/file_coverage.h"
#include "report/reporter.h"
#include "tree/node_json.h"

enum {
    FORMAT_VERSION = 1,
};

static cJSON *line_new(const char *name, guint run)
{
    cJSON *line = cJSON_CreateObject();
    json_add_string(line, "event", name);
    if (run)
        cJSON_AddNumberToObject(line, "run", run);
    return line;
}

static void add_tally(cJSON *line, const Tally *tally)
{
    cJSON_AddNumberToObject(line, "passed", tally->passed);
    cJSON_AddNumberToObject(line, "failed", tally->failed);
    cJSON_AddNumberToObject(line, "skipped", tally->skipped);
    cJSON_AddNumberToObject(line, "todo", tally->todo);
    cJSON_AddNumberToObject(line, "errors", tally->errors);
}

static cJSON *run_start_line(const Event *event, const Tree *tree)
{
    const RunStart *start = &event->run_start;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (guint i = 0; i < start->file_count; i++) {
        const Node *file = tree_find(tree, start->files[i]);
        if (file)
            g_ptr_array_add(paths, file->title);
    }
    if (event->kind == EVENT_RUN_GROWS) {
        cJSON *more = line_new("run-grows", event->run);
        json_add_strv(more, "files", (char **)paths->pdata);
        return more;
    }
    cJSON *line = line_new("run-start", event->run);
    cJSON_AddNumberToObject(line, "version", FORMAT_VERSION);
    json_add_strv(line, "files", (char **)paths->pdata);
    json_add_string(line, "reason", start->reason);
    json_add_string(line, "target", start->target);
    if (start->shard_total > 0) {
        cJSON *shard = cJSON_AddObjectToObject(line, "shard");
        cJSON_AddNumberToObject(shard, "index", start->shard_index);
        cJSON_AddNumberToObject(shard, "total", start->shard_total);
        json_add_string(shard, "hash", start->shard_hash);
    }
    return line;
}

static cJSON *test_line(const Event *event, const Tree *tree)
{
    const Node *test = tree_find(tree, event->node);
    if (!test || test->kind != NODE_TEST || test->left_out != LEFT_IN)
        return NULL;
    cJSON *line = line_new("test", event->run);
    node_json_add(line, tree, test,
                  FIELD_ID | FIELD_PATH | FIELD_STATUS | FIELD_PROJECT | FIELD_DURATION |
                      FIELD_ATTEMPTS | FIELD_OUTPUT | FIELD_ERRORS);
    return line;
}

typedef struct {
    const Tree *tree;
    guint run;
    cJSON *errors;
    guint results, failed, cached;
} FileOutcome;

static gboolean add_outcome(Node *node, gpointer data)
{
    FileOutcome *outcome = data;
    if (!node_has_result(node) || node->run != outcome->run || node->left_out != LEFT_IN)
        return TRUE;
    outcome->results++;
    outcome->failed += node->result.status == STATUS_FAILED;
    outcome->cached += node->result.cached != FALSE;
    if (node->kind == NODE_ERROR)
        node_json_add_errors(outcome->errors, outcome->tree, node, FIELD_ERRORS);
    return TRUE;
}

static cJSON *file_line(const Event *event, const Tree *tree)
{
    const Node *file = tree_find(tree, event->node);
    if (!file)
        return NULL;
    FileOutcome outcome = {tree, event->run, cJSON_CreateArray()};
    node_walk(file, add_outcome, &outcome);

    cJSON *line = line_new("file", event->run);
    json_add_string(line, "file", file->title);
    node_json_add(line, tree, file, FIELD_PROJECT | FIELD_RUNNER);
    json_add_string(line, "status", status_name(outcome.failed ? STATUS_FAILED : STATUS_PASSED));
    cJSON_AddBoolToObject(line, "cached", outcome.cached && outcome.cached == outcome.results);
    json_add_string(line, "reason", file->file->reason);
    json_add_string(line, "first", file->file->lead);
    cJSON_AddItemToObject(line, "errors", outcome.errors);
    return line;
}

static cJSON *step_line(const Event *event, const Tree *tree)
{
    const Node *step = tree_find(tree, event->node);
    if (!step || event->screen_only)
        return NULL;
    FileOutcome outcome = {tree, event->run, cJSON_CreateArray()};
    node_walk(step, add_outcome, &outcome);
    g_autofree char *file = tree_path_text(tree, step->file->path);
    cJSON *line = line_new("step", event->run);
    json_add_string(line, "command", step->file->project);
    json_add_string(line, "file", file);
    json_add_string(line, "status", status_name(outcome.failed ? STATUS_FAILED : STATUS_PASSED));
    cJSON_AddBoolToObject(line, "cached", step->result.cached);
    node_json_add(line, tree, step, FIELD_ID | FIELD_DURATION | FIELD_OUTPUT);
    cJSON_AddItemToObject(line, "errors", outcome.errors);
    return line;
}

static cJSON *run_end_line(const Event *event)
{
    const RunEnd *end = &event->run_end;
    cJSON *line = line_new("run-end", event->run);
    add_tally(line, &end->tally);
    cJSON_AddBoolToObject(line, "cancelled", end->cancelled);
    cJSON_AddNumberToObject(line, "compiled", end->compiled);
    cJSON_AddNumberToObject(line, "reused", end->reused);
    return line;
}

static cJSON *idle_line(const Verdict *verdict)
{
    cJSON *line = line_new("idle", 0);
    add_tally(line, &verdict->tally);
    cJSON_AddNumberToObject(line, "stale", verdict->tally.stale);
    if (tally_steps(&verdict->tally) + verdict->steps_left_out > 0) {
        cJSON *steps = cJSON_AddObjectToObject(line, "steps");
        cJSON_AddNumberToObject(steps, "passed", verdict->tally.steps_passed);
        cJSON_AddNumberToObject(steps, "failed", verdict->tally.steps_failed);
        cJSON_AddNumberToObject(steps, "stale", verdict->tally.steps_stale);
        cJSON_AddNumberToObject(steps, "leftOut", verdict->steps_left_out);
    }
    cJSON_AddNumberToObject(line, "exitCode", verdict->exit_code);
    json_add_string(line, "note", verdict->note);
    return line;
}

static cJSON *line_for(const Event *event, const Tree *tree)
{
    switch (event->kind) {
    case EVENT_RUN_START:
    case EVENT_RUN_GROWS:
        return run_start_line(event, tree);
    case EVENT_TEST:
        return test_line(event, tree);
    case EVENT_FILE:
        return file_line(event, tree);
    case EVENT_STEP:
        return step_line(event, tree);
    case EVENT_RUN_END:
        return run_end_line(event);
    case EVENT_IDLE:
        return idle_line(&event->verdict);
    case EVENT_TREE:
    case EVENT_OUTPUT:
    case EVENT_MODE:
    case EVENT_LOG:
    case EVENT_WAIT:
    case EVENT_COVERAGE:
        break;
    }
    return NULL;
}

static void log_line(const cJSON *line, TextBuffer *buffer)
{
    g_autofree char *text = json_print(line);
    g_string_append(buffer->text, text);
    buffer_end_line(buffer);
}

static void log_coverage(const Event *event, TextBuffer *buffer)
{
    for (guint i = 0; event->coverage && i < event->coverage->len; i++) {
        g_autoptr(cJSON) line = line_new("coverage", event->run);
        file_coverage_describe(event->coverage->pdata[i], tree_cwd(buffer->tree), line);
        log_line(line, buffer);
    }
}

static void log_event(const Event *event, TextBuffer *buffer)
{
    g_autoptr(cJSON) line = line_for(event, buffer->tree);
    if (line)
        log_line(line, buffer);
    else if (event->kind == EVENT_COVERAGE)
        log_coverage(event, buffer);
}

const Reporter events_reporter = {"events", .log = log_event};
