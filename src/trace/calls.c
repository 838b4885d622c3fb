#include "trace/calls.h"

#include <fcntl.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/syscall.h>

enum {
    /* Newer than the C library's headers. It has this number on every architecture. */
    FCHMODAT2 = 452
};

/* Listing a folder is not among them, since opening it says as much. */
const Call calls[] = {
    {SYS_openat, CALL_OPEN, {1, 2}},
    {SYS_newfstatat, CALL_STAT, {1, 2}, .condition = {UNLESS_SET, 4, AT_EMPTY_PATH}},
    {SYS_statx, CALL_STAT, {1, 2}, .condition = {UNLESS_SET, 3, AT_EMPTY_PATH}},
    {SYS_openat2, CALL_OPEN_HOW, {1, 2}},
    {SYS_faccessat, CALL_PROBE, {1, 2}},
    {SYS_faccessat2, CALL_PROBE, {1, 2}},
    {SYS_readlinkat, CALL_PROBE, {1, 2}},
    {SYS_chdir, CALL_PROBE, {0, 1}},
    {SYS_execve, CALL_EXEC, {0, 1}},
    {SYS_execveat, CALL_EXEC, {1, 2}},
    {SYS_truncate, CALL_WRITE, {0, 1}},
    {SYS_mkdirat, CALL_MAKE, {1, 2}},
    {SYS_mknodat, CALL_MAKE, {1, 2}},
    {SYS_unlinkat, CALL_REMOVE, {1, 2}},
    {SYS_renameat, CALL_RENAME, {1, 2}, {3, 4}},
    {SYS_renameat2, CALL_RENAME, {1, 2}, {3, 4}},
    {SYS_linkat, CALL_LINK, {1, 2}, {3, 4}},
    {SYS_symlinkat, CALL_SYMLINK, {2, 3}},
    {SYS_fchmod, CALL_CHMOD, {1, 0}},
    {SYS_fchmodat, CALL_CHMOD, {1, 2}},
    {FCHMODAT2, CALL_CHMOD, {1, 2}},
    {SYS_socket, CALL_SOCKET},
    {SYS_connect, CALL_CONNECT},
    {SYS_mount, CALL_MOUNT},
    {SYS_move_mount, CALL_MOUNT},
    {SYS_pivot_root, CALL_MOUNT},
    {SYS_chroot, CALL_MOUNT},
    {SYS_seccomp, CALL_LISTEN, .condition = {IF_SET, 2, SECCOMP_FILTER_FLAG_NEW_LISTENER}},
    {SYS_rt_sigaction, CALL_CATCH_CHILD, .condition = {IF_EQUAL, 1, SIGCHLD}},
#ifdef SYS_open /* newer architectures have only the forms above */
    {SYS_open, CALL_OPEN, {0, 1}},
    {SYS_stat, CALL_STAT, {0, 1}},
    {SYS_lstat, CALL_STAT, {0, 1}},
    {SYS_access, CALL_PROBE, {0, 1}},
    {SYS_readlink, CALL_PROBE, {0, 1}},
    {SYS_creat, CALL_WRITE, {0, 1}},
    {SYS_mkdir, CALL_MAKE, {0, 1}},
    {SYS_mknod, CALL_MAKE, {0, 1}},
    {SYS_unlink, CALL_REMOVE, {0, 1}},
    {SYS_rmdir, CALL_REMOVE, {0, 1}},
    {SYS_rename, CALL_RENAME, {0, 1}, {0, 2}},
    {SYS_link, CALL_LINK, {0, 1}, {0, 2}},
    {SYS_symlink, CALL_SYMLINK, {0, 2}},
    {SYS_chmod, CALL_CHMOD, {0, 1}},
#endif
};

const size_t call_count = sizeof calls / sizeof *calls;
