/* The snapshots that one job wants written, and what the files were when it read them. See
 * "Snapshots" in docs/dev/protocol.md. */
#pragma once

#include "base/json.h"
#include "resolve/disk.h"

typedef struct JobSnapshots JobSnapshots;

typedef struct {
    char *path;
    GString *content; /* all of the file, or NULL to remove it */
} Snapshot;

JobSnapshots *job_snapshots_new(void);
void job_snapshots_free(JobSnapshots *snapshots);

/* Take in an `input`, a `wrote` and a `snapshot`. */
void job_snapshots_note_input(JobSnapshots *snapshots, const char *path, Aspect aspect,
                              const char *stamp);
void job_snapshots_note_write(JobSnapshots *snapshots, const char *path);
void job_snapshots_take(JobSnapshots *snapshots, const char *path, const cJSON *message);

/* Snapshot, one for each path. Borrowed. */
const GPtrArray *job_snapshots_list(const JobSnapshots *snapshots);

/* Whether path still has every stamp that the job saw. */
gboolean job_snapshots_is_as_read(const JobSnapshots *snapshots, const char *path);
