/* Paths. Inside perch they are absolute and have no `.` or `..` parts; they become relative only
 * to be shown or hashed. */
#pragma once

#include <glib.h>

/* Whether path is dir or lies beneath it. */
gboolean path_is_within(const char *path, const char *dir);

/* Whether either is within the other. */
gboolean paths_overlap(const char *a, const char *b);

/* path as seen from the folder base, with `..` where needed. The caller frees it. */
char *path_relative(const char *path, const char *base);

/* Whether path lies in a node_modules folder. */
gboolean path_is_installed(const char *path);

/* Whether it lies where tools keep what they have compiled, as in node_modules/.cache. */
gboolean path_is_tool_cache(const char *path);

/* Cuts the last part off path, in place. Returns FALSE when path is already the root. */
gboolean path_climb(char *path);

/* path with its symlinks followed, as far as it exists. The caller frees it. */
char *path_real(const char *path);

/* One of perch's own files in libexec/perch, found from the executable. The caller frees it. */
char *path_of_libexec(const char *name);

/* Orders pointers to strings, for g_ptr_array_sort and qsort. */
int path_compare(const void *a, const void *b);

/* The FILE of "FILE:LINE", which the caller frees. Without a line it is all of text, and *line is
 * 0. */
char *path_split_line(const char *text, guint *line);
