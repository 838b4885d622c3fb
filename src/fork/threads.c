#include "fork/threads.h"

#if defined(__x86_64__) && defined(__GLIBC__)

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    /* glibc keeps it for setuid(), and so lets no thread block it. */
    PARK_SIGNAL = 33,

    MOST_THREADS = 160,
    MOST_TRIES = 2000,
    PAUSE_US = 500,
    MOST_PAUSES = 4000, /* for a thread to take the signal */
    START_STACK_BYTES = 8192,
    NAME_BYTES = 16,
    RSEQ_BYTES = 32,
    RSEQ_SIGNATURE = 0x53053053,
    DECIMAL = 10,
};

/* What the kernel knows of a thread, and where it stands. */
typedef struct {
    pid_t id;
    bool is_idle;
    char *block; /* glibc's, which is also the thread pointer */
    void *robust_list;
    size_t robust_bytes;
    char name[NAME_BYTES];
    ucontext_t place;
    _Alignas(16) char start_stack[START_STACK_BYTES];
} Thread;

/* The kernel's form, since glibc's sigaction() refuses the signal. */
typedef struct {
    void (*handler)(int number, siginfo_t *info, void *context);
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
} KernelAction;

static Thread main_thread, threads[MOST_THREADS];
static int count;
static atomic_int parked, round_number;
static volatile bool is_child;
static ptrdiff_t id_offset; /* of a thread's id in its block */
static const ptrdiff_t *rseq_offset;
static const unsigned *rseq_bytes;

static pid_t *id_place(const Thread *thread)
{
    return (pid_t *)(void *)(thread->block + id_offset);
}

static void describe_self(Thread *thread)
{
    thread->block = (char *)pthread_self(); /* NOLINT(performance-no-int-to-ptr) */
    syscall(SYS_get_robust_list, 0, &thread->robust_list, &thread->robust_bytes);
    prctl(PR_GET_NAME, thread->name);
}

/* It is about to restart a wait for a futex, or some other wait has just been interrupted. */
static bool was_waiting(const ucontext_t *context)
{
    static const unsigned char system_call[] = {0x0f, 0x05};
    const greg_t *registers = context->uc_mcontext.gregs;
    const char *next = (const char *)registers[REG_RIP]; /* NOLINT(performance-no-int-to-ptr) */
    if (registers[REG_RAX] == -EINTR)
        return memcmp(next - sizeof system_call, system_call, sizeof system_call) == 0;
    return registers[REG_RAX] == SYS_futex && memcmp(next, system_call, sizeof system_call) == 0;
}

static void wait_for_release(int round)
{
    parked++;
    while (round_number == round)
        syscall(SYS_futex, &round_number, FUTEX_WAIT_PRIVATE, round, NULL);
    parked--;
}

/* In a child, getcontext returns a second time, and the thread leaves the handler from there. */
static void on_park_signal(int number, siginfo_t *info, void *context)
{
    volatile int saved_errno = errno, round = round_number;
    pid_t id = gettid();
    Thread *thread = threads;
    while (thread < threads + count && thread->id != id)
        thread++;
    if (thread == threads + count)
        return;
    thread->is_idle = was_waiting(context);
    describe_self(thread);
    getcontext(&thread->place);
    if (!is_child)
        wait_for_release(round);
    errno = saved_errno;
}

static bool await_parked(int wanted)
{
    for (int pauses = 0; parked != wanted && pauses < MOST_PAUSES; pauses++)
        usleep(pauses < DECIMAL ? DECIMAL : PAUSE_US);
    return parked == wanted;
}

void threads_release(void)
{
    round_number++;
    syscall(SYS_futex, &round_number, FUTEX_WAKE_PRIVATE, INT_MAX);
    await_parked(0);
}

/* Returns how many there are besides the main one, or -1. It may note their ids. */
static int list_threads(bool notes_ids)
{
    DIR *folder = opendir("/proc/self/task");
    int found = folder ? 0 : -1;
    for (const struct dirent *entry; found >= 0 && (entry = readdir(folder));) {
        pid_t id = (pid_t)strtol(entry->d_name, NULL, DECIMAL);
        if (id == 0 || id == getpid())
            continue;
        if (notes_ids && found < MOST_THREADS)
            threads[found].id = id;
        found = found < MOST_THREADS ? found + 1 : -1;
    }
    if (folder)
        closedir(folder);
    return found;
}

