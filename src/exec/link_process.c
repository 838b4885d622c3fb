#include "exec/link_process.h"

#include <signal.h>

typedef struct {
    Link link;
    Worker *worker;
    int cancel_signal;
    gboolean exit_counts;
    void (*release)(Worker *worker, gpointer data); /* may be NULL */
    gpointer release_data;
} ProcessLink;

static void send_message(Link *link, const cJSON *message)
{
    ProcessLink *process = (ProcessLink *)link;
    worker_send(process->worker, message);
    if (g_strcmp0(json_string(message, "type"), "cancel") == 0)
        worker_signal(process->worker, process->cancel_signal);
}

static void suspend(Link *link, gboolean suspended)
{
    worker_signal(((ProcessLink *)link)->worker, suspended ? SIGSTOP : SIGCONT);
}

static void flush(Link *link, gboolean messages)
{
    (messages ? worker_flush_messages : worker_flush_output)(((ProcessLink *)link)->worker);
}

static const char *last_output(const Link *link)
{
    return worker_last_output(((const ProcessLink *)link)->worker);
}

static void free_link(Link *link)
{
    ProcessLink *process = (ProcessLink *)link;
    if (process->release)
        process->release(process->worker, process->release_data);
    else
        worker_free(process->worker);
    g_free(link);
}

static void on_received(const cJSON *message, gpointer data)
{
    const Link *link = data;
    link->hooks->received(message, link->data);
}

static void on_printed(const char *text, gpointer data)
{
    const Link *link = data;
    link->hooks->printed(text, link->data);
}

static void on_lost(const char *how, int code, gpointer data)
{
    const ProcessLink *process = data;
    process->link.hooks->ended(&(LinkEnd){how, process->exit_counts && code != 0},
                               process->link.data);
}

Link *process_link_new(Worker *worker, int cancel_signal, gboolean exit_counts)
{
    static const LinkKind kind = {send_message, suspend, flush, last_output, free_link};
    static const WorkerHooks hooks = {on_received, on_printed, on_lost};
    ProcessLink *process = g_new0(ProcessLink, 1);
    *process = (ProcessLink){{&kind}, worker, cancel_signal, exit_counts};
    worker_listen(worker, &hooks, process);
    return &process->link;
}

void process_link_lend(Link *link, void (*release)(Worker *worker, gpointer data), gpointer data)
{
    ((ProcessLink *)link)->release = release;
    ((ProcessLink *)link)->release_data = data;
}
