/* The numbered runs that reporters see: why each began, and what it found. A save or a key during a
 * run ends that run, and the next takes over its unfinished files. */
#pragma once

#include "event/publisher.h"
#include "scan/scan.h"
#include "schedule/scheduler.h"
#include "tree/tree.h"

typedef struct Runs Runs;

/* started_us is perch's own start, from which the first run is timed. */
Runs *runs_new(const Tree *tree, Graph *graph, Scheduler *scheduler, Publisher *publisher,
               gint64 started_us);
void runs_free(Runs *runs);

/* Starts a batch of requests. The first cause since the last run began is that of the next. */
void runs_begin_batch(Runs *runs, const char *cause);

/* The cause so far was only a guess. */
void runs_forget_cause(Runs *runs);

/* When the save that the next run is for was first seen, on the monotonic clock. */
void runs_note_save_time(Runs *runs, gint64 since_us);

/* Ends the open run, if any, and opens the next with the scheduler's unfinished files. */
void runs_open(Runs *runs, const Scan *scan, const char *target);

/* Takes the scheduler's unfinished files into the open run, since a step has led to them. */
void runs_grow(Runs *runs);

/* The batches since the last run began have asked for nothing. */
void runs_pass_over(Runs *runs);

/* Does nothing unless one is open. */
void runs_close(Runs *runs);

/* Of the last to open, or 0. */
guint runs_number(const Runs *runs);
gboolean runs_is_open(const Runs *runs);

/* Some of the open run's work has been called off. */
void runs_note_cancel(Runs *runs);
gboolean runs_is_cancelled(const Runs *runs);

/* See RunEnd. */
typedef struct {
    guint fixed, broke, flipped, unloaded;
} Turns;

/* Counts a file's results into the open run. */
void runs_count(Runs *runs, const Tally *tally, Turns turns);
