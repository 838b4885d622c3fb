/* Which environment variables a result rests on. */
#pragma once

#include "exec/job.h"
#include "loop/files.h"

/* entry is NAME=value. names are those that a run has read, with "*" for all. */
gboolean environment_counts(const char *entry, char *const *names);

/* Whether its runner can say which it reads. */
gboolean environment_can_be_told(const TrackedFile *file);

/* Notes those of a job that has ended. */
void environment_take(TrackedFile *file, const Job *job, gboolean is_complete);

/* The entries that only one of two environments has, without those that tell only which terminal,
 * shell or package manager has started a program. The caller frees them. */
GStrv environment_compare(char *const *ours, char *const *theirs);
