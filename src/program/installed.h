/* The files that a run loaded from installed packages and from the system. There are often a
 * thousand, the same for most test files, and they seldom change. So each set exists once, and
 * nothing looks at its files until one of them has changed. */
#pragma once

#include "program/graph.h"

typedef struct Installed Installed;

/* The set of these paths, or NULL if there are none. A file that is new to the graph, and was
 * changed after began_ns, counts as changing now. */
Installed *installed_get(Graph *graph, GHashTable *paths, gint64 began_ns);

/* Each of the rest takes NULL for the empty set. */
void installed_unref(Installed *set);

/* Adds its paths to a set that owns its keys. */
void installed_list(const Installed *set, GHashTable *paths);

gboolean installed_has(const Installed *set, const Entry *entry);

/* One that has changed after that time on the graph's clock, or NULL. */
const Entry *installed_changed_since(const Installed *set, guint64 clock);

/* Of the files' names and contents, which it reads. */
Hash installed_hash(const Installed *set);

/* Returns the key by which installed_restore finds it: zero for the empty set. */
Hash installed_save(Installed *set, const char *cache_dir);

/* NULL if it is not there. */
Installed *installed_restore(Graph *graph, Hash key, const char *cache_dir);
