#include "exec/lanes.h"

#include <signal.h>
#include <string.h>

#include "exec/protocol.h"

enum {
    KILL_PATIENCE_MS = 3000
};

struct Lanes {
    const LanesHooks *hooks;
    gpointer data;
    GPtrArray *open; /* Lane */
};

/* It is open until the runner has said `done`, which may be after its job has
 * let go of it. */
typedef struct {
    Link link;    /* its hooks are NULL once the job has let go */
    Lanes *lanes; /* NULL once it is no longer open */
    char *job;
    char *last_output;
    guint kill_source;
} Lane;

Lanes *lanes_new(const LanesHooks *hooks, gpointer data)
{
    Lanes *lanes = g_new0(Lanes, 1);
    *lanes = (Lanes){hooks, data, g_ptr_array_new()};
    return lanes;
}

void lanes_free(Lanes *lanes)
{
    g_ptr_array_unref(lanes->open);
    g_free(lanes);
}

gboolean lanes_are_empty(const Lanes *lanes)
{
    return lanes->open->len == 0;
}

static void destroy(Lane *lane)
{
    g_clear_handle_id(&lane->kill_source, g_source_remove);
    g_free(lane->job);
    g_free(lane->last_output);
    g_free(lane);
}

static Worker *worker_of(const Link *link)
{
    const Lanes *lanes = ((const Lane *)link)->lanes;
    return lanes ? lanes->hooks->worker(lanes->data) : NULL;
}

static void leave(Lane *lane, const LinkEnd *end)
{
    g_ptr_array_remove(lane->lanes->open, lane);
    lane->lanes = NULL;
    if (lane->link.hooks)
        lane->link.hooks->ended(end, lane->link.data);
    else
        destroy(lane);
}

static void send_about(const Lane *lane, const char *type)
{
    g_autoptr(cJSON) message = protocol_message(type);
    cJSON_AddStringToObject(message, "job", lane->job);
    lane->lanes->hooks->send(message, lane->lanes->data);
}

void lanes_end(Lanes *lanes, const LinkEnd *end)
{
    while (lanes->open->len > 0) {
        Lane *lane = lanes->open->pdata[0];
        const Worker *worker = worker_of(&lane->link);
        if (worker && end->is_replaced)
            send_about(lane, "kill");
        else if (worker)
            lane->last_output = g_strdup(worker_last_output(worker));
        leave(lane, end);
    }
}

gboolean lanes_receive(Lanes *lanes, const cJSON *message)
{
    const char *job = json_string(message, "job");
    for (guint i = 0; job && i < lanes->open->len; i++) {
        Lane *lane = lanes->open->pdata[i];
        if (g_strcmp0(lane->job, job) != 0)
            continue;
        if (lane->link.hooks)
            lane->link.hooks->received(message, lane->link.data);
        if (strcmp(json_string(message, "type"), "done") == 0) {
            leave(lane, &(LinkEnd){"ended"});
            lanes->hooks->closed(lanes->data);
        }
        return TRUE;
    }
    return FALSE;
}

static void send_message(Link *link, const cJSON *message)
{
    Lane *lane = (Lane *)link;
    if (!lane->job)
        lane->job = g_strdup(json_string(message, "job"));
    if (lane->lanes)
        lane->lanes->hooks->send(message, lane->lanes->data);
}

static void suspend(Link *link, gboolean suspended)
{
    if (worker_of(link))
        worker_signal(worker_of(link), suspended ? SIGSTOP : SIGCONT);
}

static void flush(Link *link, gboolean messages)
{
    if (messages && worker_of(link))
        worker_flush_messages(worker_of(link));
}

static const char *last_output(const Link *link)
{
    const char *text = ((const Lane *)link)->last_output;
    return text ? text : "";
}

static gboolean on_kill_overdue(gpointer data)
{
    Lane *lane = data;
    lane->kill_source = 0;
    lane->lanes->hooks->stuck(lane->lanes->data);
    return G_SOURCE_REMOVE;
}

static void free_link(Link *link)
{
    Lane *lane = (Lane *)link;
    link->hooks = NULL;
    if (!lane->lanes) {
        destroy(lane);
        return;
    }
    send_about(lane, "kill");
    lane->kill_source = g_timeout_add(KILL_PATIENCE_MS, on_kill_overdue, lane);
}

Link *lanes_open(Lanes *lanes)
{
    static const LinkKind kind = {send_message, suspend, flush, last_output, free_link};
    Lane *lane = g_new0(Lane, 1);
    *lane = (Lane){{&kind}, lanes};
    g_ptr_array_add(lanes->open, lane);
    return &lane->link;
}
