/* Where a report goes. stdout, a device and a pipe get text as it comes. A file is replaced whole,
 * by rename, unless it is a log. Errors name the reporter and the place. */
#pragma once

#include <glib.h>

typedef struct Destination Destination;

/* path is NULL for stdout. Makes its folder, and fails if it can tell that writing would. */
Destination *destination_open(const char *reporter, const char *path, gboolean is_log,
                              GError **error);
void destination_free(Destination *destination);

/* FALSE for stdout, a device and a pipe. */
gboolean destination_is_file(const Destination *destination);

/* Empties text. A log that cannot be written is removed. */
gboolean destination_write(Destination *destination, GString *text, GError **error);

/* Whether anything waits for a commit. */
gboolean destination_has_draft(const Destination *destination);

/* Replaces the file with all that was written since the last commit. On failure it is as before. */
gboolean destination_commit(Destination *destination, GError **error);
