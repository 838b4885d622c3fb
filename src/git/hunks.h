/* The lines in which two texts differ. It needs no repository. */
#pragma once

#include <glib.h>

/* Lines count from 0 here. With a count of 0, the start is the line that follows the place. */
typedef struct {
    guint old_start, old_count, new_start, new_count;
} Hunk;

/* Hunk, in order and with no context. The caller frees them. */
GArray *hunks_between(const char *before, const char *after);
