#include "base/resources.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/error.h"
#include "base/os.h"

enum {
    /* What perch's threads and libgit2 may have open at one moment. */
    SPARE_DESCRIPTORS = 12,

    /* The main loop's, the watcher's, the screen's and the compiler's; and those of a child. */
    OWN_DESCRIPTORS = 16,
    DESCRIPTORS_PER_CHILD = 4,

    /* Threads count as processes. Node has up to 11, and each child a supervisor. */
    OWN_THREADS = 16,
    THREADS_PER_CHILD = 12,

    /* Processes that wait for a file, or a kept runner. */
    EXTRA_CHILDREN = 2,

    /* Under a limit this far above the need, trying it out is not worth the time. */
    AMPLE_PROCESSES = 2048,

    /* A larger --jobs only means that there is no limit. */
    MOST_JOBS_TRIED = 64,
};

/* Counts no further than wanted. */
static guint count_unused_descriptors(guint wanted)
{
    /* The lowest number is always given out, so the unused ones are found soonest at the top. */
    guint unused = 0;
    for (guint64 fd = MIN(os_descriptor_limit().most, G_MAXINT); fd > 0 && unused < wanted; fd--)
        unused += fcntl((int)fd - 1, F_GETFD) < 0;
    return unused;
}

static gboolean fail_for_descriptors(GError **error)
{
    OsLimit limit = os_descriptor_limit();
    return perch_fail(error, PERCH_ERROR_TOOL,
                      "There are too few file descriptors. The limit is %" G_GUINT64_FORMAT
                      " (%s).\nRaise it, or lower --jobs.",
                      limit.most, limit.setting);
}

gboolean resources_check_descriptors(guint count, GError **error)
{
    guint wanted = count + SPARE_DESCRIPTORS;
    return count_unused_descriptors(wanted) == wanted || fail_for_descriptors(error);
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
    if (os_process_limit().most > (guint64)wanted + AMPLE_PROCESSES)
        return wanted;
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

/* count says how many of a resource there are, up to a number. G_MAXUINT means that all fit. */
static guint measure_jobs(guint wanted, guint own, guint per_child, guint (*count)(guint wanted))
{
    guint fixed = own + EXTRA_CHILDREN * per_child, needed = fixed + wanted * per_child;
    guint found = count(needed);
    return found == needed ? G_MAXUINT : (found - MIN(found, fixed)) / per_child;
}

guint resources_fit_jobs(guint wanted, GError **error)
{
    static gsize is_measured;
    static guint by_descriptors, by_processes;
    if (g_once_init_enter(&is_measured)) {
        guint tried = MIN(wanted, MOST_JOBS_TRIED);
        by_descriptors = measure_jobs(tried, OWN_DESCRIPTORS + SPARE_DESCRIPTORS,
                                      DESCRIPTORS_PER_CHILD, count_unused_descriptors);
        by_processes = measure_jobs(tried, OWN_THREADS, THREADS_PER_CHILD, count_possible_threads);
        g_once_init_leave(&is_measured, TRUE);
    }
    if (by_descriptors < wanted && by_descriptors <= by_processes) {
        fail_for_descriptors(error);
    } else if (by_processes < wanted) {
        g_autofree char *limit = resources_describe_process_limit();
        perch_fail(error, PERCH_ERROR_TOOL, "Too few processes and threads can be started. %s",
                   limit);
    }
    return MIN(wanted, MIN(by_descriptors, by_processes));
}

char *resources_describe_process_limit(void)
{
    OsLimit limit = os_process_limit();
    if (limit.most == G_MAXUINT64)
        return g_strdup("The system has no process to spare.\nEnd some, or lower --jobs.");
    return g_strdup_printf("The limit is %" G_GUINT64_FORMAT " (%s).\nRaise it, or lower --jobs.",
                           limit.most, limit.setting);
}
