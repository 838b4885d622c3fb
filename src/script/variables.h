/* The variables that npm gives a script. A list of changes holds NAME=value to set one, and NAME to
 * remove it. */
#pragma once

#include "base/json.h"

/* Adds a change to *changes, in place of any other to that name. */
void variables_change(GStrv *changes, const char *change);

/* The value that name has after the changes, or NULL. Borrowed. */
const char *variables_get(char *const *changes, const char *name);

/* Adds those for the script of that name, in the package at dir. Adds to *sources each file that is
 * read or looked for. */
void variables_add_npm(GStrv *changes, const char *dir, const cJSON *manifest, const char *name,
                       const char *root, GStrv *sources);

/* The changes that turn perch's own environment into env. The caller frees them. */
GStrv variables_compare(char *const *env);
