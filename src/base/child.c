#include "base/child.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/path.h"
#include "base/supervisor.h"

/* A child that floods its output must not starve keys, saves or drawing. */
#define CHILD_PRIORITY G_PRIORITY_DEFAULT_IDLE

/* A flush reads no more than the kernel can have buffered, since the writer may never stop. */
enum {
    CHUNK_BYTES = 64 * 1024,
    FLUSH_CHUNKS = 16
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
    int control;
    Stream socket, output;
    GByteArray *unsent;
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
    child_flush_received(child);
    child_flush_printed(child);
    if (!child->freed) {
        child->hooks.exited(WIFEXITED(status) ? WEXITSTATUS(status)
                                              : SUPERVISOR_SIGNAL_BASE + WTERMSIG(status),
                            child->data);
    }
    g_rc_box_release(child);
}

/* Each pair is perch's end, then the child's. */
typedef struct {
    int control[2], socket[2], output[2];
} Ends;

/* GLib closes a child's standard descriptors' sources after it has set up the others, so none may
 * have the number of one of those. */
static gboolean lift(int *fd)
{
    int low = *fd;
    *fd = fcntl(low, F_DUPFD_CLOEXEC, SUPERVISOR_CHANNEL_FD + 1);
    close(low);
    return *fd >= 0;
}

static gboolean open_ends(Ends *ends, GError **error)
{
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends->control) == 0 &&
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends->socket) == 0 &&
        pipe2(ends->output, O_CLOEXEC) == 0 && lift(&ends->socket[1]) && lift(&ends->output[1]))
        return TRUE;
    int cause = errno;
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(cause), "Cannot start a process: %s",
                g_strerror(cause));
    return FALSE;
}

static void close_side(const Ends *ends, int side)
{
    const int fds[] = {ends->control[side], ends->socket[side], ends->output[side]};
    for (gsize i = 0; i < G_N_ELEMENTS(fds); i++) {
        if (fds[i] >= 0)
            close(fds[i]);
    }
}

static gboolean spawn_supervisor(const ChildSpec *spec, const Ends *ends, GPid *pid, GError **error)
{
    g_autofree char *supervisor = path_of_libexec("supervisor");
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, supervisor, "run", spec->dir, NULL);
    g_strv_builder_addv(words, (const char **)spec->argv);
    g_auto(GStrv) argv = g_strv_builder_end(words);

    g_autofree char *channel = g_strdup_printf("%d", SUPERVISOR_CHANNEL_FD);
    g_auto(GStrv) env = spec->env ? g_strdupv((char **)spec->env) : g_get_environ();
    env = g_environ_setenv(env, "PERCH_FD", channel, TRUE);

    /* With these flags GLib uses posix_spawn, whose cost does not grow with perch's memory. */
    GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
    const int sources[] = {ends->control[1], ends->socket[1]};
    const int targets[] = {SUPERVISOR_CONTROL_FD, SUPERVISOR_CHANNEL_FD};
    return g_spawn_async_with_pipes_and_fds(
        NULL, (const char *const *)argv, (const char *const *)env, flags, NULL, NULL,
        spec->over_stdio ? ends->socket[1] : -1,
        spec->over_stdio ? ends->socket[1] : ends->output[1], ends->output[1], sources, targets,
        G_N_ELEMENTS(sources), pid, NULL, NULL, NULL, error);
}

Child *child_start(const ChildSpec *spec, const ChildHooks *hooks, gpointer data, GError **error)
{
    Ends ends = {{-1, -1}, {-1, -1}, {-1, -1}};
    GPid pid = 0;
    gboolean started = open_ends(&ends, error) && spawn_supervisor(spec, &ends, &pid, error);
    close_side(&ends, 1);
    if (!started) {
        close_side(&ends, 0);
        return NULL;
    }

    Child *child = g_rc_box_new0(Child);
    child->hooks = *hooks;
    child->data = data;
    child->control = ends.control[0];
    child->socket = (Stream){child, ends.socket[0], .deliver = hooks->received};
    child->output = (Stream){child, ends.output[0], .deliver = hooks->printed};
    child->unsent = g_byte_array_new();
    open_stream(&child->socket);
    open_stream(&child->output);
    g_child_watch_add_full(CHILD_PRIORITY, pid, on_supervisor_exit, g_rc_box_acquire(child), NULL);
    unreaped++;
    return child;
}

void child_free(Child *child)
{
    child->freed = TRUE;
    close(child->control);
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
    gsize sent = send_some(child, child->unsent->data, child->unsent->len);
    g_byte_array_remove_range(child->unsent, 0, (guint)sent);
    if (child->unsent->len > 0)
        return G_SOURCE_CONTINUE;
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
        code > SUPERVISOR_SIGNAL_BASE ? sigabbrev_np(code - SUPERVISOR_SIGNAL_BASE) : NULL;
    return name ? g_strdup_printf("was killed by SIG%s", name)
                : g_strdup_printf("exited with code %d", code);
}

void child_wait_for_all(void)
{
    while (unreaped > 0)
        g_main_context_iteration(NULL, TRUE);
}
