#include "control/panel.h"

#include <string.h>

#include "base/hash.h"
#include "tree/node_json.h"
#include "tree/scope.h"

enum {
    FRAME_MS = 30,
    LOG_ENTRIES = 200,
    NOTICE_US = 10 * G_USEC_PER_SEC, /* a run that starts sooner may be what the notice is about */
};

struct Panel {
    const Tree *tree;
    PanelHooks hooks;
    GHashTable *shown; /* a file's TestId to its Shown; NULL until a page has asked to watch */
    guint frame_source;

    gboolean is_running, is_idle, auto_rerun, is_ending, has_finished;
    char *target, *starting;
    char *notice; /* the latest since the page's last command; may be NULL */
    cJSON *log;   /* the latest entries, oldest first */
    gboolean is_log_shown;
    gint64 notice_us;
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
    {"open", COMMAND_SET_TARGET},
    {"scope", COMMAND_SET_SCOPE},
    {"run", COMMAND_RUN},
    {"auto-rerun", COMMAND_SET_AUTO_RERUN},
    {"cancel", COMMAND_CANCEL},
    {"finish", COMMAND_FINISH},
    {"target", COMMAND_SET_TARGET},
    {"reload", COMMAND_RELOAD},
    {"clear-results", COMMAND_CLEAR_RESULTS},
};

Panel *panel_new(const Tree *tree, const PanelHooks *hooks)
{
    return g_memdup2(&(Panel){tree, *hooks, .log = cJSON_CreateArray()}, sizeof(Panel));
}

void panel_free(Panel *panel)
{
    g_clear_handle_id(&panel->frame_source, g_source_remove);
    g_clear_pointer(&panel->shown, g_hash_table_unref);
    g_free(panel->target);
    g_free(panel->starting);
    g_free(panel->notice);
    cJSON_Delete(panel->log);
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
                          FIELD_ATTEMPTS | FIELD_OUTPUT | FIELD_ERRORS | FIELD_EXCERPTS |
                          FIELD_CHILDREN);
        cJSON_AddItemToArray(changed, object);
    }
}

static void add_verdict(const Panel *panel, cJSON *view)
{
    g_autofree char *note = NULL;
    const Verdict verdict = panel->hooks.judge(&note, panel->hooks.data);
    const Tally tally = verdict.tally;
    const char *fault = verdict.exit_code == EXIT_STALE ? "stale" : "failed";
    json_add_string(view, "verdict", verdict.exit_code == EXIT_GREEN ? "passed" : fault);
    json_add_string(view, "note", verdict.note);
    cJSON_AddNumberToObject(view, "flaky", tally.flaky);
    cJSON_AddNumberToObject(view, "assertions", tally.assertions);
    cJSON_AddNumberToObject(view, "passed", tally.passed);
    cJSON_AddNumberToObject(view, "failed", tally.failed);
    cJSON_AddNumberToObject(view, "skipped", tally.skipped);
    cJSON_AddNumberToObject(view, "todo", tally.todo);
    cJSON_AddNumberToObject(view, "stale", tally.stale);
    cJSON_AddNumberToObject(view, "failingOutside", verdict.outside.failing);
}

static void add_status(Panel *panel, cJSON *view)
{
    json_add_string(view, "starting", panel->starting);
    json_add_string(view, "notice", panel->notice);
    if (!panel->is_log_shown)
        cJSON_AddItemReferenceToObject(view, "log", panel->log);
    panel->is_log_shown = TRUE;
    cJSON_AddBoolToObject(view, "ending", panel->is_ending);
    cJSON_AddBoolToObject(view, "running", panel->is_running);
    cJSON_AddBoolToObject(view, "autoRerun", panel->auto_rerun);
    json_add_string(view, "target", panel->target);
    g_autofree char *scope = scope_argument(panel->tree);
    json_add_string(view, "scope", scope ? scope : "");
}

static void take_log(Panel *panel, LogLevel level, const char *text)
{
    if (cJSON_GetArraySize(panel->log) == LOG_ENTRIES)
        cJSON_DeleteItemFromArray(panel->log, 0);
    cJSON_AddItemToArray(panel->log, cJSON_CreateString(text));
    panel->is_log_shown = FALSE;
    if (level > LOG_DETAIL) {
        g_free(panel->notice);
        panel->notice = g_strdup(text);
        panel->notice_us = g_get_monotonic_time();
    }
}

