/* The cache folder as a whole. Only perch's own subfolders are touched, since --cache-dir may name
 * a folder that holds other things. */
#pragma once

#include <glib.h>

typedef struct {
    const char *name; /* "emitted modules" */
    guint entries;
    guint64 bytes;
} CacheSection;

/* Returns a CacheSection for each kind of entry. The caller frees it. */
GArray *cache_measure(const char *dir);

gboolean cache_clear(const char *dir, GError **error);

/* Removes the entries that have not been read for a week, unless that was done in the last day. */
void cache_sweep(const char *dir, gint64 now_s);
