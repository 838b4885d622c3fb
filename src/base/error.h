/* perch's own GError domain. A message is one line on what is wrong, then one on what to do. */
#pragma once

#include <glib.h>

#define PERCH_ERROR perch_error_quark()
GQuark perch_error_quark(void);

typedef enum {
    PERCH_ERROR_USAGE,  /* the command line */
    PERCH_ERROR_CONFIG, /* a file that the user wrote */
    PERCH_ERROR_TOOL,   /* a program that perch needs is missing or unusable */
    PERCH_ERROR_LATE,   /* such a program missed its deadline */
} PerchError;

/* Sets error and returns FALSE, so that a function can `return perch_fail(...)`. */
gboolean perch_fail(GError **error, PerchError code, const char *format, ...) G_GNUC_PRINTF(3, 4);
