#include "base/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/os.h"
#include "base/path.h"
#include "base/resources.h"
#include "base/supervisor.h"

/* Each pair is perch's end, then the child's. */
typedef struct {
    int control[2], socket[2], output[2];
} Ends;

/* GLib closes a child's standard descriptors' sources after it has set up the others, so none may
 * have the number of one of those. */
static gboolean lift(int *fd)
{
    int low = *fd;
    *fd = fcntl(low, F_DUPFD_CLOEXEC, SUPERVISOR_CHANNEL_FD + 1);
    close(low);
    return *fd >= 0;
}

static gboolean open_ends(Ends *ends, GError **error)
{
    if (!resources_check_descriptors(sizeof *ends / sizeof(int), error))
        return FALSE;
    return (os_socket_pair(ends->control) && os_socket_pair(ends->socket) &&
            g_unix_open_pipe(ends->output, FD_CLOEXEC, NULL) && lift(&ends->socket[1]) &&
            lift(&ends->output[1])) ||
           perch_fail(error, PERCH_ERROR_TOOL, "Cannot start a process: %s", g_strerror(errno));
}

static void close_side(const Ends *ends, int side)
{
    const int fds[] = {ends->control[side], ends->socket[side], ends->output[side]};
    for (gsize i = 0; i < G_N_ELEMENTS(fds); i++) {
        if (fds[i] >= 0)
            close(fds[i]);
    }
}

static gboolean start_supervisor(const ChildSpec *spec, int input, const Ends *ends, GPid *pid,
                                 GError **error)
{
    g_autofree char *supervisor = path_of_libexec("supervisor");
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, supervisor, "run", spec->dir, NULL);
    g_strv_builder_addv(words, (const char **)spec->argv);
    g_auto(GStrv) argv = g_strv_builder_end(words);

    g_autofree char *channel = g_strdup_printf("%d", SUPERVISOR_CHANNEL_FD);
    g_auto(GStrv) env = spec->env ? g_strdupv((char **)spec->env) : g_get_environ();
    env = g_environ_setenv(env, "PERCH_FD", channel, TRUE);

    /* With these flags GLib uses posix_spawn, whose cost does not grow with perch's memory. */
    GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
    const int sources[] = {ends->control[1], ends->socket[1]};
    const int targets[] = {SUPERVISOR_CONTROL_FD, SUPERVISOR_CHANNEL_FD};
    g_autoptr(GError) cause = NULL;
    if (g_spawn_async_with_pipes_and_fds(
            NULL, (const char *const *)argv, (const char *const *)env, flags, NULL, NULL,
            input < 0 && spec->over_stdio ? ends->socket[1] : input,
            spec->over_stdio ? ends->socket[1] : ends->output[1], ends->output[1], sources, targets,
            G_N_ELEMENTS(sources), pid, NULL, NULL, NULL, &cause))
        return TRUE;

    /* GLib has no code for this cause. */
    g_autofree char *limit =
        strstr(cause->message, g_strerror(EAGAIN)) ? resources_describe_process_limit() : NULL;
    return perch_fail(error, PERCH_ERROR_TOOL, "Cannot start a process. %s",
                      limit ? limit : cause->message);
}

gboolean spawn_supervised(const ChildSpec *spec, int input, Spawned *spawned, GError **error)
{
    Ends ends = {{-1, -1}, {-1, -1}, {-1, -1}};
    GPid pid = 0;
    int lifted = input < 0 ? -1 : fcntl(input, F_DUPFD_CLOEXEC, SUPERVISOR_CHANNEL_FD + 1);
    gboolean started =
        open_ends(&ends, error) && start_supervisor(spec, lifted, &ends, &pid, error);
    if (lifted >= 0)
        close(lifted);
    close_side(&ends, 1);
    if (started)
        *spawned = (Spawned){pid, ends.control[0], ends.socket[0], ends.output[0]};
    else
        close_side(&ends, 0);
    return started;
}

int spawn_exit_code(int status)
{
    return WIFEXITED(status) ? WEXITSTATUS(status) : SUPERVISOR_SIGNAL_BASE + WTERMSIG(status);
}
