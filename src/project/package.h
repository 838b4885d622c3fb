/* The runners that one package uses. */
#pragma once

#include "project/setup.h"

/* Returns at least one Setup, in the order in which they claim files: one for each runner that the
 * test script calls or, if it calls none, for each that has settings in dir. */
GPtrArray *package_read(const Config *config, const char *dir, gboolean has_members,
                        Diagnostics *diagnostics, GError **error);
