/* The environment in which a package's programs start. */
#pragma once

#include <glib.h>

/* perch's own, with the package's tools on PATH as a script would have them, and then the changes:
 * NAME=value sets a variable, and NAME removes it. The caller frees it. */
GStrv environment_for(const char *dir, char *const *changes);
