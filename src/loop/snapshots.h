/* Writes the snapshots of a job that has ended. No runner writes its own, since only perch can tell
 * whether the run still stands. */
#pragma once

#include "exec/job.h"
#include "loop/changes.h"

/* The paths of a loaded program that have changed on the disk, and that no watcher has yet named.
 * The caller frees the array, which borrows them. */
GPtrArray *snapshots_find_unseen_saves(const Program *program);

/* The test file, or a file that would be replaced, if it no longer has the bytes that the job read.
 * Else NULL. With trusted, what the tests wrote counts only where it would be lost. */
const char *snapshots_find_conflict(const Job *job, const Program *program, const Changes *trusted);

/* Replaces each file whole, as a write of the program's run, whose results then hold for the new
 * content. Sets error at the first that cannot be written. */
gboolean snapshots_write(const Job *job, Program *program, GError **error);
