#include "trace/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/error.h"
#include "base/path.h"
#include "base/resources.h"
#include "trace/notification.h"
#include "trace/wire.h"

/* Since Linux 6.6: the listener is woken on its caller's core. */
#define SET_LISTENER_FLAGS SECCOMP_IOW(4, __u64)

enum {
    SYNC_WAKE_UP = 1,
    MARK_ARGUMENT = 5,
    CROWDED_US = 10000, /* between tries to accept, while perch has no descriptor left */
};

/* Counted: by the map of addresses, and by each client. */
typedef struct {
    Footprint *footprint;
    int table_fd; /* -1 until a preload asks */
    Table *table;
} Trace;

/* A process that has connected, with all that inherit its filter. Each descriptor may be -1. */
typedef struct {
    int connection, listener;
    Trace *trace; /* NULL until it has named one */
} Client;

static GMutex lock;        /* of these two */
static GHashTable *traces; /* an address to its Trace */
static char *socket_name;  /* NULL until the thread runs */

static void clear_trace(gpointer data)
{
    Trace *trace = data;
    footprint_unref(trace->footprint);
    if (trace->table)
        munmap(trace->table, sizeof *trace->table);
    if (trace->table_fd >= 0)
        close(trace->table_fd);
}

static void trace_unref(gpointer trace)
{
    g_atomic_rc_box_release_full(trace, clear_trace);
}

