#include "base/terminal_guard.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "base/path.h"
#include "base/supervisor.h"

struct TerminalGuard {
    GPid supervisor;
    int control;
};

TerminalGuard *terminal_guard_new(int fd, const char *reset)
{
    struct termios modes;
    int control[2];
    if (tcgetattr(fd, &modes) != 0 || !g_unix_open_pipe(control, FD_CLOEXEC, NULL))
        return NULL;

    g_autofree char *supervisor = path_of_libexec("supervisor");
    const char *argv[] = {supervisor, "terminal", reset, NULL};
    const int target = SUPERVISOR_CONTROL_FD;
    TerminalGuard guard = {.control = control[1]};
    int terminal = fcntl(fd, F_DUPFD_CLOEXEC, target + 1); /* GLib closes it in the supervisor */
    gboolean started =
        write(control[1], &modes, sizeof modes) == sizeof modes &&
        g_spawn_async_with_pipes_and_fds(NULL, argv, NULL,
                                         G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                                         NULL, NULL, -1, terminal, -1, &control[0], &target, 1,
                                         &guard.supervisor, NULL, NULL, NULL, NULL);
    close(control[0]);
    close(terminal);
    if (!started) {
        close(control[1]);
        return NULL;
    }
    return g_memdup2(&guard, sizeof guard);
}

void terminal_guard_release(TerminalGuard *guard)
{
    if (!guard)
        return;
    if (write(guard->control, "", 1) != 1)
        g_debug("the terminal's supervisor has gone");
    close(guard->control);
    waitpid(guard->supervisor, NULL, 0);
    g_free(guard);
}
