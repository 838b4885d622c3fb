/* Mocha loads all of its files into one process, so some suites keep root hooks or globals in a
 * file with no tests. perch loads such a file before each of the other files, as it does
 * --file. */
#pragma once

#include "project/setup.h"

typedef struct RootHookFiles RootHookFiles;

RootHookFiles *root_hook_files_new(void);
void root_hook_files_free(RootHookFiles *root_hook_files);

/* found is a table from each test file's path to its Setup, before any pattern narrows it. Where
 * all of Mocha's files run in one process, such a file takes its turn among them. */
void root_hook_files_find(RootHookFiles *root_hook_files, GHashTable *found, gboolean is_selection);

gboolean root_hook_files_has(const RootHookFiles *root_hook_files, const char *path);

/* settings, with the root hook files of its files if it has any. The same until those change. */
const RunnerSettings *root_hook_files_apply(RootHookFiles *root_hook_files,
                                            const RunnerSettings *settings);

/* Whether the file at path, which may be gone, would be a root hook file. */
gboolean is_root_hook_file(const char *path);
