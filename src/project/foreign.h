/* A Vitest or Jest of the project's own: its arguments, and the test files that it listed. */
#pragma once

#include "base/json.h"
#include "config/runner_settings.h"
#include "project/detect_runner.h"

/* Adds to *kept the script's arguments, less those that say to watch, or not to, or to cover. */
void foreign_filter_args(Tool tool, char *const *args, GStrv *kept);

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
