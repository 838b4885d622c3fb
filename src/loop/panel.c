#include "loop/panel.h"

#include <string.h>

#include "exec/protocol.h"
#include "loop/commands.h"
#include "loop/targets.h"
#include "loop/units.h"
#include "tree/scope.h"

enum {
    FRAME_MS = 30
};

struct Panel {
    Loop *loop;
    gboolean is_open; /* some browser has asked to watch */
    gboolean is_new;  /* and has been shown nothing yet */
    guint frame_source;
};

static const char *const kind_names[] = {
    [NODE_FILE] = "file", [NODE_SUITE] = "suite", [NODE_TEST] = "test", [NODE_ERROR] = "error"};

static const char *const state_names[] = {
    [STATE_NOT_RUN] = "not-run", [STATE_QUEUED] = "queued", [STATE_RUNNING] = "running",
    [STATE_PASSED] = "passed",   [STATE_FAILED] = "failed", [STATE_SKIPPED] = "skipped",
    [STATE_TODO] = "todo",       [STATE_STALE] = "stale",   [STATE_FLAKY] = "flaky",
};

static const struct {
    const char *name;
    CommandKind kind;
} commands[] = {
    {"scope", COMMAND_SET_SCOPE},
    {"run", COMMAND_RUN},
    {"auto-rerun", COMMAND_TOGGLE_AUTO_RERUN},
    {"cancel", COMMAND_CANCEL},
    {"finish", COMMAND_FINISH},
    {"target", COMMAND_SET_TARGET},
};

Panel *panel_new(Loop *loop)
{
    Panel *panel = g_new0(Panel, 1);
    panel->loop = loop;
    return panel;
}

void panel_free(Panel *panel)
{
    g_clear_handle_id(&panel->frame_source, g_source_remove);
    g_free(panel);
}

static void add_failures(const Loop *loop, const Node *node, cJSON *object)
{
    cJSON *errors = cJSON_AddArrayToObject(object, "errors");
    for (guint i = 0; node->result.failures && i < node->result.failures->len; i++) {
        const Failure *failure = node->result.failures->pdata[i];
        g_autofree char *file =
            failure->place.file ? loop_show_path(loop, failure->place.file) : NULL;
        cJSON *error = cJSON_CreateObject();
        json_add_string(error, "name", failure->name);
        json_add_string(error, "message", failure->message);
        json_add_string(error, "diff", failure->diff);
        json_add_string(error, "file", file);
        cJSON_AddNumberToObject(error, "line", failure->place.line);
        json_add_strv(error, "excerpt", failure->excerpt);
        cJSON_AddNumberToObject(error, "excerptLine", failure->excerpt_line);
        cJSON_AddItemToArray(errors, error);
    }
}

static cJSON *describe_node(const Loop *loop, const Node *node)
{
    cJSON *object = cJSON_CreateObject();
    json_add_string(object, "id", test_id_text(node->id).text);
    json_add_string(object, "kind", kind_names[node->kind]);
    json_add_string(object, "title", node->title);
    json_add_string(object, "state", state_names[node_state(node)]);
    cJSON_AddBoolToObject(object, "failing", node->tally.failing > 0);
    cJSON_AddNumberToObject(object, "durationMs", node->result.duration_ms);
    json_add_string(object, "output", node->output ? node->output->str : NULL);
    add_failures(loop, node, object);
    cJSON *children = cJSON_AddArrayToObject(object, "children");
    for (guint i = 0; i < node_child_count(node); i++) {
        if (node_is_shown(node_child(node, i)))
            cJSON_AddItemToArray(children, describe_node(loop, node_child(node, i)));
    }
    return object;
}

/* Returns the file's description if it has changed since it was last shown, or NULL. */
static cJSON *describe_change(Unit *unit, gboolean is_new_panel)
{
    const Node *file = unit->node;
    Hash shown = hash_join_int(hash_bytes(&file->tally, sizeof file->tally),
                               (gint64)file->file->epoch << 8 | file->activity);
    if (!is_new_panel && hash_equal(shown, unit->shown))
        return NULL;
    unit->shown = shown;
    return describe_node(unit->loop, file);
}

static void add_status(Loop *loop, cJSON *view)
{
    Tally tally = scope_tally(loop->tree);
    cJSON_AddNumberToObject(view, "passed", tally.passed);
    cJSON_AddNumberToObject(view, "failed", tally.failed);
    cJSON_AddNumberToObject(view, "skipped", tally.skipped);
    cJSON_AddNumberToObject(view, "todo", tally.todo);
    cJSON_AddNumberToObject(view, "stale", tally.stale);
    cJSON_AddNumberToObject(view, "failingOutside",
                            tree_root(loop->tree)->tally.failing - tally.failing);
    cJSON_AddBoolToObject(view, "running", loop->run.open);
    cJSON_AddBoolToObject(view, "autoRerun", loop->mode.auto_rerun);
    json_add_string(view, "target", loop->mode.target);
    g_autofree char *scope = scope_argument(loop->tree);
    json_add_string(view, "scope", scope ? scope : "");
}

static gboolean show(gpointer data)
{
    Panel *panel = data;
    Loop *loop = panel->loop;
    panel->frame_source = 0;
    g_autoptr(cJSON) view = protocol_message("view");
    add_status(loop, view);
    cJSON *order = cJSON_AddArrayToObject(view, "order");
    cJSON *files = cJSON_AddArrayToObject(view, "files");
    g_autoptr(GPtrArray) units = units_list(loop);
    for (guint i = 0; i < units->len; i++) {
        Unit *unit = units->pdata[i];
        if (!node_is_shown(unit->node))
            continue;
        cJSON_AddItemToArray(order, cJSON_CreateString(test_id_text(unit->node->id).text));
        cJSON_AddItemToArray(files, describe_change(unit, panel->is_new));
    }
    panel->is_new = FALSE;
    g_autoptr(RunnerSettings) server = targets_server_settings(loop);
    pool_send(loop->pool, server, view);
    return G_SOURCE_REMOVE;
}

void panel_refresh(Panel *panel)
{
    if (panel->is_open && !panel->frame_source)
        panel->frame_source = g_timeout_add(FRAME_MS, show, panel);
}

static void obey(Loop *loop, const cJSON *message)
{
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(TestId));
    JSON_EACH (text, json_get(message, "nodes")) {
        TestId id = test_id_parse(cJSON_GetStringValue(text));
        if (id)
            g_array_append_val(ids, id);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_strcmp0(commands[i].name, json_string(message, "name")) == 0) {
            commands_obey(loop, &(Command){commands[i].kind, (const TestId *)(void *)ids->data,
                                           ids->len, json_string(message, "target")});
        }
    }
}

void panel_receive(Panel *panel, const cJSON *message)
{
    const char *type = json_string(message, "type");
    if (strcmp(type, "command") == 0) {
        obey(panel->loop, message);
    } else if (strcmp(type, "watch") == 0) {
        panel->is_open = panel->is_new = TRUE;
        panel_refresh(panel);
    }
}
