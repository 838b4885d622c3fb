#include "exec/link_shared.h"

#include <signal.h>
#include <string.h>

#include "exec/protocol.h"

typedef struct {
    Link link;
    SharedProcess *shared;
    char *job;
    gboolean is_done, is_cancelled;
} Member;

/* Counted by its members. */
struct SharedProcess {
    Worker *worker;
    GHashTable *members; /* job to Member, while the process may still speak of it */
    GHashTable *sent;    /* the set of paths of the modules that it has */
    Member *speaker;     /* that the last message was about; may be NULL */
    guint unfinished;
    gboolean is_cancelled; /* for one member, which cuts the others short too */
};

static void clear_shared(gpointer data)
{
    SharedProcess *shared = data;
    worker_free(shared->worker);
    g_hash_table_unref(shared->members);
    g_hash_table_unref(shared->sent);
}

static void end_member(const Member *member, const LinkEnd *end)
{
    LinkEnd own = *end;
    own.is_replaced = member->shared->is_cancelled && !member->is_cancelled;
    member->link.hooks->ended(&own, member->link.data);
}

static void end_members(SharedProcess *shared, const LinkEnd *end)
{
    g_autoptr(GList) members = g_hash_table_get_values(shared->members);
    g_hash_table_remove_all(shared->members);
    shared->speaker = NULL;
    for (const GList *each = members; each; each = each->next)
        end_member(each->data, end);
}

static void on_received(const cJSON *message, gpointer data)
{
    SharedProcess *shared = data;
    const char *job = json_string(message, "job");
    Member *member = job ? g_hash_table_lookup(shared->members, job) : NULL;
    if (!member)
        return;
    shared->speaker = member;
    gboolean is_done = strcmp(json_string(message, "type"), "done") == 0;
    if (!is_done || member->is_cancelled == shared->is_cancelled)
        member->link.hooks->received(message, member->link.data);
    if (!is_done || member->is_done)
        return;
    member->is_done = TRUE;
    if (--shared->unfinished > 0) /* the last lasts until the process has gone */
        end_member(member, &(LinkEnd){"ended"});
}

static void on_printed(const char *text, gpointer data)
{
    const Member *speaker = ((const SharedProcess *)data)->speaker;
    if (speaker)
        speaker->link.hooks->printed(text, speaker->link.data);
}

static void on_lost(const char *how, int code, gpointer shared)
{
    end_members(shared, &(LinkEnd){how});
}

SharedProcess *shared_process_new(Worker *worker)
{
    static const WorkerHooks hooks = {on_received, on_printed, on_lost};
    SharedProcess *shared = g_rc_box_new0(SharedProcess);
    shared->worker = worker;
    shared->members = g_hash_table_new(g_str_hash, g_str_equal);
    shared->sent = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    worker_listen(worker, &hooks, shared);
    return shared;
}

void shared_process_go(SharedProcess *shared)
{
    g_autoptr(cJSON) message = protocol_message("go");
    worker_send(shared->worker, message);
    g_rc_box_release_full(shared, clear_shared);
}

/* A copy of a `run`, by reference, without the modules that an earlier one brought. */
static cJSON *without_sent_modules(SharedProcess *shared, const cJSON *message)
{
    cJSON *copy = cJSON_CreateObject();
    JSON_EACH (field, message) {
        if (strcmp(field->string, "modules") != 0)
            cJSON_AddItemReferenceToObject(copy, field->string, (cJSON *)field);
    }
    cJSON *modules = cJSON_AddArrayToObject(copy, "modules");
    JSON_EACH (module, json_get(message, "modules")) {
        if (g_hash_table_add(shared->sent, g_strdup(json_string(module, "path"))))
            cJSON_AddItemReferenceToArray(modules, (cJSON *)module);
    }
    cJSON_AddBoolToObject(copy, "shared", TRUE);
    if (!json_get(copy, "fixtures"))
        cJSON_AddTrueToObject(copy, "fixtures");
    return copy;
}

static void send_message(Link *link, const cJSON *message)
{
    Member *member = (Member *)link;
    SharedProcess *shared = member->shared;
    const char *type = json_string(message, "type");
    if (strcmp(type, "run") != 0) {
        worker_send(shared->worker, message);
        if (strcmp(type, "cancel") == 0) {
            shared->is_cancelled = member->is_cancelled = TRUE;
            worker_signal(shared->worker, SIGUSR2);
        }
        return;
    }
    member->job = g_strdup(json_string(message, "job"));
    g_hash_table_insert(shared->members, member->job, member);
    g_autoptr(cJSON) run = without_sent_modules(shared, message);
    worker_send(shared->worker, run);
}

static void suspend(Link *link, gboolean suspended)
{
    worker_signal(((Member *)link)->shared->worker, suspended ? SIGSTOP : SIGCONT);
}

static void flush(Link *link, gboolean messages)
{
    (messages ? worker_flush_messages : worker_flush_output)(((Member *)link)->shared->worker);
}

static const char *last_output(const Link *link)
{
    return worker_last_output(((const Member *)link)->shared->worker);
}

static void free_link(Link *link)
{
    Member *member = (Member *)link;
    SharedProcess *shared = member->shared;
    if (shared->speaker == member)
        shared->speaker = NULL;
    if (g_hash_table_remove(shared->members, member->job) && !member->is_done) {
        worker_signal(shared->worker, SIGKILL);
        end_members(shared,
                    &(LinkEnd){"that all files share was killed, because another file was stuck,"});
    }
    g_free(member->job);
    g_free(member);
    g_rc_box_release_full(shared, clear_shared);
}

Link *shared_process_open_link(SharedProcess *shared)
{
    static const LinkKind kind = {send_message, suspend, flush, last_output, free_link};
    Member *member = g_new0(Member, 1);
    *member = (Member){{&kind}, g_rc_box_acquire(shared)};
    shared->unfinished++;
    return &member->link;
}
