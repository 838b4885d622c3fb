#include "exec/link_kept.h"

#include <signal.h>
#include <string.h>

#include "base/wait.h"
#include "exec/protocol.h"

enum {
    KILL_DEADLINE_S = 3
};

struct KeptLinks {
    const KeptLinksHooks *hooks;
    gpointer data;
    GPtrArray *open; /* KeptLink */
};

/* It is open until the runner has said `done`, which may be after its job has let go of it. */
typedef struct {
    Link link;        /* its hooks are NULL once the job has let go */
    KeptLinks *links; /* NULL once it is no longer open */
    char *job;
    char *last_output;
    guint kill_source;
} KeptLink;

KeptLinks *kept_links_new(const KeptLinksHooks *hooks, gpointer data)
{
    KeptLinks *links = g_new0(KeptLinks, 1);
    *links = (KeptLinks){hooks, data, g_ptr_array_new()};
    return links;
}

void kept_links_free(KeptLinks *links)
{
    g_ptr_array_unref(links->open);
    g_free(links);
}

gboolean kept_links_are_empty(const KeptLinks *links)
{
    return links->open->len == 0;
}

static void destroy(KeptLink *kept_link)
{
    g_clear_handle_id(&kept_link->kill_source, g_source_remove);
    g_free(kept_link->job);
    g_free(kept_link->last_output);
    g_free(kept_link);
}

static Worker *worker_of(const Link *link)
{
    const KeptLinks *links = ((const KeptLink *)link)->links;
    return links ? links->hooks->worker(links->data) : NULL;
}

static void leave(KeptLink *kept_link, const LinkEnd *end)
{
    g_ptr_array_remove(kept_link->links->open, kept_link);
    kept_link->links = NULL;
    if (kept_link->link.hooks)
        kept_link->link.hooks->ended(end, kept_link->link.data);
    else
        destroy(kept_link);
}

static void send_about(const KeptLink *kept_link, const char *type)
{
    g_autoptr(cJSON) message = protocol_message(type);
    cJSON_AddStringToObject(message, "job", kept_link->job);
    kept_link->links->hooks->send(message, kept_link->links->data);
}

void kept_links_end(KeptLinks *links, const LinkEnd *end)
{
    while (links->open->len > 0) {
        KeptLink *kept_link = links->open->pdata[0];
        const Worker *worker = worker_of(&kept_link->link);
        if (worker && end->is_replaced)
            send_about(kept_link, "kill");
        else if (worker)
            kept_link->last_output = g_strdup(worker_last_output(worker));
        leave(kept_link, end);
    }
}

gboolean kept_links_receive(KeptLinks *links, const cJSON *message)
{
    const char *job = json_string(message, "job");
    for (guint i = 0; job && i < links->open->len; i++) {
        KeptLink *kept_link = links->open->pdata[i];
        if (g_strcmp0(kept_link->job, job) != 0)
            continue;
        if (kept_link->link.hooks)
            kept_link->link.hooks->received(message, kept_link->link.data);
        if (strcmp(json_string(message, "type"), "done") == 0) {
            leave(kept_link, &(LinkEnd){"ended"});
            links->hooks->closed(links->data);
        }
        return TRUE;
    }
    return FALSE;
}

static void send_message(Link *link, const cJSON *message)
{
    KeptLink *kept_link = (KeptLink *)link;
    if (!kept_link->job)
        kept_link->job = g_strdup(json_string(message, "job"));
    if (kept_link->links)
        kept_link->links->hooks->send(message, kept_link->links->data);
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
    const char *text = ((const KeptLink *)link)->last_output;
    return text ? text : "";
}

static void on_kill_overdue(gpointer data)
{
    KeptLink *kept_link = data;
    kept_link->kill_source = 0;
    if (!kept_link->links->hooks->stuck(kept_link->links->data))
        kept_link->kill_source = deadline_add(KILL_DEADLINE_S, on_kill_overdue, kept_link);
}

static void free_link(Link *link)
{
    KeptLink *kept_link = (KeptLink *)link;
    link->hooks = NULL;
    if (!kept_link->links) {
        destroy(kept_link);
        return;
    }
    send_about(kept_link, "kill");
    kept_link->kill_source = deadline_add(KILL_DEADLINE_S, on_kill_overdue, kept_link);
}

Link *kept_links_open(KeptLinks *links)
{
    static const LinkKind kind = {send_message, suspend, flush, last_output, free_link};
    KeptLink *kept_link = g_new0(KeptLink, 1);
    *kept_link = (KeptLink){{&kind}, links};
    g_ptr_array_add(links->open, kept_link);
    return &kept_link->link;
}
