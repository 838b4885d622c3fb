#include "exec/link_tap.h"

#include <signal.h>
#include <string.h>

#include "base/text.h"
#include "exec/protocol.h"
#include "exec/tap.h"

enum {
    LAST_OUTPUT_BYTES = 4096
};

typedef struct {
    Link link;
    Child *child;
    Tap *tap;
    Speech speech;
    char *dir, *job, *file;
    GString *last_output;
    guint declared;
    gboolean asks, is_selected, saw_failure;
} TapLink;

static cJSON *message_of(const TapLink *self, const char *type)
{
    cJSON *message = protocol_message(type);
    cJSON_AddStringToObject(message, "job", self->job);
    return message;
}

/* Takes message. */
static void tell(const TapLink *self, cJSON *message)
{
    self->link.hooks->received(message, self->link.data);
    cJSON_Delete(message);
}

/* Diagnostics have no fixed form, but most name a file and a line. A name is tried only from the
 * start of a word, or one long word would take minutes. */
static void add_place(const TapLink *self, const char *details, cJSON *error)
{
    g_autoptr(GRegex) place =
        g_regex_new("(?<![^\\s:'\"(])([^\\s:'\"(]+\\.\\w+):(\\d+)", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(place, details, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1), *line = g_match_info_fetch(match, 2);
        g_autofree char *path = g_canonicalize_filename(name, self->dir);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            json_add_string(error, "file", path);
            cJSON_AddNumberToObject(error, "line", g_ascii_strtod(line, NULL));
            return;
        }
    }
}

static void tell_result(const TapLink *self, const TapPoint *point, guint n)
{
    cJSON *message = message_of(self, "result");
    cJSON_AddNumberToObject(message, "n", n);
    cJSON_AddStringToObject(message, "status", status_name(point->status));
    json_add_string(message, "note", point->note);
    if (point->status == STATUS_FAILED) {
        g_autofree char *details = g_strstrip(g_strdup(point->details->str));
        cJSON *error = cJSON_CreateObject();
        json_add_string(error, "message", *details ? details : "not ok");
        add_place(self, details, error);
        cJSON_AddItemToArray(cJSON_AddArrayToObject(message, "errors"), error);
    }
    tell(self, message);
}

static void tell_point(TapLink *self, const TapPoint *point, guint parent)
{
    guint n = ++self->declared;
    cJSON *message = message_of(self, "declare"), *node = cJSON_CreateObject();
    cJSON_AddNumberToObject(node, "n", n);
    cJSON_AddNumberToObject(node, "parent", parent);
    json_add_string(node, "title", point->title);
    cJSON_AddItemToArray(cJSON_AddArrayToObject(message, "nodes"), node);
    self->is_selected = !self->asks;
    tell(self, message); /* its `select` comes at once */

    self->saw_failure |= point->status == STATUS_FAILED;
    if (!self->is_selected)
        return;
    for (guint i = 0; i < point->subtests->len; i++)
        tell_point(self, point->subtests->pdata[i], n);
    tell_result(self, point, n);
}

static void on_point(const TapPoint *point, gpointer self)
{
    tell_point(self, point, 0);
}

static void on_printed(const char *bytes, gsize length, gpointer data)
{
    TapLink *self = data;
    g_autofree char *text = g_utf8_make_valid(bytes, (gssize)length);
    GString *last = g_string_append(self->last_output, text);
    if (last->len > LAST_OUTPUT_BYTES)
        g_string_erase(last, 0, (gssize)(last->len - LAST_OUTPUT_BYTES));
    self->link.hooks->printed(text, self->link.data);
}

static void on_stray(const char *line, gpointer self)
{
    g_autofree char *text = g_strconcat(line, "\n", NULL);
    on_printed(text, strlen(text), self);
}

static void on_received(const char *bytes, gsize length, gpointer data)
{
    TapLink *self = data;
    if (self->speech == SPEECH_EXIT_CODE)
        on_printed(bytes, length, self);
    else
        tap_feed(self->tap, bytes, length);
}

static void tell_file_as_test(TapLink *self, int code)
{
    g_autofree char *title = g_path_get_basename(self->file);
    g_autofree char *valid = g_utf8_make_valid(self->last_output->str, -1);
    g_autofree char *output = text_plain(valid);
    g_autoptr(GString) details = g_string_new(output);
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    tell_point(self, &(TapPoint){title, code ? STATUS_FAILED : STATUS_PASSED, NULL, details, none},
               0);
}

static void on_exited(int code, gpointer data)
{
    TapLink *self = data;
    g_autofree char *fault = tap_finish(self->tap);
    g_autofree char *how = child_describe_exit(code);
    if (self->speech == SPEECH_EXIT_CODE) {
        tell_file_as_test(self, code);
    } else if (fault && !(self->speech == SPEECH_TAP_OR_NONE && code == 0 && self->declared == 0)) {
        g_autofree char *output = g_strstrip(g_strdup(self->last_output->str));
        g_autofree char *text = g_strdup_printf("%s\nIt %s.%s%s", fault, how,
                                                *output ? " Its last output:\n" : "", output);
        cJSON *message = message_of(self, "error");
        cJSON_AddStringToObject(message, "title", "The command did not finish");
        json_add_string(cJSON_AddObjectToObject(message, "error"), "message", text);
        tell(self, message);
    }
    tell(self, message_of(self, "done"));
    self->link.hooks->ended(&(LinkEnd){how, code != 0 && !self->saw_failure}, self->link.data);
}

static void send_message(Link *link, const cJSON *message)
{
    TapLink *self = (TapLink *)link;
    const char *type = json_string(message, "type");
    if (strcmp(type, "run") == 0) {
        self->job = g_strdup(json_string(message, "job"));
        self->file = g_strdup(json_string(message, "file"));
        self->asks = json_bool(message, "ask");
    } else if (strcmp(type, "select") == 0) {
        self->is_selected = json_get(message, "tests")->child != NULL;
    } else if (strcmp(type, "cancel") == 0) {
        child_signal(self->child, SIGTERM);
    }
}

static void suspend(Link *link, gboolean suspended)
{
    child_signal(((TapLink *)link)->child, suspended ? SIGSTOP : SIGCONT);
}

static void flush(Link *link, gboolean messages)
{
    (messages ? child_flush_received : child_flush_printed)(((TapLink *)link)->child);
}

static const char *last_output(const Link *link)
{
    return ((const TapLink *)link)->last_output->str;
}

static void free_link(Link *link)
{
    TapLink *self = (TapLink *)link;
    g_clear_pointer(&self->child, child_free);
    tap_free(self->tap);
    g_string_free(self->last_output, TRUE);
    g_free(self->dir);
    g_free(self->job);
    g_free(self->file);
    g_free(self);
}

Link *tap_link_new(const ChildSpec *spec, Speech speech, GError **error)
{
    static const LinkKind kind = {send_message, suspend, flush, last_output, free_link};
    static const ChildHooks hooks = {on_received, on_printed, on_exited};
    TapLink *self = g_new0(TapLink, 1);
    self->link.kind = &kind;
    self->tap = tap_new(&(TapHooks){on_point, on_stray}, self);
    self->speech = speech;
    self->dir = g_strdup(spec->dir);
    self->last_output = g_string_new(NULL);

    ChildSpec piped = *spec;
    piped.over_stdio = TRUE;
    self->child = child_start(&piped, &hooks, self, error);
    if (!self->child) {
        free_link(&self->link);
        return NULL;
    }
    child_end_input(self->child);
    return &self->link;
}
