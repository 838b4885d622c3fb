#include "tree/node_json.h"

#include <math.h>

#include "base/path.h"
#include "event/failure_json.h"

enum {
    US_PER_MS = 1000
};

static const char *const kind_names[] = {
    [NODE_FILE] = "file", [NODE_SUITE] = "suite", [NODE_TEST] = "test", [NODE_ERROR] = "error"};

static const char *const state_names[] = {
    [STATE_NOT_RUN] = "not-run", [STATE_QUEUED] = "queued", [STATE_RUNNING] = "running",
    [STATE_PASSED] = "passed",   [STATE_FAILED] = "failed", [STATE_SKIPPED] = "skipped",
    [STATE_TODO] = "todo",       [STATE_STALE] = "stale",   [STATE_FLAKY] = "flaky",
};

static void add_titles(cJSON *object, const Node *node)
{
    g_autoptr(GPtrArray) titles = node_titles(node);
    json_add_strv(object, "path", (char **)titles->pdata);
}

void node_json_add_errors(cJSON *errors, const Tree *tree, const Node *node, NodeFields fields)
{
    const GPtrArray *failures = node->result.failures;
    for (guint i = 0; failures && i < failures->len; i++) {
        Failure placed = *(const Failure *)failures->pdata[i];
        placed.place = failure_place(&placed, node);
        placed.excerpt = fields & FIELD_EXCERPTS ? placed.excerpt : NULL;
        cJSON *error = failure_to_json(&placed, tree_cwd(tree));
        if (node->kind == NODE_ERROR) {
            json_add_string(error, "title", node->title);
            add_titles(error, node->parent);
        }
        cJSON_AddItemToArray(errors, error);
    }
}

static void add_identity(cJSON *object, const Node *node, NodeFields fields)
{
    if (fields & FIELD_ID)
        json_add_string(object, "id", test_id_text(node->id).text);
    if (fields & FIELD_KIND)
        json_add_string(object, "kind", kind_names[node->kind]);
    if (fields & FIELD_TITLE)
        json_add_string(object, "title", node->title);
    if (fields & FIELD_PATH) {
        json_add_string(object, "file", node_file(node)->title);
        add_titles(object, node);
    }
    if ((fields & FIELD_LINE) && node->line)
        cJSON_AddNumberToObject(object, "line", node->line);
}

void node_json_add(cJSON *object, const Tree *tree, const Node *node, NodeFields fields)
{
    const Result *result = &node->result;
    add_identity(object, node, fields);
    if (fields & FIELD_STATUS)
        json_add_string(object, "status", status_name(result->status));
    if (fields & FIELD_STATE) {
        json_add_string(object, "state", state_names[node_state(node)]);
        cJSON_AddBoolToObject(object, "failing", node->tally.failing > 0);
    }
    if (fields & FIELD_PROJECT)
        json_add_string(object, "project", node_file(node)->file->project);
    if (fields & FIELD_RUNNER)
        json_add_string(object, "runner", node_file(node)->file->runner);
    if (fields & FIELD_DURATION)
        cJSON_AddNumberToObject(object, "durationMs",
                                round(result->duration_ms * US_PER_MS) / US_PER_MS);
    if (fields & FIELD_ATTEMPTS) {
        cJSON_AddBoolToObject(object, "cached", result->cached);
        cJSON_AddBoolToObject(object, "flaky", result_is_flaky(result));
        cJSON_AddNumberToObject(object, "attempts", result->attempts);
    }
    if (fields & FIELD_OUTPUT)
        json_add_string(object, "output", node->output ? node->output->str : "");
    if (fields & FIELD_ERRORS)
        node_json_add_errors(cJSON_AddArrayToObject(object, "errors"), tree, node, fields);

    cJSON *children = fields & FIELD_CHILDREN ? cJSON_AddArrayToObject(object, "children") : NULL;
    for (guint i = 0; children && i < node_child_count(node); i++) {
        if (!node_is_shown(node_child(node, i)))
            continue;
        cJSON *child = cJSON_CreateObject();
        node_json_add(child, tree, node_child(node, i), fields);
        cJSON_AddItemToArray(children, child);
    }
}
