/* The system's limits on descriptors and processes. Past them GLib aborts, Node hangs, and a folder
 * that cannot be opened looks empty, so perch stops short of them with an error that names the
 * limit. */
#pragma once

#include <glib.h>

/* Whether count more descriptors can be opened, with some left for reading files. */
gboolean resources_check_descriptors(guint count, GError **error);

/* Whether perch's own threads, its compiler and that many Node processes can run at once. */
gboolean resources_check_processes(guint nodes, GError **error);

/* Two lines on the limit on processes, to follow a failure that it may have caused. The caller
 * frees them. */
char *resources_describe_process_limit(void);
