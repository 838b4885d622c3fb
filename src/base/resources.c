#include "base/resources.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/error.h"
#include "base/os.h"

enum {
    /* What perch's threads and libgit2 may have open at one moment. */
    SPARE_DESCRIPTORS = 12,

    /* Threads count as processes. Node has up to 11, and each child a supervisor. */
    OWN_THREADS = 16,
    THREADS_PER_NODE = 12,

    /* Under a limit this far above the need, trying it out is not worth the time. */
    AMPLE_PROCESSES = 2048,
};

gboolean resources_check_descriptors(guint count, GError **error)
{
    OsLimit limit = os_descriptor_limit();
    guint wanted = count + SPARE_DESCRIPTORS, unused = 0;

    /* The lowest number is always given out, so the unused ones are found soonest at the top. */
    for (guint64 fd = MIN(limit.most, G_MAXINT); fd > 0 && unused < wanted; fd--)
        unused += fcntl((int)fd - 1, F_GETFD) < 0;
    return unused == wanted ||
           perch_fail(error, PERCH_ERROR_TOOL,
                      "The limit of %" G_GUINT64_FORMAT " open files (%s) is too low.\n"
                      "Raise it, or lower --jobs.",
                      limit.most, limit.setting);
}

static gpointer pass_gate(gpointer gate)
{
    g_mutex_lock(gate);
    g_mutex_unlock(gate);
    return NULL;
}

/* Other processes of the user count too, so only trying tells. */
static guint count_possible_threads(guint wanted)
{
    GMutex gate;
    g_mutex_init(&gate);
    g_mutex_lock(&gate);
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    for (GThread *thread;
         threads->len < wanted && (thread = g_thread_try_new("probe", pass_gate, &gate, NULL));)
        g_ptr_array_add(threads, thread);
    g_mutex_unlock(&gate);
    for (guint i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
    g_mutex_clear(&gate);
    return threads->len;
}

gboolean resources_check_processes(guint nodes, GError **error)
{
    guint needed = OWN_THREADS + THREADS_PER_NODE * MIN(nodes, AMPLE_PROCESSES);
    if (os_process_limit().most > (guint64)needed + AMPLE_PROCESSES)
        return TRUE;
    guint possible = count_possible_threads(needed);
    if (possible == needed)
        return TRUE;
    g_autofree char *limit = resources_describe_process_limit();
    return perch_fail(error, PERCH_ERROR_TOOL,
                      "perch needs %u processes and threads, and can start only %u. %s", needed,
                      possible, limit);
}

char *resources_describe_process_limit(void)
{
    OsLimit limit = os_process_limit();
    if (limit.most == G_MAXUINT64)
        return g_strdup("The system has no process to spare.\nEnd some, or lower --jobs.");
    return g_strdup_printf("The limit is %" G_GUINT64_FORMAT " (%s).\nRaise it, or lower --jobs.",
                           limit.most, limit.setting);
}
