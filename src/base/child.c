#include "base/child.h"

#include <errno.h>
#include <glib-unix.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/os.h"
#include "base/supervisor.h"
#include "base/wait.h"

/* A child that floods its output must not starve keys, saves or drawing. */
#define CHILD_PRIORITY G_PRIORITY_DEFAULT_IDLE

/* A flush reads no more than the kernel can have buffered, since the writer may never stop. */
enum {
    CHUNK_BYTES = 64 * 1024,
    FLUSH_CHUNKS = 16,

    /* Only a process that the kernel cannot kill yet, as on a dead mount, takes this long. */
    EXIT_DEADLINE_S = 20,
};

typedef struct {
    Child *child;
    int fd;
    guint source;
    void (*deliver)(const char *bytes, gsize length, gpointer data);
} Stream;

/* Counted: by its owner, by the watch on its exit, and by each callback under way. */
struct Child {
    ChildHooks hooks;
    gpointer data;
    gboolean freed;
    GPid supervisor; /* 0 once it has been reaped */
    int control;
    Stream socket, output;
    GByteArray *unsent;
    gsize unsent_start; /* what is before it has gone */
    guint writable_source;
};

static guint unreaped;

static void close_stream(Stream *stream)
{
    g_clear_handle_id(&stream->source, g_source_remove);
    if (stream->fd >= 0)
        close(stream->fd);
    stream->fd = -1;
}

/* Returns whether there may be more. */
static gboolean read_chunk(Stream *stream)
{
    if (stream->fd < 0)
        return FALSE;
    char bytes[CHUNK_BYTES];
    ssize_t length = read(stream->fd, bytes, sizeof bytes);
    if (length > 0)
        stream->deliver(bytes, (gsize)length, stream->child->data);
    else if (length == 0 || (errno != EAGAIN && errno != EINTR))
        g_clear_handle_id(&stream->source, g_source_remove);
    return length > 0;
}

static void read_chunks(Stream *stream, int most)
{
    Child *child = g_rc_box_acquire(stream->child);
    while (most > 0 && read_chunk(stream))
        most--;
    g_rc_box_release(child);
}

static gboolean on_readable(int fd, GIOCondition condition, gpointer stream)
{
    read_chunks(stream, 1);
    return G_SOURCE_CONTINUE;
}

static void open_stream(Stream *stream)
{
    g_unix_set_fd_nonblocking(stream->fd, TRUE, NULL);
    stream->source =
        g_unix_fd_add_full(CHILD_PRIORITY, stream->fd, G_IO_IN, on_readable, stream, NULL);
}

void child_flush_received(Child *child)
{
    read_chunks(&child->socket, FLUSH_CHUNKS);
}

void child_flush_printed(Child *child)
{
    read_chunks(&child->output, FLUSH_CHUNKS);
}

static void on_supervisor_exit(GPid pid, int status, gpointer data)
{
    Child *child = data;
    unreaped--;
    child->supervisor = 0;
    child_flush_received(child);
    child_flush_printed(child);
    if (!child->freed)
        child->hooks.exited(spawn_exit_code(status), child->data);
    g_rc_box_release(child);
}

Child *child_start(const ChildSpec *spec, const ChildHooks *hooks, gpointer data, GError **error)
{
    Spawned spawned;
    if (!spawn_supervised(spec, -1, &spawned, error))
        return NULL;

    Child *child = g_rc_box_new0(Child);
    child->hooks = *hooks;
    child->data = data;
    child->control = spawned.control;
    child->supervisor = spawned.supervisor;
    child->socket = (Stream){child, spawned.socket, .deliver = hooks->received};
    child->output = (Stream){child, spawned.output, .deliver = hooks->printed};
    child->unsent = g_byte_array_new();
    open_stream(&child->socket);
    open_stream(&child->output);
    g_child_watch_add_full(CHILD_PRIORITY, child->supervisor, on_supervisor_exit,
                           g_rc_box_acquire(child), NULL);
    unreaped++;
    return child;
}

void child_free(Child *child)
{
    child->freed = TRUE;
    close(child->control);
    if (child->supervisor)
        kill(child->supervisor, SIGCONT); /* a stopped one would never see that */
    close_stream(&child->socket);
    close_stream(&child->output);
    g_clear_handle_id(&child->writable_source, g_source_remove);
    g_byte_array_unref(child->unsent);
    g_rc_box_release(child);
}

/* Returns how many bytes are dealt with. Those for a child that has gone are dropped, and its exit
 * tells the owner. */
static gsize send_some(const Child *child, const void *bytes, gsize length)
{
    ssize_t sent = send(child->socket.fd, bytes, length, MSG_NOSIGNAL);
    if (sent >= 0)
        return (gsize)sent;
    return errno == EAGAIN || errno == EINTR ? 0 : length;
}

static gboolean on_writable(int fd, GIOCondition condition, gpointer data)
{
    Child *child = data;
    child->unsent_start += send_some(child, child->unsent->data + child->unsent_start,
                                     child->unsent->len - child->unsent_start);
    if (child->unsent_start < child->unsent->len)
        return G_SOURCE_CONTINUE;
    g_byte_array_unref(child->unsent); /* it would keep its room */
    child->unsent = g_byte_array_new();
    child->unsent_start = 0;
    child->writable_source = 0;
    return G_SOURCE_REMOVE;
}

void child_send(Child *child, const void *bytes, gsize length)
{
    gsize sent = child->unsent->len == 0 ? send_some(child, bytes, length) : 0;
    if (sent == length)
        return;
    g_byte_array_append(child->unsent, (const guint8 *)bytes + sent, (guint)(length - sent));
    if (!child->writable_source)
        child->writable_source = g_unix_fd_add(child->socket.fd, G_IO_OUT, on_writable, child);
}

void child_end_input(Child *child)
{
    shutdown(child->socket.fd, SHUT_WR);
}

void child_signal(Child *child, int number)
{
    guint8 byte = (guint8)number;
    send(child->control, &byte, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

char *child_describe_exit(int code)
{
    const char *name =
        code > SUPERVISOR_SIGNAL_BASE ? os_signal_name(code - SUPERVISOR_SIGNAL_BASE) : NULL;
    return name ? g_strdup_printf("was killed by SIG%s", name)
                : g_strdup_printf("exited with code %d", code);
}

static gboolean are_all_gone(gpointer unused)
{
    return unreaped == 0;
}

void child_wait_for_all(void)
{
    wait_at_most(EXIT_DEADLINE_S, are_all_gone, NULL, "the last processes to end");
}
