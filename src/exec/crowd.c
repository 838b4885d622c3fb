#include "exec/crowd.h"

#include <signal.h>
#include <string.h>

#include "exec/protocol.h"

typedef struct {
    Link link;
    Crowd *crowd;
    char *job;
    gboolean is_done;
} Member;

/* Counted by its members. */
struct Crowd {
    Worker *worker;
    GHashTable *members; /* job to Member, while the process may still speak of it */
    GHashTable *sent;    /* the set of paths of the modules that it has */
    Member *speaker;     /* that the last message was about; may be NULL */
    guint unfinished;
};

static void clear_crowd(gpointer data)
{
    Crowd *crowd = data;
    worker_free(crowd->worker);
    g_hash_table_unref(crowd->members);
    g_hash_table_unref(crowd->sent);
}

static void end_members(Crowd *crowd, const LinkEnd *end)
{
    g_autoptr(GList) members = g_hash_table_get_values(crowd->members);
    g_hash_table_remove_all(crowd->members);
    crowd->speaker = NULL;
    for (const GList *each = members; each; each = each->next) {
        const Link *link = each->data;
        link->hooks->ended(end, link->data);
    }
}

static void on_received(const cJSON *message, gpointer data)
{
    Crowd *crowd = data;
    const char *job = json_string(message, "job");
    Member *member = job ? g_hash_table_lookup(crowd->members, job) : NULL;
    if (!member)
        return;
    crowd->speaker = member;
    member->link.hooks->received(message, member->link.data);
    if (strcmp(json_string(message, "type"), "done") != 0 || member->is_done)
        return;
    member->is_done = TRUE;
    if (--crowd->unfinished > 0) /* the last lasts until the process has gone */
        member->link.hooks->ended(&(LinkEnd){"ended"}, member->link.data);
}

static void on_printed(const char *text, gpointer data)
{
    const Member *speaker = ((const Crowd *)data)->speaker;
    if (speaker)
        speaker->link.hooks->printed(text, speaker->link.data);
}

static void on_lost(const char *how, int code, gpointer crowd)
{
    end_members(crowd, &(LinkEnd){how});
}

Crowd *crowd_new(Worker *worker)
{
    static const WorkerHooks hooks = {on_received, on_printed, on_lost};
    Crowd *crowd = g_rc_box_new0(Crowd);
    crowd->worker = worker;
    crowd->members = g_hash_table_new(g_str_hash, g_str_equal);
    crowd->sent = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    worker_listen(worker, &hooks, crowd);
    return crowd;
}

void crowd_go(Crowd *crowd)
{
    g_autoptr(cJSON) message = protocol_message("go");
    worker_send(crowd->worker, message);
    g_rc_box_release_full(crowd, clear_crowd);
}

/* A copy of a `run`, by reference, without the modules that an earlier one brought. */
static cJSON *without_sent_modules(Crowd *crowd, const cJSON *message)
{
    cJSON *copy = cJSON_CreateObject();
    JSON_EACH (field, message) {
        if (strcmp(field->string, "modules") != 0)
            cJSON_AddItemReferenceToObject(copy, field->string, (cJSON *)field);
    }
    cJSON *modules = cJSON_AddArrayToObject(copy, "modules");
    JSON_EACH (module, json_get(message, "modules")) {
        if (g_hash_table_add(crowd->sent, g_strdup(json_string(module, "path"))))
            cJSON_AddItemReferenceToArray(modules, (cJSON *)module);
    }
    cJSON_AddBoolToObject(copy, "shared", TRUE);
    cJSON_AddBoolToObject(copy, "fixtures", TRUE);
    return copy;
}

static void send_message(Link *link, const cJSON *message)
{
    Member *member = (Member *)link;
    Crowd *crowd = member->crowd;
    const char *type = json_string(message, "type");
    if (strcmp(type, "run") != 0) {
        worker_send(crowd->worker, message);
        if (strcmp(type, "cancel") == 0)
            worker_signal(crowd->worker, SIGUSR2);
        return;
    }
    member->job = g_strdup(json_string(message, "job"));
    g_hash_table_insert(crowd->members, member->job, member);
    g_autoptr(cJSON) run = without_sent_modules(crowd, message);
    worker_send(crowd->worker, run);
}

static void suspend(Link *link, gboolean suspended)
{
    worker_signal(((Member *)link)->crowd->worker, suspended ? SIGSTOP : SIGCONT);
}

static void flush(Link *link, gboolean messages)
{
    (messages ? worker_flush_messages : worker_flush_output)(((Member *)link)->crowd->worker);
}

static const char *last_output(const Link *link)
{
    return worker_last_output(((const Member *)link)->crowd->worker);
}

static void free_link(Link *link)
{
    Member *member = (Member *)link;
    Crowd *crowd = member->crowd;
    if (crowd->speaker == member)
        crowd->speaker = NULL;
    if (g_hash_table_remove(crowd->members, member->job) && !member->is_done) {
        worker_signal(crowd->worker, SIGKILL);
        end_members(crowd, &(LinkEnd){"that all files share was killed, for the sake of another,"});
    }
    g_free(member->job);
    g_free(member);
    g_rc_box_release_full(crowd, clear_crowd);
}

Link *crowd_open_link(Crowd *crowd)
{
    static const LinkKind kind = {send_message, suspend, flush, last_output, free_link};
    Member *member = g_new0(Member, 1);
    *member = (Member){{&kind}, g_rc_box_acquire(crowd)};
    crowd->unfinished++;
    return &member->link;
}
