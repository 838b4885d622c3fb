/* The steps of the test script: when each is wanted, what a failed one holds back, and what follows
 * from one that has run. The scheduler keeps them in order. */
#pragma once

#include "loop/changes.h"

typedef struct Steps Steps;

typedef struct {
    gboolean watching;
    Tree *tree;
    Graph *graph;
    Git *git;
    Pool *pool;
    Files *files;
    Rescan *rescan;
    Changes *changes;
} StepsParts;

Steps *steps_new(const StepsParts *parts);
void steps_free(Steps *steps);

/* Call it when files have come or gone. */
void steps_take_files(Steps *steps);

/* When they are wanted */

/* What a request for the whole scope asks of the file: want, if it is no step, and 0 for nothing.
 */
Want steps_want(Steps *steps, TrackedFile *file, Want want);

/* The stale checkers that may run while nothing else does. The caller frees the array. */
GPtrArray *steps_list_idle_work(const Steps *steps);

/* The watch is to end as `npm test` would, or is to go on after all. */
void steps_set_closing(Steps *steps, gboolean is_closing);

/* Whether the script is past its tests, so that what is written from now on starts nothing. */
gboolean steps_are_final(const Steps *steps);

/* Whether no change is to outdate the file any more. */
gboolean steps_have_settled(const Steps *steps, const TrackedFile *file);

/* Around a job */

/* Whether the file is not to run, since something before it has failed. */
gboolean steps_block(const Steps *steps, const TrackedFile *file);

/* Ends what has to end before a step starts. */
Wait steps_clear_way(Steps *steps, const TrackedFile *step);

/* Its job starts now. */
void steps_begin(Steps *steps, const TrackedFile *step);

/* Its job has ended, or been cancelled. Returns whether a recorded pass could stand for it. */
gboolean steps_take_writes(Steps *steps, const TrackedFile *step, gboolean is_complete);

/* It has its result, by a job or from a recorded pass. */
void steps_take_result(Steps *steps, TrackedFile *step);

/* Call it when a process that has no job has moved. */
void steps_follow_processes(Steps *steps);

/* Whether a step has ended since the last call, so that what is asked for now belongs to its run.
 */
gboolean steps_have_news(const Steps *steps);
void steps_forget_news(Steps *steps);
