/* Readings of settings that perch's own config and Mocha's have in common. */
#pragma once

#include "config/config.h"

/* Milliseconds from "500", "500ms", "1.5s", "2m" or "1h"; -1 when text is none of these. */
int value_duration_ms(const char *text);

/* The absolute path if name is a file in dir or is written as a path, else the package's name. The
 * caller frees it. */
char *value_module(const char *name, const char *dir);

/* A string, number or boolean as text; NULL for other values. The caller frees it. */
char *value_text(const cJSON *value);

/* "file:line", or just file for a value that has no line. The caller frees it. */
char *value_origin(const char *file, const cJSON *value);

/* A list of Pattern. Adding fails when text is not a valid glob. */
GPtrArray *pattern_list_new(void);
gboolean pattern_list_add(GPtrArray *list, const char *text, const char *base, GError **error);

/* Adds text, which it takes, to the end of *list. */
void strv_take(GStrv *list, char *text);

/* Adds a copy of each of the items. */
void strv_add_all(GStrv *list, char *const *items);