static void close_fd(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static void client_clear(gpointer data)
{
    Client *client = data;
    close_fd(&client->connection);
    close_fd(&client->listener);
    g_clear_pointer(&client->trace, trace_unref);
}

/* Calls */

static gboolean make_table(Trace *trace)
{
    if (trace->table)
        return TRUE;
    int fd = memfd_create("perch", MFD_CLOEXEC);
    void *table = fd < 0 || ftruncate(fd, sizeof(Table)) != 0
                      ? MAP_FAILED
                      : mmap(NULL, sizeof(Table), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (table == MAP_FAILED) {
        close_fd(&fd);
        return FALSE;
    }
    trace->table_fd = fd;
    trace->table = table;
    return TRUE;
}

/* Returns its descriptor in the caller, or -1. */
static int hand_table_over(const Client *client, guint64 id)
{
    if (!make_table(client->trace))
        return -1;
    const struct seccomp_notif_addfd request = {id, .srcfd = (guint32)client->trace->table_fd,
                                                .newfd_flags = O_CLOEXEC};
    return ioctl(client->listener, SECCOMP_IOCTL_NOTIF_ADDFD, &request);
}

static void clear_table(Table *table)
{
    for (gsize i = 0; table && i < TABLE_SLOTS; i++)
        atomic_store_explicit(&table->slots[i], 0, memory_order_relaxed);
}

/* A call that a signal has withdrawn meanwhile fails both requests, and comes again. */
static void answer_call(const Client *client)
{
    struct seccomp_notif call = {0};
    if (ioctl(client->listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0)
        return;
    struct seccomp_notif_resp answer = {call.id};
    guint64 mark = call.data.args[MARK_ARGUMENT];
    if (mark == MARK_TABLE) {
        answer.val = hand_table_over(client, call.id);
        answer.error = answer.val < 0 ? -ENOENT : 0;
    } else {
        if (notification_note(&call, client->trace->footprint))
            clear_table(client->trace->table);
        answer.error = mark == MARK_ASK ? -ERRNO_NOTED : 0;
        answer.flags = mark == MARK_ASK ? 0 : SECCOMP_USER_NOTIF_FLAG_CONTINUE;
    }
    ioctl(client->listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
}

/* Joining */

static void note_refusal(const Client *client, const char *cause)
{
    g_autofree char *text = g_strdup_printf("starts something that cannot be traced (%s)", cause);
    footprint_add_fact(client->trace->footprint, SEEN_GAP, text);
}

static void take_address(Client *client, const char *address)
{
    g_mutex_lock(&lock);
    Trace *trace = g_hash_table_lookup(traces, address);
    if (trace) {
        g_clear_pointer(&client->trace, trace_unref);
        client->trace = g_atomic_rc_box_acquire(trace);
    }
    g_mutex_unlock(&lock);

    /* A listener that perch could not take in would fail every file call of its process. */
    char may_go_on = (char)(trace && resources_check_descriptors(2, NULL));
    if (trace && !may_go_on)
        note_refusal(client, "perch has too few file descriptors");
    if (may_go_on)
        footprint_add_fact(trace->footprint, SEEN_PROCESS, "");
    send(client->connection, &may_go_on, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

static void take_outcome(Client *client, int refusal, const struct cmsghdr *attached)
{
    if (refusal) {
        note_refusal(client, refusal == EBUSY ? "another tracer is at work"
                                              : "the kernel refuses a seccomp listener");
    } else if (attached) {
        memcpy(&client->listener, CMSG_DATA(attached), sizeof client->listener);
        ioctl(client->listener, SET_LISTENER_FLAGS, SYNC_WAKE_UP);
    }
}

static void receive(Client *client)
{
    union {
        char address[MOST_ADDRESS_BYTES + 1];
        int refusal;
    } body = {""};
    union {
        struct cmsghdr header;
        char bytes[CMSG_LEN(sizeof(int))];
    } control;
    struct msghdr message = {
        .msg_iov = &(struct iovec){&body, MOST_ADDRESS_BYTES},
        .msg_iovlen = 1,
        .msg_control = &control,
        .msg_controllen = client->trace && client->listener < 0 ? sizeof control.bytes : 0,
    };
    ssize_t length = recvmsg(client->connection, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    if (length == sizeof body.refusal && client->trace)
        take_outcome(client, body.refusal, CMSG_FIRSTHDR(&message));
    else if (length > 0)
        take_address(client, body.address);
    else
        close_fd(&client->connection);
}

/* Any user can reach an abstract socket. */
static gboolean is_own_user(int connection)
{
    struct ucred peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
           peer.uid == geteuid();
}

static void admit(int server, GArray *clients)
{
    Client client = {accept4(server, NULL, NULL, SOCK_CLOEXEC), -1};
    if (client.connection < 0)
        g_usleep(CROWDED_US);
    else if (is_own_user(client.connection))
        g_array_append_val(clients, client);
    else
        client_clear(&client);
}

static void serve_client(Client *client, const struct pollfd fds[2])
{
    if (fds[1].revents & POLLIN)
        answer_call(client);
    else if (fds[1].revents) /* its last process has ended */
        close_fd(&client->listener);
    if (fds[0].revents)
        receive(client);
}

static gpointer serve(gpointer data)
{
    int server = GPOINTER_TO_INT(data);
    GArray *clients = g_array_new(FALSE, FALSE, sizeof(Client));
    GArray *fds = g_array_new(FALSE, FALSE, sizeof(struct pollfd));
    g_array_set_clear_func(clients, client_clear);
    for (;;) {
        g_array_set_size(fds, 2 * clients->len + 1);
        struct pollfd *each = &g_array_index(fds, struct pollfd, 0);
        for (gsize i = 0; i < clients->len; i++) {
            const Client *client = &g_array_index(clients, Client, i);
            each[2 * i] = (struct pollfd){client->connection, POLLIN};
            each[2 * i + 1] = (struct pollfd){client->listener, POLLIN};
        }
        each[fds->len - 1] = (struct pollfd){server, POLLIN};
        if (poll(each, fds->len, -1) < 0)
            continue;
        for (gsize i = clients->len; i-- > 0;) {
            Client *client = &g_array_index(clients, Client, i);
            serve_client(client, &each[2 * i]);
            if (client->connection < 0 && client->listener < 0)
                g_array_remove_index_fast(clients, (guint)i);
        }
        if (each[fds->len - 1].revents)
            admit(server, clients);
    }
    return NULL;
}

static gboolean start(GError **error)
{
    struct sockaddr_un address = {AF_UNIX};
    int length = g_snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "perch-%08x%08x",
                            g_random_int(), g_random_int());
    socklen_t size = (socklen_t)offsetof(struct sockaddr_un, sun_path) + 1 + (socklen_t)length;
    int server = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    gboolean listens = server >= 0 && bind(server, (struct sockaddr *)&address, size) == 0 &&
                       listen(server, SOMAXCONN) == 0;
    GThread *thread =
        listens ? g_thread_try_new("listener", serve, GINT_TO_POINTER(server), NULL) : NULL;
    if (!thread) {
        close_fd(&server);
        return perch_fail(error, PERCH_ERROR_TOOL, "perch cannot open a socket or start a thread");
    }
    g_thread_unref(thread);
    socket_name = g_strdup(address.sun_path + 1);
    traces = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, trace_unref);
    return TRUE;
}

char *listener_open(Footprint *footprint, GError **error)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    if (!socket_name && !start(error))
        return NULL;
    char *address = g_strdup_printf("%s/%08x%08x", socket_name, g_random_int(), g_random_int());
    Trace *trace = g_atomic_rc_box_new(Trace);
    *trace = (Trace){footprint_ref(footprint), -1};
    g_hash_table_insert(traces, address, trace);
    return address;
}

void listener_close(char *address)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    g_hash_table_remove(traces, address);
    g_free(address);
}

const char *listener_preload(void)
{
    static char *path;
    if (!path) {
        path = path_of_libexec(PRELOAD_NAME);

        /* The loader splits its list at these, and knows no quoting. */
        int fd = strpbrk(path, " :") ? open(path, O_RDONLY | O_CLOEXEC) : -1;
        if (fd >= 0) {
            g_free(path);
            path = g_strdup_printf("/proc/%d/fd/%d", getpid(), fd);
        }
    }
    return path;
}
