#include "compile/tsc.h"

#include <string.h>

#include "base/child.h"
#include "base/json_lines.h"
#include "base/path.h"
#include "base/wait.h"

enum {
    MOST_PRINTED_BYTES = 2000,

    /* For each answer. It checks a whole program, which takes minutes in the largest projects. */
    ANSWER_DEADLINE_S = 600,
};

struct Tsc {
    char *node, *root;
    TscFunc answered;
    Child *child;
    GString *received, *printed;
    GQueue waiting; /* the data of each request under way */
    char *cause;    /* of the child's loss */
    guint failure_source, deadline_source;
};

static gboolean fail_waiting(gpointer data)
{
    Tsc *tsc = data;
    tsc->failure_source = 0;
    g_autoptr(cJSON) failure = cJSON_CreateObject();
    json_add_string(failure, "error", tsc->cause);
    for (guint count = tsc->waiting.length; count > 0; count--)
        tsc->answered(failure, g_queue_pop_head(&tsc->waiting));
    return G_SOURCE_REMOVE;
}

static void lose_child(Tsc *tsc, const char *how)
{
    g_clear_pointer(&tsc->child, child_free);
    g_clear_handle_id(&tsc->deadline_source, g_source_remove);
    g_free(tsc->cause);
    tsc->cause =
        g_strdup_printf("TypeScript %s.\nSee whether tsc runs, or use --isolated-transpile.\n%s",
                        how, tsc->printed->str);
    g_strchomp(tsc->cause);
    g_string_truncate(tsc->received, 0);
    g_string_truncate(tsc->printed, 0);
    if (!tsc->failure_source)
        tsc->failure_source = g_idle_add(fail_waiting, tsc);
}

static void on_overdue(gpointer data)
{
    Tsc *tsc = data;
    tsc->deadline_source = 0;
    g_autofree char *how = g_strdup_printf("gave no answer in %d s", ANSWER_DEADLINE_S);
    lose_child(tsc, how);
}

static void keep_deadline(Tsc *tsc)
{
    if (tsc->child && tsc->waiting.length > 0 && !tsc->deadline_source)
        tsc->deadline_source = deadline_add(ANSWER_DEADLINE_S, on_overdue, tsc);
}

static void take_answer(const cJSON *answer, gpointer data)
{
    Tsc *tsc = data;
    g_clear_handle_id(&tsc->deadline_source, g_source_remove);
    if (answer && tsc->waiting.length > 0)
        tsc->answered(answer, g_queue_pop_head(&tsc->waiting));
    else
        lose_child(tsc, "sent an answer that perch cannot read");
    keep_deadline(tsc);
}

static void on_received(const char *bytes, gsize length, gpointer data)
{
    json_lines_feed(((Tsc *)data)->received, bytes, length, take_answer, data);
}

static void on_printed(const char *bytes, gsize length, gpointer data)
{
    GString *printed = ((Tsc *)data)->printed;
    g_string_append_len(printed, bytes, (gssize)MIN(length, MOST_PRINTED_BYTES - printed->len));
}

static void on_exited(int code, gpointer data)
{
    g_autofree char *how = child_describe_exit(code);
    lose_child(data, how);
}

static void start(Tsc *tsc)
{
    g_autofree char *script = path_of_libexec("types-emit.cjs");
    char *argv[] = {tsc->node, script, NULL};
    const ChildSpec spec = {.argv = argv, .dir = tsc->root};
    const ChildHooks hooks = {on_received, on_printed, on_exited};
    g_autoptr(GError) error = NULL;
    tsc->child = child_start(&spec, &hooks, tsc, &error);
    if (!tsc->child) {
        g_autofree char *how = g_strdup_printf("did not start (%s)", error->message);
        lose_child(tsc, how);
    }
}

Tsc *tsc_new(const char *node, const char *root, TscFunc answered)
{
    Tsc *tsc = g_new0(Tsc, 1);
    *tsc = (Tsc){g_strdup(node ? node : "node"), g_strdup(root), answered};
    tsc->received = g_string_new(NULL);
    tsc->printed = g_string_new(NULL);
    return tsc;
}

void tsc_free(Tsc *tsc)
{
    g_clear_pointer(&tsc->child, child_free);
    g_clear_handle_id(&tsc->deadline_source, g_source_remove);
    g_clear_handle_id(&tsc->failure_source, g_source_remove);
    g_queue_clear(&tsc->waiting);
    g_string_free(tsc->received, TRUE);
    g_string_free(tsc->printed, TRUE);
    g_free(tsc->cause);
    g_free(tsc->node);
    g_free(tsc->root);
    g_free(tsc);
}

void tsc_send(Tsc *tsc, const cJSON *request, gpointer request_data)
{
    g_queue_push_tail(&tsc->waiting, request_data);
    if (!tsc->child && !tsc->failure_source)
        start(tsc);
    g_autofree char *text = json_print(request);
    g_autofree char *line = g_strconcat(text, "\n", NULL);
    if (tsc->child)
        child_send(tsc->child, line, strlen(line));
    keep_deadline(tsc);
}
