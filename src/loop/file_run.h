/* Carries out the runs of files: starts their jobs, takes what those say into the tree, and tells
 * the scheduler how each has ended. */
#pragma once

#include "coverage/collector.h"
#include "explain/last_pass.h"
#include "loop/changes.h"
#include "loop/forecast.h"
#include "loop/global_setup.h"
#include "loop/results.h"
#include "loop/steps.h"
#include "store/passes.h"

typedef struct FileRuns FileRuns;

/* How long a cancelled test has for its teardown. */
enum {
    GRACE_OUTDATED_MS = 500,
    GRACE_ASKED_MS = 2000,
};

typedef struct {
    ResultsParts results;
    gboolean watching, has_screen;
    Scheduler *scheduler;
    Files *files;
    Pool *pool;
    Changes *changes;
    Collector *collector;
    GlobalSetups *setups;
    Steps *steps;
    Impact *impact;
    LastPasses *last_passes;
    Forecast *forecast;
    Wakeup *wakeup; /* woken when a job has ended, or waits for a debugger */
} FileRunParts;

FileRuns *file_runs_new(const FileRunParts *parts);

/* No job is left. */
void file_runs_free(FileRuns *runs);

/* config is borrowed until the next call. */
void file_runs_configure(FileRuns *runs, const Config *config);

/* Starts the file's next job, as the scheduler has said to. Its program is loaded. With a refusal
 * the job only fails with that. */
void file_runs_start(FileRuns *runs, TrackedFile *file, const char *refusal);

/* Serves the file's next request from a recorded pass. Its program is loaded. */
void file_runs_replay(FileRuns *runs, TrackedFile *file, const Pass *pass);

/* The scheduler's ACTION_CONCLUDE. */
void file_runs_conclude(FileRuns *runs, TrackedFile *file);

/* Stops the file's run, and returns whether it was in one. Its job ends later. */
gboolean file_runs_cancel(FileRuns *runs, TrackedFile *file, guint grace_ms);

/* Stops every run, drops every request, and closes the numbered run. */
void file_runs_cancel_all(FileRuns *runs);

/* A file whose job has ended with snapshots to write, or NULL. Until they are settled or it is
 * cancelled, it still has that job. */
TrackedFile *file_runs_find_snapshots(const FileRuns *runs);

/* Returns TRUE only the first time that it is asked about that job. */
gboolean file_runs_look_once(FileRuns *runs, const TrackedFile *file);

/* Ends that job. Its snapshots are written unless is_outdated, or a file is not as the job read it.
 */
void file_runs_settle_snapshots(FileRuns *runs, TrackedFile *file, gboolean is_outdated);

/* Kills the jobs that have been cancelled and are still tearing down. */
void file_runs_kill_cancelled(FileRuns *runs);

/* What the runs in progress leave without a result may now be what they were never asked for. */
void file_runs_note_new_scope(FileRuns *runs);

void file_runs_suspend(FileRuns *runs, gboolean suspended);

/* Call it when the graph has compiled something. */
void file_runs_resume_imports(FileRuns *runs);

/* Takes in what the jobs have said so far. */
void file_runs_flush(FileRuns *runs);

gboolean file_runs_have_jobs(const FileRuns *runs);
gboolean file_runs_has_job(const FileRuns *runs, const TrackedFile *file);

/* Whether a running test has written path. That is taken in when its job ends, by which time it may
 * have put the file back. */
gboolean file_runs_are_writing(const FileRuns *runs, const char *path);

/* Whether a running test has started something whose writes are not seen as its own. */
gboolean file_runs_have_gaps(const FileRuns *runs);

/* The address at which a test waits for a debugger, or NULL. */
const char *file_runs_inspector(const FileRuns *runs);
