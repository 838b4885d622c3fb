#include "trace/join.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "trace/calls.h"
#include "trace/wire.h"

enum {
    MOST_INSTRUCTIONS = 256, /* a jump reaches no further */
    ANSWER_DEADLINE_S = 20,

    LAST_ARGUMENT = 6,
};

typedef struct {
    struct sock_filter code[MOST_INSTRUCTIONS];
    unsigned short length;
} Filter;

static void add(Filter *filter, int code, unsigned value, unsigned if_true, unsigned if_false)
{
    filter->code[filter->length++] = (struct sock_filter)BPF_JUMP(code, value, if_true, if_false);
}

static void add_load(Filter *filter, size_t offset)
{
    add(filter, BPF_LD | BPF_W | BPF_ABS, (unsigned)offset, 0, 0);
}

/* Its low half. */
static void add_load_argument(Filter *filter, unsigned argument)
{
    add_load(filter, offsetof(struct seccomp_data, args) + sizeof(uint64_t) * (argument - 1));
}

/* The instruction after this one runs only if the test comes out as wanted. */
static void add_if(Filter *filter, int test, unsigned value, bool wanted)
{
    add(filter, BPF_JMP | test | BPF_K, value, !wanted, wanted);
}

static void add_return(Filter *filter, unsigned action)
{
    add(filter, BPF_RET | BPF_K, action, 0, 0);
}

static void add_verdict(Filter *filter, const Condition *condition)
{
    if (condition->test != ALWAYS) {
        add_load_argument(filter, condition->argument);
        add_if(filter, condition->test == IF_EQUAL ? BPF_JEQ : BPF_JSET, condition->value,
               condition->test == UNLESS_SET);
        add_return(filter, SECCOMP_RET_ALLOW);
    }
    add_load_argument(filter, LAST_ARGUMENT);
    add_if(filter, BPF_JEQ, MARK_NOTED, true);
    add_return(filter, SECCOMP_RET_ALLOW);
    add_return(filter, SECCOMP_RET_USER_NOTIF);
}

/* Makes the jump at that index lead to the next instruction that is added. */
static unsigned char distance_from(const Filter *filter, unsigned short index)
{
    return (unsigned char)(filter->length - index - 1);
}

/* Any other call is let by on its number alone, so the kernel need not run the filter for it. */
static void build(Filter *filter)
{
    add_load(filter, offsetof(struct seccomp_data, arch));
    add_if(filter, BPF_JEQ, OWN_ARCHITECTURE, false);
    add_return(filter, SECCOMP_RET_USER_NOTIF);
    add_load(filter, offsetof(struct seccomp_data, nr));

    /* A ring would take file calls past the filter. Its users fall back to plain calls. */
    add_if(filter, BPF_JEQ, SYS_io_uring_setup, true);
    add_return(filter, SECCOMP_RET_ERRNO | ENOSYS);

    for (size_t i = 0; i < call_count; i++) {
        if (calls[i].condition.test == ALWAYS)
            continue;
        unsigned short jump = filter->length;
        add_if(filter, BPF_JEQ, (unsigned)calls[i].number, true);
        add_verdict(filter, &calls[i].condition);
        filter->code[jump].jf = distance_from(filter, jump);
    }
    unsigned short first = filter->length;
    for (size_t i = 0; i < call_count; i++) {
        if (calls[i].condition.test == ALWAYS)
            add(filter, BPF_JMP | BPF_JEQ | BPF_K, (unsigned)calls[i].number, 0, 0);
    }
    add_return(filter, SECCOMP_RET_ALLOW);
    for (unsigned short jump = first; jump < filter->length - 1; jump++)
        filter->code[jump].jt = distance_from(filter, jump);
    add_verdict(filter, &(Condition){ALWAYS});
}

/* The kernel looks at the flags first, so it can be asked before any privilege is given up. */
static bool accepts(unsigned flags)
{
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, NULL) < 0 && errno == EFAULT;
}

/* Returns the listener, or -1 with errno set. */
static int install(void)
{
    /* Without SPEC_ALLOW, some kernels would slow the process down against Spectre. */
    unsigned flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_TSYNC |
                     SECCOMP_FILTER_FLAG_TSYNC_ESRCH | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    if (accepts(flags | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)) /* since Linux 5.19 */
        flags |= SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
    else if (!accepts(flags))
        return -1;
    Filter filter = {.length = 0};
    build(&filter);
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0)
        return -1;
    return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags,
                        &(struct sock_fprog){filter.length, filter.code});
}

static int connect_to(const char *address)
{
    struct sockaddr_un name = {AF_UNIX};
    size_t length = strcspn(address, "/");
    int connection =
        length < MOST_ADDRESS_BYTES ? socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0) : -1;
    if (connection < 0)
        return -1;
    memcpy(name.sun_path + 1, address, length);
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){ANSWER_DEADLINE_S},
               sizeof(struct timeval));
    socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
    if (connect(connection, (struct sockaddr *)&name, size) == 0)
        return connection;
    close(connection);
    return -1;
}

bool trace_move(int connection, const char *address)
{
    char answer = 0;
    return send(connection, address, strlen(address) + 1, MSG_NOSIGNAL) > 0 &&
           TEMP_FAILURE_RETRY(recv(connection, &answer, 1, 0)) == 1 && answer == 1;
}

static void send_outcome(int connection, int listener, int refusal)
{
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof listener)];
    } control = {{CMSG_LEN(sizeof listener), SOL_SOCKET, SCM_RIGHTS}};
    memcpy(CMSG_DATA(&control.header), &listener, sizeof listener);
    const struct msghdr message = {
        .msg_iov = &(struct iovec){&refusal, sizeof refusal},
        .msg_iovlen = 1,
        .msg_control = &control,
        .msg_controllen = refusal ? 0 : sizeof control,
    };
    sendmsg(connection, &message, MSG_NOSIGNAL);
}

int trace_join(const char *address)
{
    int connection = connect_to(address), listener = -1;
    if (connection < 0)
        return -1;
    if (trace_move(connection, address)) {
        listener = install();
        send_outcome(connection, listener, listener < 0 ? errno : 0);
    }
    close(listener < 0 ? connection : listener);
    return listener < 0 ? -1 : connection;
}
