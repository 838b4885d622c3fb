#include "control/server.h"

#include <glib-unix.h>
#include <unistd.h>

#include "base/os.h"
#include "control/client.h"
#include "control/peer.h"
#include "control/reply.h"

enum {
    MOST_CLIENTS = 64,
    BACKGROUND_IDLE_S = 30 * 60,
    RETRY_S = 10, /* where what has the socket cannot be asked to hand it on */
};

struct Server {
    ServerOptions options; /* with its own texts */
    const Tree *tree;
    int fd; /* that listens, or that waits for the perch which does; else -1 */
    guint source, idle_timer;
    GPtrArray *clients;

    guint fixed, broke;  /* by the last edit */
    gboolean has_rested; /* since those were counted */
    guint told_failed;   /* how many failures the followers know of */
};

typedef struct {
    Server *server;
    Peer *peer;
    ControlRequest *request; /* NULL until it has sent a sound one */
    gboolean is_answered;
} Client;

static void client_free(gpointer data)
{
    Client *client = data;
    const ServerOptions *options = &client->server->options;
    if (client->request) {
        options->withdraw(&client->request->inquiry, options->data);
        control_request_free(client->request);
    }
    peer_free(client->peer);
    g_free(client);
}

static gboolean on_long_unasked(gpointer data)
{
    Server *server = data;
    for (guint i = 0; i < server->clients->len; i++) {
        const ControlRequest *request = ((const Client *)server->clients->pdata[i])->request;
        if (request && request->inquiry.effort != EFFORT_LOOK)
            return G_SOURCE_CONTINUE;
    }
    server->options.stop(server->options.data);
    return G_SOURCE_CONTINUE;
}

static void restart_idle_timer(Server *server)
{
    g_clear_handle_id(&server->idle_timer, g_source_remove);
    if (server->options.is_background)
        server->idle_timer = g_timeout_add_seconds(BACKGROUND_IDLE_S, on_long_unasked, server);
}

static cJSON *answer_new(const Server *server)
{
    cJSON *answer = cJSON_CreateObject();
    cJSON_AddNumberToObject(answer, "version", CONTROL_VERSION);
    cJSON_AddBoolToObject(answer, "background", server->options.is_background);
    return answer;
}

static void send_text(const Client *client, const char *key, const char *text, gboolean is_last)
{
    g_autoptr(cJSON) answer = answer_new(client->server);
    json_add_string(answer, key, text);
    peer_send(client->peer, answer, is_last);
}

static void on_answer(const Answer *given, gpointer data)
{
    Client *client = data;
    Server *server = client->server;
    restart_idle_timer(server);
    client->is_answered = TRUE;
    if (!given->verdict) {
        send_text(client, "differs", given->difference, TRUE);
        return;
    }
    g_autoptr(cJSON) answer = answer_new(server);
    reply_add_verdict(answer, given->verdict);
    JSON_EACH (field, given->fields)
        cJSON_AddItemReferenceToObject(answer, field->string, (cJSON *)field);
    cJSON_AddNumberToObject(answer, "fixed", server->fixed);
    cJSON_AddNumberToObject(answer, "broke", server->broke);
    reply_add_files(answer, server->tree,
                    client->request->wants_all ? EXTENT_SCOPE : EXTENT_FAILURES);
    peer_send(client->peer, answer, TRUE);
}

static void send_failures(const Client *client)
{
    g_autoptr(cJSON) answer = answer_new(client->server);
    reply_add_files(answer, client->server->tree, EXTENT_ALL_FAILURES);
    peer_send(client->peer, answer, FALSE);
}

static void send_callers(const Client *client)
{
    const Server *server = client->server;
    g_autofree char *place =
        g_canonicalize_filename(client->request->place, client->request->inquiry.cwd);
    g_autoptr(GArray) ids = server->options.list_callers(place, server->options.data, NULL);
    g_autoptr(cJSON) answer = answer_new(server);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (guint i = 0; ids && i < ids->len; i++)
        g_ptr_array_add(paths, tree_find(server->tree, g_array_index(ids, TestId, i))->file->path);
    json_add_strv(answer, "callers", (char **)paths->pdata);
    peer_send(client->peer, answer, TRUE);
}

static void ask(Client *client)
{
    const ServerOptions *options = &client->server->options;
    ControlRequest *request = client->request;
    if (request->settings && !g_str_equal(request->settings, options->settings)) {
        send_text(client, "differs", "it was started with other patterns or flags", TRUE);
        return;
    }
    request->inquiry.answer = on_answer;
    request->inquiry.data = client;
    options->ask(&request->inquiry, options->data);
}

