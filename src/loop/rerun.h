/* Decides when a test reruns. Every request that the scheduler gets is made here: after a save, a
 * key, a new file, another plan or a changed global setup. */
#pragma once

#include "loop/file_run.h"
#include "loop/loose.h"

typedef struct Rerun Rerun;

typedef struct {
    gboolean only_lists;
    Tree *tree;
    Graph *graph;
    Git *git;
    Scheduler *scheduler;
    Files *files;
    Changes *changes;
    Steps *steps;
    FileRuns *file_runs;
    Runs *runs;
    Selection *selection;
    Watching *watching; /* NULL in a single run */
    Publisher *publisher;
    Forecast *forecast;
} RerunParts;

Rerun *rerun_new(const RerunParts *parts);
void rerun_free(Rerun *rerun);

/* config is borrowed until the next call. */
void rerun_configure(Rerun *rerun, const Config *config);

/* After a change. These make files suspects or stale, and rerun_check acts on that. */

/* Takes the watcher's paths. Returns FALSE if none is the user's concern, such as perch's own
 * output. */
gboolean rerun_take_save(Rerun *rerun, const GPtrArray *paths);

/* No test is running. Returns whether a change that came while some were has made a suspect. */
gboolean rerun_take_doubtful_saves(Rerun *rerun);

void rerun_take_new_file(Rerun *rerun, TrackedFile *file);
void rerun_take_new_target(Rerun *rerun, const char *target);

/* Expires every result, since a global setup has changed. */
void rerun_take_new_setup(Rerun *rerun);

/* Compares each suspect with how it stood when it last ran, and outdates it if it differs. Then
 * has the snapshots written of the runs that still stand. */
Wait rerun_check(Rerun *rerun);

/* Once all is checked, asks for what the saves since the last call have left stale. */
void rerun_follow_saves(Rerun *rerun);

/* At once */

/* The first files have been chosen. */
void rerun_start(Rerun *rerun);

/* The user asks for tests in the scope. cause names that for the run. */
void rerun_scope(Rerun *rerun, Want want, const char *cause);

/* The user asks for one row, in the scope or not. */
void rerun_row(Rerun *rerun, const Node *row, Purpose purpose);

/* A client asks for the scope as it is during this call, within these files: with is_forced for all
 * of it, and else for what is stale. Returns whether that is anything. */
gboolean rerun_for_client(Rerun *rerun, const GPtrArray *files, gboolean is_forced,
                          gboolean is_first_try);

/* Whether files are queued or running, and no change has to wait for their end to be judged. */
gboolean rerun_is_busy_without_doubt(const Rerun *rerun);

/* The plans admit other tests now. */
void rerun_follow_plans(Rerun *rerun, gboolean is_first);

/* Runs the scope. Outside it, the tests that the old --grep left out come in as stale. */
void rerun_follow_grep(Rerun *rerun);

/* Asks for the files that share a process with a queued one. */
void rerun_fill_shared_processes(Rerun *rerun);

/* A run has ended. Once the failures in focus pass, the rest of the scope follows. */
void rerun_leave_focus(Rerun *rerun);

/* Nothing has run for a while. Returns whether a checker has been asked for. */
gboolean rerun_checkers(Rerun *rerun);

/* A new scope lets the next save run the held files that it names, or may find more to run in. */
void rerun_follow_scope(Rerun *rerun);

/* Modes */

void rerun_set_automatic(Rerun *rerun, gboolean on);
gboolean rerun_is_automatic(const Rerun *rerun);

/* Has the scope run again and again, until a test in it fails or this is turned off. */
void rerun_set_repeating(Rerun *rerun, gboolean on);

/* Of those, the one under way, from 1. Otherwise 0. */
guint rerun_round(const Rerun *rerun);

/* perch is idle. Returns whether another round has been asked for. */
gboolean rerun_repeat(Rerun *rerun);

/* In focus, a save reruns only the failing tests that it affects, for as long as any fails. */
void rerun_set_focus(Rerun *rerun, gboolean on);
gboolean rerun_is_in_focus(const Rerun *rerun);