/* An address outlasts the tests that it names. */
static void widen_lost_scope(Panel *panel)
{
    guint count = 0;
    const TestId *ids = scope_ids(panel->tree, &count);
    g_autoptr(GArray) wider = g_array_new(FALSE, FALSE, sizeof(TestId));
    gboolean is_lost = FALSE;
    for (guint i = 0; i < count; i++) {
        gboolean is_gone = scope_is_unmatched(panel->tree, ids[i]);
        const Node *file = is_gone ? scope_find_holder(panel->tree, ids[i]) : NULL;
        if (file || !is_gone)
            g_array_append_vals(wider, file ? &file->id : &ids[i], 1);
        is_lost |= is_gone;
    }
    if (!is_lost)
        return;
    take_log(panel, LOG_NOTICE,
             wider->len > 0 ? "A part of the scope no longer exists, so what is around it runs."
                            : "The scope no longer exists, so all tests run.");
    panel->hooks.command(
        &(Command){COMMAND_SET_SCOPE, (const TestId *)(void *)wider->data, wider->len},
        panel->hooks.data);
}

static void show(Panel *panel)
{
    g_clear_handle_id(&panel->frame_source, g_source_remove);
    g_autoptr(cJSON) view = cJSON_CreateObject();
    json_add_string(view, "type", "view");
    add_verdict(panel, view);
    add_status(panel, view);
    add_files(panel, view);
    panel->hooks.show(view, panel->hooks.data);
}

static void on_frame(gpointer data)
{
    Panel *panel = data;
    panel->frame_source = 0;
    if (panel->is_idle)
        widen_lost_scope(panel);
    show(panel);
}

static void schedule_frame(Panel *panel)
{
    if (panel->shown && !panel->frame_source)
        panel->frame_source = g_timeout_add_once(FRAME_MS, on_frame, panel);
}

void panel_handle(Panel *panel, const Event *event)
{
    if (event->kind == EVENT_RUN_START || event->kind == EVENT_RUN_END) {
        panel->is_running = event->kind == EVENT_RUN_START;
        panel->is_idle = FALSE;
        if (panel->is_running && g_get_monotonic_time() - panel->notice_us > NOTICE_US)
            g_clear_pointer(&panel->notice, g_free);
    } else if (event->kind == EVENT_IDLE) {
        panel->is_idle = TRUE;
        if (g_strcmp0(panel->notice, event->verdict.note) == 0)
            g_clear_pointer(&panel->notice, g_free);
    } else if (event->kind == EVENT_LOG) {
        take_log(panel, event->level, event->text);
    } else if (event->kind == EVENT_MODE) {
        panel->auto_rerun = event->mode.auto_rerun;
        g_free(panel->target);
        panel->target = g_strdup(event->mode.target);
        g_free(panel->starting);
        panel->starting = g_strdup(event->mode.starting);
        panel->is_ending = event->mode.ending == ENDING_NOW;
        if (panel->is_ending && panel->shown)
            show(panel); /* the server may be gone by the next frame */
    }
    schedule_frame(panel);
}

static void pass_on_command(Panel *panel, const cJSON *message)
{
    g_clear_pointer(&panel->notice, g_free);
    const char *name = json_string(message, "name");
    if (g_strcmp0(name, "clear-log") == 0) {
        cJSON_Delete(panel->log);
        panel->log = cJSON_CreateArray();
        panel->is_log_shown = FALSE;
    }
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(TestId));
    JSON_EACH (text, json_get(message, "nodes")) {
        TestId id = test_id_parse(cJSON_GetStringValue(text));
        if (id)
            g_array_append_val(ids, id);
    }
    const TestId *nodes = (const TestId *)(void *)ids->data;
    /* The whole address comes at once, or its target would clear the notice about its scope. */
    if (g_strcmp0(name, "open") == 0 && ids->len > 0)
        panel->hooks.command(&(Command){COMMAND_SET_SCOPE, nodes, ids->len}, panel->hooks.data);
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_strcmp0(commands[i].name, name) != 0)
            continue;
        const Command command = {commands[i].kind, nodes, ids->len, json_string(message, "target"),
                                 .on = !panel->auto_rerun};
        panel->has_finished |= command.kind == COMMAND_FINISH;
        panel->hooks.command(&command, panel->hooks.data);
    }
    schedule_frame(panel);
}

void panel_receive(Panel *panel, const cJSON *message)
{
    const char *type = json_string(message, "type");
    if (strcmp(type, "command") == 0) {
        pass_on_command(panel, message);
    } else if (strcmp(type, "watch") == 0) {
        g_clear_pointer(&panel->shown, g_hash_table_unref);
        forget_shown(panel);
        panel->is_log_shown = FALSE;
        schedule_frame(panel);
    }
}

gboolean panel_has_finished(const Panel *panel)
{
    return panel->has_finished;
}
