/* The supervisor. As a subreaper it inherits every orphan of its child, so it can end them all
 * without a process group, which Bazel forbids. It uses libc alone, since it starts once per test
 * file. */

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "base/os.h"
#include "base/supervisor.h"

static void become_child(const char *dir, char **argv)
{
    os_die_with_parent();
    close(SUPERVISOR_CONTROL_FD);

    /* Giving up the controlling terminal makes /dev/tty unreachable, with no new session. */
    int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (terminal >= 0)
        ioctl(terminal, TIOCNOTTY);

    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    (void)signal(SIGPIPE, SIG_DFL);
    (void)signal(SIGXFSZ, SIG_DFL);
    if (chdir(dir) == 0)
        execvp(argv[0], argv);
    (void)fprintf(stderr, "Cannot run %s in %s: %s\n", argv[0], dir, strerror(errno));
    _exit(SUPERVISOR_CANNOT_RUN);
}

static int exit_code(int status)
{
    return WIFSIGNALED(status) ? SUPERVISOR_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
}

/* Passes signals on until the child ends, or perch lets go. */
static int watch_child(pid_t child, int exits)
{
    struct pollfd fds[] = {{SUPERVISOR_CONTROL_FD, POLLIN}, {exits, POLLIN}};
    for (;;) {
        int status = 0;
        for (pid_t reaped; (reaped = waitpid(-1, &status, WNOHANG)) > 0;) {
            if (reaped == child)
                return exit_code(status);
        }
        if (poll(fds, 2, -1) < 0)
            continue;

        if (fds[1].revents) {
            os_drain_child_watch(exits);
            continue;
        }
        unsigned char number = 0;
        if (read(SUPERVISOR_CONTROL_FD, &number, 1) != 1) {
            kill(child, SIGKILL);
            waitpid(child, &status, 0);
            return exit_code(status);
        }
        if (number == SIGSTOP || number == SIGCONT)
            os_signal_descendants(number);
        else
            kill(child, number);
    }
}

static int supervise(const char *dir, char **argv)
{
    int exits = os_watch_children();
    os_adopt_orphans();

    pid_t child = exits < 0 ? -1 : fork();
    if (child == 0)
        become_child(dir, argv);
    if (child < 0) {
        int cause = errno;
        (void)fprintf(stderr, "Cannot start a process: %s.\n", strerror(cause));
        if (cause == EAGAIN)
            (void)fprintf(stderr, "Raise the limit (%s), or lower --jobs.\n",
                          os_process_limit().setting);
        return SUPERVISOR_CANNOT_RUN;
    }
    int code = watch_child(child, exits);
    os_end_descendants();
    return code;
}

/* The pipe carries the modes, since perch may have changed them before this starts. */
static int guard_terminal(const char *reset)
{
    struct termios modes;
    char released = 0;
    if (read(SUPERVISOR_CONTROL_FD, &modes, sizeof modes) != sizeof modes ||
        read(SUPERVISOR_CONTROL_FD, &released, 1) == 1)
        return EXIT_SUCCESS;
    tcsetattr(STDOUT_FILENO, TCSANOW, &modes);
    return write(STDOUT_FILENO, reset, strlen(reset)) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    /* Signals from the terminal reach the whole process group, and the supervisor has to outlast
     * them. */
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);

    /* A descriptor that another of perch's threads had just opened must not live on here. */
    os_close_descriptors(STDERR_FILENO + 1, SUPERVISOR_CONTROL_FD - 1);
    os_close_descriptors(argc > 3 ? SUPERVISOR_CHANNEL_FD + 1 : SUPERVISOR_CHANNEL_FD, ~0U);

    if (argc > 3 && strcmp(argv[1], "run") == 0)
        return supervise(argv[2], argv + 3);
    if (argc == 3 && strcmp(argv[1], "terminal") == 0)
        return guard_terminal(argv[2]);
    (void)fputs("This program is a part of perch, which starts it.\n", stderr);
    return EXIT_FAILURE;
}
