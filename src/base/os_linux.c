#include "base/os.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    NS_PER_S = 1000000000
};

static char *read_link(const char *path)
{
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target);
    return length > 0 ? strndup(target, (size_t)length) : NULL;
}

/* The start of a file, which is empty if it cannot be read. path and text may be one buffer. */
static void read_start(const char *path, char *text, size_t size)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, text, size - 1);
    text[length > 0 ? length : 0] = '\0';
    if (fd >= 0)
        close(fd);
}

char *os_own_path(void)
{
    return read_link("/proc/self/exe");
}

char *os_path_of_descriptor(int fd)
{
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    return read_link(path);
}

bool os_names_descriptor(const char *path)
{
    static const char *const prefixes[] = {"/dev/std", "/dev/fd/", "/proc/"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++) {
        if (strncmp(path, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    }
    return false;
}

int64_t os_changed_ns(const struct stat *status)
{
    return (int64_t)status->st_ctim.tv_sec * NS_PER_S + status->st_ctim.tv_nsec;
}

int64_t os_modified_ns(const struct stat *status)
{
    /* Anyone may set this time, so it may wrap round. */
    return (int64_t)((uint64_t)status->st_mtim.tv_sec * NS_PER_S + status->st_mtim.tv_nsec);
}

bool os_socket_pair(int fds[2])
{
    return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds) == 0;
}

/* A name in the abstract namespace starts with a NUL. */
static socklen_t size_of(const struct sockaddr_un *name)
{
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + strlen(name->sun_path + 1));
}

static int open_socket(const char *address, int flags, struct sockaddr_un *name)
{
    *name = (struct sockaddr_un){AF_UNIX};
    (void)snprintf(name->sun_path + 1, sizeof name->sun_path - 1, "%s", address);
    return socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0);
}

static int keep_if(bool is_good, int fd)
{
    if (!is_good && fd >= 0)
        close(fd);
    return is_good ? fd : -1;
}

/* Any user can reach an abstract socket. */
static bool peer_is_own_user(int fd)
{
    struct ucred peer;
    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
           peer.uid == geteuid();
}

int os_listen(const char *address)
{
    struct sockaddr_un name;
    int fd = open_socket(address, SOCK_NONBLOCK, &name);
    return keep_if(fd >= 0 && bind(fd, (struct sockaddr *)&name, size_of(&name)) == 0 &&
                       listen(fd, SOMAXCONN) == 0,
                   fd);
}

int os_accept(int listener)
{
    int fd = -1;
    while ((fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK)) >= 0 &&
           !peer_is_own_user(fd))
        close(fd);
    return fd;
}

int os_connect(const char *address)
{
    struct sockaddr_un name;
    int fd = open_socket(address, 0, &name);
    return keep_if(fd >= 0 && connect(fd, (struct sockaddr *)&name, size_of(&name)) == 0 &&
                       peer_is_own_user(fd),
                   fd);
}

void os_close_descriptors(unsigned first, unsigned last)
{
    close_range(first, last, 0);
}

const char *os_signal_name(int number)
{
    return sigabbrev_np(number);
}

void os_adopt_orphans(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void os_die_with_parent(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static pid_t parent_of(pid_t pid)
{
    char text[512];
    (void)snprintf(text, sizeof text, "/proc/%d/stat", pid);
    read_start(text, text, sizeof text);
    const char *name_end = strrchr(text, ')'); /* "pid (name) state ppid ..." */
    return name_end && strlen(name_end) > 4 ? (pid_t)strtol(name_end + 4, NULL, 10) : 0;
}

static bool is_descendant(pid_t pid)
{
    pid_t self = getpid();
    do
        pid = parent_of(pid);
    while (pid > 1 && pid != self);
    return pid == self;
}

int os_signal_descendants(int number)
{
    DIR *processes = opendir("/proc");
    if (!processes)
        return 0;
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && is_descendant(pid) && kill(pid, number) == 0)
            count++;
    }
    closedir(processes);
    return count;
}

int os_watch_children(void)
{
    sigset_t child_signal;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    return signalfd(-1, &child_signal, SFD_CLOEXEC | SFD_NONBLOCK);
}

void os_drain_child_watch(int fd)
{
    struct signalfd_siginfo info;
    while (read(fd, &info, sizeof info) > 0)
        continue;
}

static uint64_t resource_limit(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? limit.rlim_cur
                                                                               : UINT64_MAX;
}

OsLimit os_descriptor_limit(void)
{
    return (OsLimit){resource_limit(RLIMIT_NOFILE), "ulimit -n"};
}

/* Of the caller's own control group, in version 2. In a container that is the container's. */
static uint64_t control_group_limit(void)
{
    static const char unified[] = "0::";
    char group[PATH_MAX], text[2 * PATH_MAX];
    read_start("/proc/self/cgroup", group, sizeof group);
    char *name = strstr(group, unified);
    if (!name)
        return UINT64_MAX;
    name[strcspn(name, "\n")] = '\0';
    (void)snprintf(text, sizeof text, "/sys/fs/cgroup%s/pids.max", name + strlen(unified));
    read_start(text, text, sizeof text);
    uint64_t most = strtoull(text, NULL, 10);
    return most > 0 ? most : UINT64_MAX;
}

OsLimit os_process_limit(void)
{
    OsLimit of_user = {resource_limit(RLIMIT_NPROC), "ulimit -u"};
    OsLimit of_group = {control_group_limit(), "the control group's pids.max"};
    return of_group.most < of_user.most ? of_group : of_user;
}

void os_release_memory(void)
{
    malloc_trim(0);
}

/* One sweep may miss a process that is being forked, so this goes on until none is left. */
void os_end_descendants(void)
{
    for (;;) {
        pid_t reaped = waitpid(-1, NULL, WNOHANG);
        if (reaped < 0 || (reaped == 0 && os_signal_descendants(SIGKILL) == 0))
            return;
        if (reaped == 0)
            waitpid(-1, NULL, 0);
    }
}

int os_memory_file(const char *bytes, size_t length)
{
    int fd = memfd_create("perch", MFD_CLOEXEC);
    if (fd < 0 || write(fd, bytes, length) == (ssize_t)length)
        return fd;
    close(fd);
    return -1;
}

char *os_share_descriptor(int fd)
{
    char *path = NULL;
    return asprintf(&path, "/proc/%d/fd/%d", (int)getpid(), fd) < 0 ? NULL : path;
}
