#include "control/panel.h"

#include <string.h>

#include "base/hash.h"
#include "tree/node_json.h"
#include "tree/scope.h"

enum {
    FRAME_MS = 30
};

struct Panel {
    const Tree *tree;
    PanelHooks hooks;
    GHashTable *shown; /* a file's TestId to its Shown; NULL until a page has asked to watch */
    guint frame_source;

    gboolean is_running, auto_rerun;
    char *target;
};

/* How the page last saw a file. */
typedef struct {
    TestId id;
    Hash look;
} Shown;

static const struct {
    const char *name;
    CommandKind kind;
} commands[] = {
    {"scope", COMMAND_SET_SCOPE},
    {"run", COMMAND_RUN},
    {"auto-rerun", COMMAND_SET_AUTO_RERUN},
    {"cancel", COMMAND_CANCEL},
    {"finish", COMMAND_FINISH},
    {"target", COMMAND_SET_TARGET},
};

Panel *panel_new(const Tree *tree, const PanelHooks *hooks)
{
    return g_memdup2(&(Panel){tree, *hooks}, sizeof(Panel));
}

void panel_free(Panel *panel)
{
    g_clear_handle_id(&panel->frame_source, g_source_remove);
    g_clear_pointer(&panel->shown, g_hash_table_unref);
    g_free(panel->target);
    g_free(panel);
}

static void forget_shown(Panel *panel)
{
    panel->shown = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

static void add_files(Panel *panel, cJSON *view)
{
    cJSON *order = cJSON_AddArrayToObject(view, "order");
    cJSON *changed = cJSON_AddArrayToObject(view, "files");
    g_autoptr(GHashTable) before = panel->shown;
    forget_shown(panel);
    g_autoptr(GPtrArray) files = tree_list_files(panel->tree);
    for (guint i = 0; i < files->len; i++) {
        const Node *file = files->pdata[i];
        if (!node_is_shown(file))
            continue;
        cJSON_AddItemToArray(order, cJSON_CreateString(test_id_text(file->id).text));
        const Shown now = {file->id,
                           hash_join_int(hash_bytes(&file->tally, sizeof file->tally),
                                         (gint64)file->file->epoch << 8 | file->activity)};
        g_hash_table_add(panel->shown, g_memdup2(&now, sizeof now));
        const Shown *old = g_hash_table_lookup(before, &now);
        if (old && hash_equal(old->look, now.look))
            continue;
        cJSON *object = cJSON_CreateObject();
        node_json_add(object, panel->tree, file,
                      FIELD_ID | FIELD_KIND | FIELD_TITLE | FIELD_STATE | FIELD_DURATION |
                          FIELD_OUTPUT | FIELD_ERRORS | FIELD_EXCERPTS | FIELD_CHILDREN);
        cJSON_AddItemToArray(changed, object);
    }
}

static void add_status(const Panel *panel, cJSON *view)
{
    Tally tally = scope_tally(panel->tree);
    cJSON_AddNumberToObject(view, "passed", tally.passed);
    cJSON_AddNumberToObject(view, "failed", tally.failed);
    cJSON_AddNumberToObject(view, "skipped", tally.skipped);
    cJSON_AddNumberToObject(view, "todo", tally.todo);
    cJSON_AddNumberToObject(view, "stale", tally.stale);
    cJSON_AddNumberToObject(view, "failingOutside",
                            tree_root(panel->tree)->tally.failing - tally.failing);
    cJSON_AddBoolToObject(view, "running", panel->is_running);
    cJSON_AddBoolToObject(view, "autoRerun", panel->auto_rerun);
    json_add_string(view, "target", panel->target);
    g_autofree char *scope = scope_argument(panel->tree);
    json_add_string(view, "scope", scope ? scope : "");
}

static void show(gpointer data)
{
    Panel *panel = data;
    panel->frame_source = 0;
    g_autoptr(cJSON) view = cJSON_CreateObject();
    json_add_string(view, "type", "view");
    add_status(panel, view);
    add_files(panel, view);
    panel->hooks.show(view, panel->hooks.data);
}

static void schedule_frame(Panel *panel)
{
    if (panel->shown && !panel->frame_source)
        panel->frame_source = g_timeout_add_once(FRAME_MS, show, panel);
}

void panel_handle(Panel *panel, const Event *event)
{
    if (event->kind == EVENT_RUN_START || event->kind == EVENT_RUN_END) {
        panel->is_running = event->kind == EVENT_RUN_START;
    } else if (event->kind == EVENT_MODE) {
        panel->auto_rerun = event->mode.auto_rerun;
        g_free(panel->target);
        panel->target = g_strdup(event->mode.target);
    }
    schedule_frame(panel);
}

static void pass_on_command(const Panel *panel, const cJSON *message)
{
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(TestId));
    JSON_EACH (text, json_get(message, "nodes")) {
        TestId id = test_id_parse(cJSON_GetStringValue(text));
        if (id)
            g_array_append_val(ids, id);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_strcmp0(commands[i].name, json_string(message, "name")) != 0)
            continue;
        const Command command = {commands[i].kind, (const TestId *)(void *)ids->data, ids->len,
                                 json_string(message, "target"), .on = !panel->auto_rerun};
        panel->hooks.command(&command, panel->hooks.data);
    }
}

void panel_receive(Panel *panel, const cJSON *message)
{
    const char *type = json_string(message, "type");
    if (strcmp(type, "command") == 0) {
        pass_on_command(panel, message);
    } else if (strcmp(type, "watch") == 0) {
        g_clear_pointer(&panel->shown, g_hash_table_unref);
        forget_shown(panel);
        schedule_frame(panel);
    }
}
