/* The system's limits on descriptors and processes. Past them GLib aborts, Node hangs, and a folder
 * that cannot be opened looks empty, so perch stops short of them with an error that names the
 * limit. */
#pragma once

#include <glib.h>

/* Whether count more descriptors can be opened, with some left for reading files. */
gboolean resources_check_descriptors(guint count, GError **error);

/* How many of the wanted jobs the limits leave room for, beside perch itself. If that is fewer,
 * error says why. The first call measures the room, so it must come while no child runs. */
guint resources_fit_jobs(guint wanted, GError **error);

/* Two lines on the limit on processes, to follow a failure that it may have caused. The caller
 * frees them. */
char *resources_describe_process_limit(void);
