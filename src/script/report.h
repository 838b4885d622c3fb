/* What the helper says of a command that was about to run. Its variables stay in memory. */
#pragma once

#include <glib.h>

/* Counted, and never changed. */
typedef struct {
    char *dir;
    GStrv words;
    GStrv env;            /* as changes to perch's own, without what perch added in order to ask */
    gboolean is_captured; /* its output would have gone to a pipe or a file of the wrapper's */
} Report;

/* NULL if the bytes are no report. */
Report *report_parse(const char *bytes, gsize length);
Report *report_ref(Report *report);
void report_unref(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_unref)

/* An empty list that owns a reference to each report in it. */
GPtrArray *report_list_new(void);

/* Adds to bytes what has come on a connection. Returns FALSE once no more will. */
gboolean report_receive(int connection, GString *bytes);

/* A descriptor that listens at a new *address, which the caller frees; or -1. */
int report_listen(char **address, GError **error);

/* Changes env, a whole environment, so that each Node which starts under it reports to address. */
GStrv report_arm(GStrv env, const char *address);
