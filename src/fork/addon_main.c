/* The Node addon with which a booted process serves many test files. It forks, and sleeps as the
 * keeper of that child until it has ended. It then goes on from the very state in which it was, so
 * every child starts alike. src/host/fork/forker.ts is its other half. */

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/node_api.h"
#include "base/os.h"
#include "base/supervisor.h"
#include "fork/resources.h"
#include "fork/threads.h"

/* What `fork` gives a parent. A child gets its process id. */
enum {
    CHILD_FINISHED = 0,
    CHILD_FAILED = -1,
};

/* Shared with each child, which sets it once it has left the channel in order. */
static volatile bool *has_finished;

static bool share_flag(void)
{
    int fd = has_finished ? -1 : memfd_create("perch-fork", MFD_CLOEXEC);
    if (fd >= 0 && ftruncate(fd, sizeof(bool)) == 0) {
        void *page = mmap(NULL, sizeof(bool), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        has_finished = page == MAP_FAILED ? NULL : page;
    }
    if (fd >= 0)
        close(fd);
    return has_finished != NULL;
}

/* Signals from the terminal reach the child by themselves. Returns its wait status. */
static int keep(pid_t child, int deadline_s)
{
    sigset_t all;
    sigfillset(&all);
    for (int status = 0;;) {
        for (pid_t reaped; (reaped = waitpid(-1, &status, WNOHANG)) > 0;) {
            if (reaped == child)
                return status;
        }
        siginfo_t info;
        int number = sigtimedwait(&all, &info, deadline_s ? &(struct timespec){deadline_s} : NULL);
        if (number < 0 && deadline_s)
            kill(child, SIGKILL);
        else if (number == SIGUSR2 || number == SIGTERM)
            kill(child, number);
    }
}

/* Whoever started this process then sees what it would have seen without a fork. */
static void end_likewise(int status)
{
    if (WIFSIGNALED(status)) {
        sigset_t one;
        sigemptyset(&one);
        sigaddset(&one, WTERMSIG(status));
        (void)signal(WTERMSIG(status), SIG_DFL);
        sigprocmask(SIG_UNBLOCK, &one, NULL);
        kill(getpid(), WTERMSIG(status));
    }
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : SUPERVISOR_SIGNAL_BASE + WTERMSIG(status));
}

static int become_child(pid_t parent)
{
    os_die_with_parent();
    if (getppid() != parent || !resources_renew() || !threads_revive())
        _exit(SUPERVISOR_CANNOT_RUN);
    return getpid();
}

typedef struct {
    int channel;
    int ends_orphans;
    int deadline_s; /* with one, it is a trial, whose failure the parent outlives */
} Request;

/* The other threads are parked. */
static const char *fork_and_keep(Request request, int *outcome)
{
    const char *obstacle = resources_survey(request.channel);
    *has_finished = false;
    if (request.ends_orphans)
        os_adopt_orphans();
    pid_t parent = getpid(), child = obstacle ? -1 : threads_fork();
    if (child == 0) {
        *outcome = become_child(parent);
        return NULL;
    }
    int status = child > 0 ? keep(child, request.deadline_s) : 0;
    if (child > 0 && request.ends_orphans)
        os_end_descendants();
    *outcome = *has_finished && status == 0 ? CHILD_FINISHED : CHILD_FAILED;
    if (child > 0 && *outcome == CHILD_FAILED && !request.deadline_s)
        end_likewise(status);
    threads_release();
    return child > 0 || obstacle ? obstacle : "the system refuses another process";
}

/* Gives an outcome, or as text why there was no fork. */
static NodeValue *fork_node(NodeEnv *env, NodeCall *call)
{
    NodeValue *arguments[3] = {0}, *result = NULL;
    napi_get_cb_info(env, call, &(size_t){3}, arguments, NULL, NULL);
    Request request = {0};
    napi_get_value_int32(env, arguments[0], &request.channel);
    napi_get_value_int32(env, arguments[1], &request.ends_orphans);
    napi_get_value_int32(env, arguments[2], &request.deadline_s);

    sigset_t all, usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    int outcome = CHILD_FAILED;
    const char *obstacle = share_flag() ? threads_park() : "it can share no memory with a child";
    if (!obstacle)
        obstacle = fork_and_keep(request, &outcome);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    if (obstacle)
        napi_create_string_utf8(env, obstacle, strlen(obstacle), &result);
    else
        napi_create_int32(env, outcome, &result);
    return result;
}

/* Ends a child, whose parent then goes on. */
static NodeValue *finish(NodeEnv *env, NodeCall *call)
{
    *has_finished = true;
    _exit(EXIT_SUCCESS);
}

static NodeValue *draw(NodeEnv *env, NodeCall *call)
{
    uint32_t bits = 0;
    NodeValue *result = NULL;
    if (getrandom(&bits, sizeof bits, 0) != sizeof bits)
        bits = (uint32_t)getpid();
    napi_create_int32(env, (int32_t)(bits % INT32_MAX) + 1, &result);
    return result;
}

NodeValue *napi_register_module_v1(NodeEnv *env, NodeValue *exports)
{
    node_export(env, exports, "fork", fork_node);
    node_export(env, exports, "finish", finish);
    node_export(env, exports, "draw", draw);
    return exports;
}