/* One that stops a perch, or succeeds it, waits for the connection to close. */
static void obey(Client *client)
{
    const ServerOptions *options = &client->server->options;
    switch (client->request->method) {
    case METHOD_STATUS:
    case METHOD_RUN:
    case METHOD_EXPLAIN:
    case METHOD_LIST:
        ask(client);
        break;
    case METHOD_WHY:
        send_callers(client);
        break;
    case METHOD_FOLLOW:
        send_failures(client);
        break;
    case METHOD_STOP:
        send_text(client, "error",
                  options->is_background
                      ? NULL
                      : "That perch is not in the background. End it where it runs.",
                  !options->is_background);
        G_GNUC_FALLTHROUGH;
    case METHOD_SUCCEED:
        if (options->is_background)
            options->stop(options->data);
        break;
    }
}

static void on_heard(const char *bytes, gsize length, const char *problem, gpointer data)
{
    Client *client = data;
    g_autoptr(GError) error = NULL;
    if (bytes)
        client->request =
            control_request_parse(bytes, length, tree_cwd(client->server->tree), &error);
    if (client->request)
        obey(client);
    else
        send_text(client, "error", error ? error->message : problem, TRUE);
}

static void on_gone(gpointer data)
{
    Client *client = data;
    g_ptr_array_remove_fast(client->server->clients, client);
}

static gboolean on_connected(int listener, GIOCondition condition, gpointer data)
{
    static const PeerHooks hooks = {on_heard, on_gone};
    Server *server = data;
    int fd = os_accept(listener);
    if (fd < 0)
        return G_SOURCE_CONTINUE;
    Client *client = g_memdup2(&(Client){server}, sizeof *client);
    client->peer = peer_new(fd, &hooks, client);
    g_ptr_array_add(server->clients, client);
    if (server->clients->len > MOST_CLIENTS) {
        send_text(client, "error", "This perch has 64 clients already.", TRUE);
        on_gone(client);
    }
    return G_SOURCE_CONTINUE;
}

static void take_turn(gpointer data);

static gboolean on_holder_gone(int fd, GIOCondition condition, gpointer data)
{
    Server *server = data;
    char byte = 0;
    gboolean was_refused = read(fd, &byte, 1) > 0;
    close(fd);
    server->fd = -1;
    server->source = g_timeout_add_once(was_refused ? RETRY_S * 1000 : 0, take_turn, server);
    return G_SOURCE_REMOVE;
}

static gboolean try_to_listen(Server *server)
{
    server->fd = os_listen(server->options.address);
    if (server->fd >= 0)
        server->source = g_unix_fd_add(server->fd, G_IO_IN, on_connected, server);
    return server->fd >= 0;
}

static void take_turn(gpointer data)
{
    Server *server = data;
    if (try_to_listen(server))
        return;
    g_autoptr(cJSON) request = client_request("succeed");
    server->fd = client_send(server->options.address, request);
    if (server->fd >= 0)
        server->source = g_unix_fd_add(server->fd, G_IO_IN | G_IO_HUP, on_holder_gone, server);
    else if (!try_to_listen(server))
        server->source = g_timeout_add_once(RETRY_S * 1000, take_turn, server);
}

Server *server_new(const ServerOptions *options, const Tree *tree)
{
    Server *server = g_new(Server, 1);
    *server = (Server){*options, tree, -1, .clients = g_ptr_array_new_with_free_func(client_free)};
    server->options.address = g_strdup(options->address);
    server->options.settings = g_strdup(options->settings);
    restart_idle_timer(server);
    if (!options->is_background)
        take_turn(server);
    else if (!try_to_listen(server))
        g_clear_pointer(&server, server_free);
    return server;
}

void server_free(Server *server)
{
    g_clear_handle_id(&server->source, g_source_remove);
    g_clear_handle_id(&server->idle_timer, g_source_remove);
    if (server->fd >= 0)
        close(server->fd);
    g_ptr_array_unref(server->clients);
    g_free((char *)server->options.address);
    g_free((char *)server->options.settings);
    g_free(server);
}

static void tell_progress(const Server *server, const char *text)
{
    for (guint i = 0; i < server->clients->len; i++) {
        const Client *client = server->clients->pdata[i];
        if (client->request && client->request->inquiry.explains && !client->is_answered)
            send_text(client, "progress", text, FALSE);
    }
}

void server_handle(Server *server, const Event *event)
{
    if (event->kind == EVENT_MODE && event->mode.explaining)
        tell_progress(server, event->mode.explaining);
    if (event->kind == EVENT_RUN_START && server->has_rested) {
        server->fixed = server->broke = 0;
        server->has_rested = FALSE;
    } else if (event->kind == EVENT_RUN_END) {
        server->fixed += event->run_end.fixed;
        server->broke += event->run_end.broke;
    }
    server->has_rested |= event->kind == EVENT_IDLE;
    guint failed = tree_root(server->tree)->tally.failed;
    if (event->kind != EVENT_IDLE && (event->kind != EVENT_FILE || failed == server->told_failed))
        return;
    server->told_failed = failed;
    for (guint i = 0; i < server->clients->len; i++) {
        const Client *client = server->clients->pdata[i];
        if (client->request && client->request->method == METHOD_FOLLOW)
            send_failures(client);
    }
}