static bool are_all_idle(void)
{
    for (int i = 0; i < count; i++) {
        if (!threads[i].is_idle)
            return false;
    }
    /* Only now, since one that is busy may hold a lock of malloc's. */
    return list_threads(false) == count;
}

static const char *learn_layout(void)
{
    pid_t *place = NULL;
    describe_self(&main_thread);
    if (prctl(PR_GET_TID_ADDRESS, &place) != 0 || !place || *place != getpid())
        return "the kernel does not say where a thread's id is kept";
    id_offset = (char *)place - main_thread.block;
    rseq_offset = dlsym(RTLD_DEFAULT, "__rseq_offset");
    rseq_bytes = dlsym(RTLD_DEFAULT, "__rseq_size");
    return NULL;
}

/* A thread that never takes the signal would take it later, so the handler has to stay. */
static const char *park_with_handler(bool *may_remove_handler)
{
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        count = list_threads(true);
        if (count < 0)
            return "its threads cannot be listed, or are too many";
        int signalled = 0;
        for (int i = 0; i < count; i++) {
            threads[i].is_idle = false;
            signalled += tgkill(getpid(), threads[i].id, PARK_SIGNAL) == 0;
        }
        *may_remove_handler = await_parked(signalled);
        if (*may_remove_handler && are_all_idle())
            return NULL;
        if (!*may_remove_handler)
            count = 0;
        threads_release();
        if (!*may_remove_handler)
            return "a thread does not answer";
        usleep(PAUSE_US);
    }
    return "its threads do not come to rest";
}

const char *threads_park(void)
{
    const char *obstacle = learn_layout();
    KernelAction usual = {0};
    syscall(SYS_rt_sigaction, PARK_SIGNAL, NULL, &usual, sizeof usual.mask);
    if (obstacle || !usual.restorer)
        return obstacle ? obstacle : "the C library has not set up its signals";
    const KernelAction parking = {on_park_signal,
                                  (usual.flags | SA_SIGINFO | SA_RESTART) & ~SA_ONSTACK,
                                  usual.restorer, UINT64_MAX};
    syscall(SYS_rt_sigaction, PARK_SIGNAL, &parking, NULL, sizeof usual.mask);
    bool may_remove_handler = true;
    obstacle = park_with_handler(&may_remove_handler);
    if (may_remove_handler)
        syscall(SYS_rt_sigaction, PARK_SIGNAL, &usual, NULL, sizeof usual.mask);
    return obstacle;
}

/* glibc's fork() would take the other threads' stacks for free, and run libuv's handler. */
pid_t threads_fork(void)
{
    pid_t child = (pid_t)syscall(SYS_clone, SIGCHLD | CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID,
                                 NULL, NULL, id_place(&main_thread), NULL);
    if (child == 0) {
        is_child = true;
        syscall(SYS_set_robust_list, main_thread.robust_list, main_thread.robust_bytes);
    }
    return child;
}

static int resume(void *data)
{
    const Thread *thread = data;
    syscall(SYS_set_robust_list, thread->robust_list, thread->robust_bytes);
    prctl(PR_SET_NAME, thread->name);
    if (rseq_offset && rseq_bytes && *rseq_bytes > 0)
        syscall(SYS_rseq, thread->block + *rseq_offset,
                *rseq_bytes < RSEQ_BYTES ? RSEQ_BYTES : *rseq_bytes, 0, RSEQ_SIGNATURE);
    return setcontext(&thread->place);
}

int threads_revive(void)
{
    const int as_thread = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                          CLONE_SYSVSEM | CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;
    for (Thread *thread = threads; thread < threads + count; thread++) {
        if (clone(resume, thread->start_stack + sizeof thread->start_stack, as_thread, thread,
                  id_place(thread), thread->block, id_place(thread)) < 0)
            return false;
    }
    return true;
}

#else

const char *threads_park(void)
{
    return "that needs glibc on x86-64";
}

void threads_release(void)
{
}

pid_t threads_fork(void)
{
    return -1;
}

int threads_revive(void)
{
    return 0;
}

#endif
