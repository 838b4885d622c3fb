#include "report/custom.h"

#include "base/child.h"
#include "base/error.h"
#include "base/json.h"
#include "base/json_lines.h"
#include "base/path.h"
#include "base/wait.h"
#include "report/reporter.h"

struct Custom {
    CustomHooks hooks;
    gpointer data;
    Child *child; /* NULL once it has ended */
    TextBuffer buffer;
    GString *received; /* the start of a line */
    gboolean is_done, has_failed;
};

static void fail(Custom *custom, const char *what, const char *advice)
{
    if (!custom->has_failed)
        custom->hooks.failed(g_error_new(PERCH_ERROR, PERCH_ERROR_CONFIG, "%s\n%s", what, advice),
                             custom->data);
    custom->has_failed = TRUE;
}

static void take_message(const cJSON *message, gpointer data)
{
    Custom *custom = data;
    const char *type = json_string(message, "type"), *text = json_string(message, "text");
    if (g_strcmp0(type, "print") == 0 && text)
        custom->hooks.printed(json_uint(message, "module"), text, custom->data);
    else if (g_strcmp0(type, "caught-up") == 0)
        custom->hooks.caught_up(custom->data);
    else if (g_strcmp0(type, "done") == 0)
        custom->is_done = TRUE;
    else if (g_strcmp0(type, "error") == 0 && text)
        fail(custom, text, "Mend the reporter, or leave it out of --reporter.");
}

static void on_received(const char *bytes, gsize length, gpointer data)
{
    json_lines_feed(((Custom *)data)->received, bytes, length, take_message, data);
}

static void on_printed(const char *bytes, gsize length, gpointer data)
{
    Custom *custom = data;
    g_autofree char *text = g_strndup(bytes, length);
    custom->hooks.remarked(text, custom->data);
}

static void on_exited(int code, gpointer data)
{
    Custom *custom = data;
    g_clear_pointer(&custom->child, child_free);
    if (custom->is_done && code == 0)
        return;
    g_autofree char *how = child_describe_exit(code);
    g_autofree char *what =
        g_strdup_printf("the process of the custom reporters %s before they were done", how);
    fail(custom, what,
         "A reporter must not end the process, or return a promise that never settles.");
}

static void send_buffer(Custom *custom)
{
    GString *text = custom->buffer.text;
    if (custom->child && text->len > 0)
        child_send(custom->child, text->str, text->len);
    g_string_truncate(text, 0);
}

Custom *custom_start(char *const *names, const ReportOptions *options, const Tree *tree,
                     const CustomHooks *hooks, gpointer data, GError **error)
{
    /* An import in evaluated code is resolved from the working directory, as a project's own is. */
    static char script[] = "require(process.argv[1]).serve((name) => import(name))";
    static const ChildHooks child_hooks = {on_received, on_printed, on_exited};
    g_autofree char *node = g_find_program_in_path("node");
    if (!node) {
        perch_fail(error, PERCH_ERROR_TOOL, "the reporter %s needs Node\nPut node on PATH.",
                   *names);
        return NULL;
    }
    g_autofree char *bundle = path_of_libexec("reporter.cjs");
    Custom *custom = g_new(Custom, 1);
    *custom = (Custom){*hooks, data, NULL, buffer_for_file(tree, options), g_string_new(NULL)};
    const ChildSpec spec = {(char *[]){node, "--eval", script, bundle, NULL}, tree_cwd(tree)};
    custom->child = child_start(&spec, &child_hooks, custom, error);
    if (!custom->child) {
        custom_free(custom);
        return NULL;
    }
    g_autoptr(cJSON) start = cJSON_CreateObject();
    json_add_strv(start, "modules", names);
    json_add_strv(start, "settings", options->settings);
    g_autofree char *line = json_print(start);
    g_string_printf(custom->buffer.text, "%s\n", line);
    send_buffer(custom);
    return custom;
}

void custom_free(Custom *custom)
{
    g_clear_pointer(&custom->child, child_free);
    g_string_free(custom->buffer.text, TRUE);
    g_string_free(custom->received, TRUE);
    g_free(custom);
}

void custom_handle(Custom *custom, const Event *event)
{
    events_reporter.log(event, &custom->buffer);
    send_buffer(custom);
}

static gboolean has_ended(gpointer custom)
{
    return ((const Custom *)custom)->child == NULL;
}

/* There is no deadline: a reporter is the user's own code, and may have much to upload. */
gboolean custom_finish(Custom *custom)
{
    buffer_end_line(&custom->buffer); /* an empty line ends the events */
    send_buffer(custom);
    wait_until(has_ended, custom, "the custom reporters to end");
    return !custom->has_failed;
}
