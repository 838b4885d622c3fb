#include "exec/worker.h"

#include <string.h>

enum {
    MOST_LINE_MIB = 16,
    LAST_OUTPUT_BYTES = 4096,
    LONGEST_CHARACTER = 4
};

/* Counted, since a hook may free it in the middle of a chunk. */
struct Worker {
    Child *child; /* NULL once freed */
    const WorkerHooks *hooks;
    gpointer data;
    GString *line;    /* the start of a message */
    GString *partial; /* the start of a character */
    GString *last_output;
    gboolean is_ready_again, has_refused_fork;
};

static void clear_worker(gpointer data)
{
    Worker *worker = data;
    g_string_free(worker->line, TRUE);
    g_string_free(worker->partial, TRUE);
    g_string_free(worker->last_output, TRUE);
}

/* To its job, that is the end of the process. */
static void take_end_of_child(Worker *worker)
{
    child_flush_printed(worker->child);
    if (!worker->child)
        return;
    worker->is_ready_again = TRUE;
    g_autofree char *how = child_describe_exit(0);
    worker->hooks->lost(how, 0, worker->data);
}

static void deliver_line(Worker *worker)
{
    g_autofree char *line = g_utf8_make_valid(worker->line->str, (gssize)worker->line->len);
    g_autoptr(cJSON) message = cJSON_Parse(line);
    g_string_truncate(worker->line, 0);
    const char *type = json_string(message, "type");
    worker->has_refused_fork |= json_bool(message, "unforked");
    if (g_strcmp0(type, "ended") == 0 && !json_get(message, "job"))
        take_end_of_child(worker);
    else if (type)
        worker->hooks->received(message, worker->data);
}

static void on_received(const char *bytes, gsize length, gpointer data)
{
    Worker *worker = g_rc_box_acquire(data);
    for (const char *end = bytes + length; bytes < end && worker->child;) {
        const char *newline = memchr(bytes, '\n', (gsize)(end - bytes));
        g_string_append_len(worker->line, bytes, (newline ? newline : end) - bytes);
        bytes = newline ? newline + 1 : end;
        if (worker->line->len > (gsize)MOST_LINE_MIB << 20) {
            g_autofree char *how =
                g_strdup_printf("sent a message past the limit of %d MiB", MOST_LINE_MIB);
            worker->hooks->lost(how, -1, worker->data);
            break;
        }
        if (newline)
            deliver_line(worker);
    }
    g_rc_box_release_full(worker, clear_worker);
}

/* How much of text is left when a character that a read cut in two is kept back. */
static gsize whole_characters(const GString *text)
{
    const char *end = text->str + text->len;
    const char *last = g_utf8_find_prev_char(text->str, end);
    gboolean is_cut = last && end - last < LONGEST_CHARACTER &&
                      g_utf8_get_char_validated(last, end - last) == (gunichar)-2;
    return (gsize)((is_cut && *last ? last : end) - text->str);
}

static void on_printed(const char *bytes, gsize length, gpointer data)
{
    Worker *worker = data;
    gsize whole = whole_characters(g_string_append_len(worker->partial, bytes, (gssize)length));
    g_autofree char *text = g_utf8_make_valid(worker->partial->str, (gssize)whole);
    g_string_erase(worker->partial, 0, (gssize)whole);

    GString *last = g_string_append(worker->last_output, text);
    if (last->len > LAST_OUTPUT_BYTES) {
        const char *cut = last->str + last->len - LAST_OUTPUT_BYTES;
        g_string_erase(last, 0, g_utf8_find_next_char(cut - 1, NULL) - last->str);
    }
    worker->hooks->printed(text, worker->data);
}

static void on_exited(int code, gpointer data)
{
    Worker *worker = data;
    g_autofree char *how = child_describe_exit(code);
    worker->is_ready_again = FALSE;
    worker->hooks->lost(how, code, worker->data);
}

Worker *worker_start(const ChildSpec *spec, GError **error)
{
    static const ChildHooks hooks = {on_received, on_printed, on_exited};
    Worker *worker = g_rc_box_new0(Worker);
    worker->line = g_string_new(NULL);
    worker->partial = g_string_new(NULL);
    worker->last_output = g_string_new(NULL);
    worker->child = child_start(spec, &hooks, worker, error);
    if (worker->child)
        return worker;
    worker_free(worker);
    return NULL;
}

void worker_free(Worker *worker)
{
    g_clear_pointer(&worker->child, child_free);
    g_rc_box_release_full(worker, clear_worker);
}

void worker_listen(Worker *worker, const WorkerHooks *hooks, gpointer data)
{
    worker->hooks = hooks;
    worker->data = data;
}

void worker_send(Worker *worker, const cJSON *message)
{
    g_autofree char *text = json_print(message);
    gsize length = strlen(text);
    text[length] = '\n';
    child_send(worker->child, text, length + 1);
}

void worker_signal(Worker *worker, int number)
{
    child_signal(worker->child, number);
}

void worker_flush_messages(Worker *worker)
{
    child_flush_received(worker->child);
}

void worker_flush_output(Worker *worker)
{
    child_flush_printed(worker->child);
}

const char *worker_last_output(const Worker *worker)
{
    return worker->last_output->str;
}

gboolean worker_renew(Worker *worker)
{
    gboolean is_ready = worker->is_ready_again;
    worker->is_ready_again = FALSE;
    g_string_truncate(worker->last_output, 0);
    return is_ready;
}

gboolean worker_has_refused_fork(const Worker *worker)
{
    return worker->has_refused_fork;
}
