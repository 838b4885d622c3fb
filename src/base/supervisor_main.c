/* The supervisor. As a subreaper it inherits every orphan of its child, so it can end them all
 * without a process group, which Bazel forbids. It uses libc alone, since it starts once per test
 * file. */

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "base/supervisor.h"

static pid_t parent_of(pid_t pid)
{
    char text[512];
    (void)snprintf(text, sizeof text, "/proc/%d/stat", pid);
    int fd = open(text, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    ssize_t length = read(fd, text, sizeof text - 1);
    close(fd);
    text[length > 0 ? length : 0] = '\0';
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

/* Returns how many could be signalled. */
static int signal_descendants(int number)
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

/* One sweep may miss a process that is being forked, so this goes on until none is left. */
static void end_descendants(void)
{
    for (;;) {
        pid_t reaped = waitpid(-1, NULL, WNOHANG);
        if (reaped < 0 || (reaped == 0 && signal_descendants(SIGKILL) == 0))
            return;
        if (reaped == 0)
            waitpid(-1, NULL, 0);
    }
}

static void become_child(const char *dir, char **argv)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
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

        struct signalfd_siginfo info;
        if (fds[1].revents && read(exits, &info, sizeof info) > 0)
            continue;
        unsigned char number = 0;
        if (read(SUPERVISOR_CONTROL_FD, &number, 1) != 1) {
            kill(child, SIGKILL);
            waitpid(child, &status, 0);
            return exit_code(status);
        }
        if (number == SIGSTOP || number == SIGCONT)
            signal_descendants(number);
        else
            kill(child, number);
    }
}

static int keep_child(const char *dir, char **argv)
{
    sigset_t child_signal;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    int exits = signalfd(-1, &child_signal, SFD_CLOEXEC);
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    pid_t child = exits < 0 ? -1 : fork();
    if (child == 0)
        become_child(dir, argv);
    if (child < 0) {
        perror("Cannot start a process");
        return SUPERVISOR_CANNOT_RUN;
    }
    int code = watch_child(child, exits);
    end_descendants();
    return code;
}

/* The pipe carries the modes, since perch may have changed them before this starts. */
static int keep_terminal(const char *reset)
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
    /* Ctrl-C and its kin reach the whole process group, and the supervisor has to outlast them. */
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);

    /* A descriptor that another of perch's threads had just opened must not live on here. */
    close_range(STDERR_FILENO + 1, SUPERVISOR_CONTROL_FD - 1, 0);
    close_range(argc > 3 ? SUPERVISOR_CHANNEL_FD + 1 : SUPERVISOR_CHANNEL_FD, ~0U, 0);

    if (argc > 3 && strcmp(argv[1], "run") == 0)
        return keep_child(argv[2], argv + 3);
    if (argc == 3 && strcmp(argv[1], "terminal") == 0)
        return keep_terminal(argv[2]);
    (void)fputs("This program is a part of perch, which starts it.\n", stderr);
    return EXIT_FAILURE;
}
