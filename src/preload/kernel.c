/* Calls that go straight to the kernel, and the table of those that perch has seen. */

#include <dlfcn.h>
#include <errno.h>
#include <linux/fcntl.h>
#include <linux/limits.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "preload/preload.h"
#include "trace/wire.h"

enum {
    MOST_ERRNO = 4095
};

static Table *table;

Function next_function(Function *known, const char *name)
{
    if (!*known)
        *(void **)known = dlsym(RTLD_NEXT, name);
    return *known;
}

/* The last argument's register is wiped, or a later call would inherit a mark. */
long kernel_call(long number, long a, long b, long c, long d, long e, long f)
{
#if defined(__x86_64__)
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e;
    __asm__ volatile("mov %[f], %%r9; syscall; xor %%r9d, %%r9d"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), [f] "m"(f)
                     : "rcx", "r9", "r11", "cc", "memory");
    return number;
#elif defined(__aarch64__)
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b,
                     x2 __asm__("x2") = c, x3 __asm__("x3") = d, x4 __asm__("x4") = e;
    __asm__ volatile("ldr x5, %[f]; svc 0; mov x5, xzr"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), [f] "m"(f)
                     : "x5", "memory");
    return x0;
#endif
}

long with_errno(long result)
{
    if (result >= 0 || result < -MOST_ERRNO)
        return result;
    errno = (int)-result;
    return -1;
}

bool open_table(void)
{
    long fd = kernel_call(SYS_openat, AT_FDCWD, (long)"", O_RDWR, 0, 0, MARK_TABLE);
    if (fd < 0)
        return false;
    void *shared = mmap(NULL, sizeof *table, PROT_READ | PROT_WRITE, MAP_SHARED, (int)fd, 0);
    kernel_call(SYS_close, fd, 0, 0, 0, 0, 0);
    table = shared == MAP_FAILED ? NULL : shared;
    return table != NULL;
}

/* FNV-1a. */
static uint64_t add_text(uint64_t hash, const char *text)
{
    static const uint64_t prime = 0x100000001b3;
    do
        hash = (hash ^ (unsigned char)*text) * prime;
    while (*text++);
    return hash;
}

/* Apart, so that only a relative path costs this much of a small stack. */
__attribute__((noinline)) static uint64_t add_working_folder(uint64_t hash)
{
    char folder[PATH_MAX / 4] = "";
    return kernel_call(SYS_getcwd, (long)folder, sizeof folder, 0, 0, 0, 0) > 0
               ? add_text(hash, folder)
               : 0;
}

/* 0 for a call that perch must see each time. */
static uint64_t hash_call(long number, int dir, const char *path, long flags)
{
    static const uint64_t basis = 0xcbf29ce484222325;
    bool writes = number == SYS_openat && (flags & (O_ACCMODE | O_CREAT | O_TRUNC));
    if (number == SYS_connect || writes || !path || (*path != '/' && dir != AT_FDCWD))
        return 0;
    uint64_t hash = basis + ((uint64_t)number << 40) + (number == SYS_openat && (flags & O_PATH));
    if (*path != '/')
        hash = add_working_folder(hash);
    return hash ? add_text(hash, path) : 0;
}

long noted_call(long number, long a, long b, long c, long d, long e)
{
    if (!table)
        return kernel_call(number, a, b, c, d, e, 0);
    uint64_t hash =
        hash_call(number, (int)a, (const char *)b, c); /* NOLINT(performance-no-int-to-ptr) */
    _Atomic uint64_t *slot = &table->slots[(hash ^ hash >> 32) % TABLE_SLOTS];
    if (!hash || atomic_load_explicit(slot, memory_order_relaxed) != hash) {
        long result = -EINTR;
        while (result == -EINTR)
            result = kernel_call(number, a, b, c, d, e, MARK_ASK);
        if (result != -ERRNO_NOTED)
            return result; /* the filter let it by, or another has refused it */
        atomic_store_explicit(slot, hash, memory_order_relaxed);
    }
    return kernel_call(number, a, b, c, d, e, MARK_NOTED);
}
