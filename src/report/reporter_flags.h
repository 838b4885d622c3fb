/* What --reporter and --reporter-option ask for. */
#pragma once

#include "report/reporter.h"

typedef struct {
    char *name;
    const Reporter *reporter; /* NULL when name is a JavaScript module */
    char *path;               /* absolute; NULL for stdout */
} ReporterFlag;

/* The array of ReporterFlag, or NULL on an unknown name, a wrong setting, or two reporters that
 * would spoil each other's output. */
GPtrArray *reporter_flags_read(const ReportOptions *options, GError **error);

/* A warning about the first setting that no reporter knows, or NULL. The caller frees it. */
char *reporter_flags_doubt(const GPtrArray *flags, const ReportOptions *options);

/* The last value given for key. A bare KEY is "true". */
const char *reporter_setting(const ReportOptions *options, const char *key, const char *fallback);
gboolean reporter_setting_is_on(const ReportOptions *options, const char *key);
