#include "control/peer.h"

#include <errno.h>
#include <glib-unix.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/wait.h"
#include "control/request.h"

enum {
    REQUEST_DEADLINE_S = 5,
    ANSWER_DEADLINE_S = 30,
    MOST_UNSENT_BYTES = 64 * 1024 * 1024,
    CHUNK_BYTES = 16 * 1024,
};

struct Peer {
    int fd;
    const PeerHooks *hooks;
    gpointer data;
    GString *received; /* NULL once it has been heard */
    GString *unsent;
    gsize sent; /* of that */
    gboolean is_closing;
    guint reader, writer, deadline;
};

static void hear(Peer *peer, const char *problem);

static void on_overdue(gpointer data)
{
    Peer *peer = data;
    peer->deadline = 0;
    if (peer->received)
        hear(peer, "No request came in time.");
    else
        peer->hooks->gone(peer->data);
}

static gboolean on_hung_up(int fd, GIOCondition condition, gpointer data)
{
    Peer *peer = data;
    peer->reader = 0;
    peer->hooks->gone(peer->data);
    return G_SOURCE_REMOVE;
}

static void hear(Peer *peer, const char *problem)
{
    g_autoptr(GString) received = g_steal_pointer(&peer->received);
    g_clear_handle_id(&peer->deadline, g_source_remove);
    g_source_remove(peer->reader);
    peer->reader = g_unix_fd_add(peer->fd, G_IO_HUP | G_IO_ERR, on_hung_up, peer);
    peer->hooks->heard(problem ? NULL : received->str, strcspn(received->str, "\n"), problem,
                       peer->data);
}

static gboolean on_readable(int fd, GIOCondition condition, gpointer data)
{
    Peer *peer = data;
    char bytes[CHUNK_BYTES];
    gssize length = recv(fd, bytes, sizeof bytes, MSG_DONTWAIT);
    if (length < 0 && errno == EAGAIN)
        return G_SOURCE_CONTINUE;
    g_string_append_len(peer->received, bytes, MAX(length, 0));
    if (peer->received->len > CONTROL_MOST_REQUEST_BYTES)
        hear(peer, "A request may have 1 MiB.");
    else if (length <= 0 || memchr(bytes, '\n', (gsize)length))
        hear(peer, NULL);
    return G_SOURCE_CONTINUE;
}

Peer *peer_new(int fd, const PeerHooks *hooks, gpointer data)
{
    Peer *peer = g_new(Peer, 1);
    *peer = (Peer){fd, hooks, data, g_string_new(NULL), g_string_new(NULL)};
    peer->reader = g_unix_fd_add(fd, G_IO_IN | G_IO_HUP | G_IO_ERR, on_readable, peer);
    peer->deadline = deadline_add(REQUEST_DEADLINE_S, on_overdue, peer);
    return peer;
}

void peer_free(Peer *peer)
{
    g_clear_handle_id(&peer->reader, g_source_remove);
    g_clear_handle_id(&peer->writer, g_source_remove);
    g_clear_handle_id(&peer->deadline, g_source_remove);
    close(peer->fd);
    if (peer->received)
        g_string_free(peer->received, TRUE);
    g_string_free(peer->unsent, TRUE);
    g_free(peer);
}

/* Returns FALSE if it cannot be written to any more. */
static gboolean flush(Peer *peer)
{
    gssize length = send(peer->fd, peer->unsent->str + peer->sent, peer->unsent->len - peer->sent,
                         MSG_DONTWAIT | MSG_NOSIGNAL);
    gboolean is_open = length >= 0 || errno == EAGAIN;
    peer->sent += (gsize)MAX(length, 0);
    if (peer->sent == peer->unsent->len) {
        g_string_truncate(peer->unsent, 0);
        peer->sent = 0;
    }
    return is_open;
}

static gboolean on_writable(int fd, GIOCondition condition, gpointer data)
{
    Peer *peer = data;
    gboolean is_open = flush(peer);
    if (is_open && peer->unsent->len > 0)
        return G_SOURCE_CONTINUE;
    peer->writer = 0;
    g_clear_handle_id(&peer->deadline, g_source_remove);
    if (!is_open || peer->is_closing)
        peer->hooks->gone(peer->data);
    return G_SOURCE_REMOVE;
}

void peer_send(Peer *peer, const cJSON *message, gboolean is_last)
{
    if (peer->unsent->len > MOST_UNSENT_BYTES) {
        shutdown(peer->fd, SHUT_RDWR);
        return;
    }
    g_autofree char *text = json_print(message);
    g_string_append_c(g_string_append(peer->unsent, text), '\n');
    peer->is_closing = is_last;
    flush(peer);
    if (peer->writer)
        return;
    peer->writer = g_unix_fd_add(peer->fd, G_IO_OUT, on_writable, peer);
    peer->deadline = deadline_add(ANSWER_DEADLINE_S, on_overdue, peer);
}
