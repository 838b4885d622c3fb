/* A file of settings in any of the languages that people keep them in, as JSON. */
#pragma once

#include "base/json.h"

/* The call of the tool whose file it is. JavaScript may look at all of this. */
typedef struct {
    const char *dir;
    char *const *env;  /* changes, as for environment_for; may be NULL */
    char *const *args; /* may be NULL */
} ToolCall;

/* Reads JavaScript or YAML by the name's ending, and anything else as JSON. The result is an
 * object, which the caller deletes. Only JavaScript starts Node; the project files that it
 * loads are added to *sources, and its values have no lines. */
cJSON *settings_file_read(const char *path, const ToolCall *call, GStrv *sources, GError **error);
