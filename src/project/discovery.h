/* Which files are tests: those that the config or the packages name, narrowed or replaced by the
 * patterns on the command line. */
#pragma once

#include "project/packages.h"

typedef struct Discovery Discovery;

/* All three must outlive it. */
Discovery *discovery_new(const Config *config, Git *git, const Packages *packages, GError **error);
void discovery_free(Discovery *discovery);

/* Walks the disk. Returns a table from each test file's path to its Setup. Adds to the set named
 * the folders that patterns name, and warns of what could not be searched. */
GHashTable *discovery_run(Discovery *discovery, GHashTable *named, Diagnostics *diagnostics);

/* Whether setup can hold a test that is under the working directory or that a pattern selects. */
gboolean discovery_reaches(const Discovery *discovery, const Setup *setup);

/* Whether such a test can lie in dir. */
gboolean discovery_touches(const Discovery *discovery, const char *dir);

gboolean discovery_would_find(const Discovery *discovery, const char *path);

/* The lines that FILE:LINE patterns give for the test file at path, or NULL if all of it is
 * selected. The caller frees them. */
GArray *discovery_lines(const Discovery *discovery, const char *path);

/* The first pattern that the last run found nothing for, or NULL. */
const char *discovery_unmatched(const Discovery *discovery);

/* The caller frees it. */
char *discovery_describe(const Discovery *discovery);
