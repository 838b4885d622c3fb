/* What reading a project leaves for the loop, beside the settings themselves. */
#pragma once

#include <glib.h>

typedef struct {
    GStrv sources;  /* files that were read or looked for */
    GStrv warnings; /* for the user */
} Diagnostics;

/* Records dir/name as a source. Returns its path, which notes owns, if the file exists. */
const char *diagnostics_look_for(Diagnostics *diagnostics, const char *dir, const char *name);

/* The same warning is kept only once. */
void diagnostics_warn(Diagnostics *diagnostics, const char *format, ...) G_GNUC_PRINTF(2, 3);
