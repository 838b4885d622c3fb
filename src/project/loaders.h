/* Settings that only make Node read TypeScript. perch compiles it itself, and a second compiler
 * would cost time and put errors on the wrong lines. */
#pragma once

#include <glib.h>

/* module is a package's name, a part of one, or a path into node_modules. */
gboolean loader_is_needless(const char *module);

/* Whether the value of this flag of Node's is a module to load. */
gboolean loader_flag_loads(const char *flag);

/* The name of the flag that args start with, which the caller frees. *value is what follows its
 * "=", or else the next argument, which may be NULL. */
char *loader_split_flag(char *const *args, const char **value);

/* Adds to *kept those of Node's arguments that do anything else. */
void loader_filter_args(char *const *args, GStrv *kept);

/* The same for the text of NODE_OPTIONS. The caller frees it. */
char *loader_filter_node_options(const char *options);
