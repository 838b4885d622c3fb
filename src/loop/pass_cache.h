/* Passing a file without running it, because a pass is on record for just the same inputs: under
 * --cached, and always for a type check, or for a build in a watch. */
#pragma once

#include "exec/job.h"
#include "loop/files.h"
#include "store/passes.h"

/* Whether the file's passes are recorded and reused at all. */
gboolean pass_cache_applies(const Config *config, const TrackedFile *file);

/* The pass that holds for the file as it is now, or NULL. Its program is loaded, with its record.
 * The caller frees it. */
Pass *pass_cache_find(const Config *config, const TrackedFile *file);

/* Records the results of a job that ran the whole file, if they can be trusted later. */
void pass_cache_record(const Config *config, const TrackedFile *file, const Job *job);
