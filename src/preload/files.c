/* The C library's file functions. */

#include <errno.h>
#include <linux/fcntl.h>
#include <sys/syscall.h>

#include "preload/preload.h"

/* The common ones, and those for which an EINTR may be real. Each is one system call. */
#define DIRECT(name, number, ...)                           \
    REPLACE(name)                                           \
    {                                                       \
        return with_errno(noted_call(number, __VA_ARGS__)); \
    }

DIRECT(open, SYS_openat, AT_FDCWD, a, b, c, 0)
DIRECT(open64, SYS_openat, AT_FDCWD, a, b, c, 0)
DIRECT(__open_2, SYS_openat, AT_FDCWD, a, b, 0, 0)
DIRECT(__open64_2, SYS_openat, AT_FDCWD, a, b, 0, 0)
DIRECT(openat, SYS_openat, a, b, c, d, 0)
DIRECT(openat64, SYS_openat, a, b, c, d, 0)
DIRECT(__openat_2, SYS_openat, a, b, c, 0, 0)
DIRECT(__openat64_2, SYS_openat, a, b, c, 0, 0)
DIRECT(stat, SYS_newfstatat, AT_FDCWD, a, b, 0, 0)
DIRECT(stat64, SYS_newfstatat, AT_FDCWD, a, b, 0, 0)
DIRECT(lstat, SYS_newfstatat, AT_FDCWD, a, b, AT_SYMLINK_NOFOLLOW, 0)
DIRECT(lstat64, SYS_newfstatat, AT_FDCWD, a, b, AT_SYMLINK_NOFOLLOW, 0)
DIRECT(fstatat, SYS_newfstatat, a, b, c, d, 0)
DIRECT(fstatat64, SYS_newfstatat, a, b, c, d, 0)
DIRECT(statx, SYS_statx, a, b, c, d, e)
DIRECT(access, SYS_faccessat, AT_FDCWD, a, b, 0, 0)
DIRECT(readlink, SYS_readlinkat, AT_FDCWD, a, b, c, 0)
DIRECT(readlinkat, SYS_readlinkat, a, b, c, d, 0)
DIRECT(connect, SYS_connect, a, b, c, 0, 0)

/* What a program that was built against a glibc before 2.33 calls, with a version first. */
DIRECT(__xstat, SYS_newfstatat, AT_FDCWD, b, c, 0, 0)
DIRECT(__xstat64, SYS_newfstatat, AT_FDCWD, b, c, 0, 0)
DIRECT(__lxstat, SYS_newfstatat, AT_FDCWD, b, c, AT_SYMLINK_NOFOLLOW, 0)
DIRECT(__lxstat64, SYS_newfstatat, AT_FDCWD, b, c, AT_SYMLINK_NOFOLLOW, 0)
DIRECT(__fxstatat, SYS_newfstatat, b, c, d, e, 0)
DIRECT(__fxstatat64, SYS_newfstatat, b, c, d, e, 0)

/* libuv and Rust reach statx this way. The C library's own function takes a seventh argument, so
 * this one is not written as the others are. */
__attribute__((visibility("default"))) long
replaced_syscall(long number, long a, long b, long c, long d, long e, long f) __asm__("syscall");
long replaced_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    return with_errno(number == SYS_statx ? noted_call(number, a, b, c, d, e)
                                          : kernel_call(number, a, b, c, d, e, f));
}

/* The rest are left to the C library, and only tried again. */
#define RETRIED(name, has_failed)                                        \
    REPLACE(name)                                                        \
    {                                                                    \
        static Function next;                                            \
        for (int before = errno;; errno = before) {                      \
            long result = next_function(&next, #name)(a, b, c, d, e, f); \
            if (!(has_failed) || errno != EINTR)                         \
                return result;                                           \
        }                                                                \
    }
#define GIVING_POINTER(name) RETRIED(name, result == 0)
#define GIVING_INT(name) RETRIED(name, (int)result == -1)

GIVING_POINTER(opendir)
GIVING_POINTER(fopen)
GIVING_POINTER(fopen64)
GIVING_POINTER(realpath)
GIVING_POINTER(__realpath_chk)
GIVING_INT(scandir)
GIVING_INT(scandir64)
GIVING_INT(faccessat)
GIVING_INT(eaccess)
GIVING_INT(euidaccess)
GIVING_INT(chdir)
GIVING_INT(creat)
GIVING_INT(creat64)
GIVING_INT(truncate)
GIVING_INT(truncate64)
GIVING_INT(mkdir)
GIVING_INT(mkdirat)
GIVING_INT(mkfifo)
GIVING_INT(remove)
GIVING_INT(unlink)
GIVING_INT(unlinkat)
GIVING_INT(rmdir)
GIVING_INT(rename)
GIVING_INT(renameat)
GIVING_INT(renameat2)
GIVING_INT(link)
GIVING_INT(linkat)
GIVING_INT(symlink)
GIVING_INT(symlinkat)
GIVING_INT(chmod)
GIVING_INT(fchmod)
GIVING_INT(fchmodat)
GIVING_INT(socket)
GIVING_INT(sigaction)

/* AddressSanitizer would refuse to start, since its library is no longer the first. */
REPLACE(__asan_default_options)
{
    return (long)"verify_asan_link_order=0";
}
