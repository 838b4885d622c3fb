/* All that is particular to the operating system, but for inotify, which is a backend of watch/,
 * and the tracer, which perch can do without.
 * A port is one more file beside os_linux.c. It uses libc alone, since the supervisor links it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

/* The running executable, and the file behind a descriptor. NULL when unknown. The caller frees
 * them. */
char *os_own_path(void);
char *os_path_of_descriptor(int fd);

/* A descriptor of a file that is in memory alone and holds bytes, or -1. */
int os_memory_file(const char *bytes, size_t length);

/* A path at which the user's other processes can open that. The caller frees it. */
char *os_share_descriptor(int fd);

/* Whether path stands for an open descriptor, as /dev/stdout does. */
bool os_names_descriptor(const char *path);

/* When a file's status, or its content, last changed: in nanoseconds since 1970. */
int64_t os_changed_ns(const struct stat *status);
int64_t os_modified_ns(const struct stat *status);

/* A two-way stream. Both ends close on exec. Sets errno on failure. */
bool os_socket_pair(int fds[2]);

/* Streams between the processes of one user, at an address that leaves no file behind. Each gives a
 * descriptor that closes on exec, or -1. Only that of os_connect blocks. */
int os_listen(const char *address);
int os_accept(int listener);
int os_connect(const char *address);

void os_close_descriptors(unsigned first, unsigned last);

/* "SEGV", or NULL for a number that is no signal. */
const char *os_signal_name(int number);

/* The caller becomes the parent of every orphan among its descendants. */
void os_adopt_orphans(void);

/* The caller is killed when its parent ends. */
void os_die_with_parent(void);

/* Returns how many could be signalled. */
int os_signal_descendants(int number);

/* Kills and reaps them all. The caller has adopted its orphans. */
void os_end_descendants(void);

/* A descriptor that is readable when a child may have ended, or -1. SIGCHLD must be blocked. */
int os_watch_children(void);
void os_drain_child_watch(int fd);

typedef struct {
    uint64_t most;       /* UINT64_MAX when there is no limit */
    const char *setting; /* that holds it, as the user would look for it: "ulimit -u" */
} OsLimit;

OsLimit os_descriptor_limit(void);

/* The tightest limit on processes and threads together. */
OsLimit os_process_limit(void);

/* Gives the memory that has been freed back to the system. */
void os_release_memory(void);
