/* A Vitest or Jest of the project's own: whether perch can drive it, and the test files that it
 * listed. */
#pragma once

#include "base/json.h"
#include "config/runner_settings.h"
#include "project/detect_runner.h"

/* Why perch cannot drive the foreign tool as it is installed for dir and called with args, as in
 * "Jest 26.6.3 is older than 27.0"; such a command has to run as it stands. NULL if it can, or if
 * the tool is not installed. args may be NULL. The caller frees it. */
char *foreign_find_obstacle(Tool tool, const char *dir, char *const *args);

typedef struct FileList FileList;

/* Until it takes a list, it has failed. settings must outlive it. */
FileList *file_list_new(const RunnerSettings *settings);
void file_list_free(FileList *list);

/* Replaces the files by those of a `listed` message. */
void file_list_take(FileList *list, const cJSON *listed);

/* From each path to its RunnerSettings, one for each project that has the file. */
GHashTable *file_list_files(const FileList *list);

/* Settings whose refusal says why there is no list, or NULL if there is one. */
RunnerSettings *file_list_failure(const FileList *list);

/* Whether the runner passes when it finds no test, as with --passWithNoTests. */
gboolean file_list_may_be_empty(const FileList *list);
