/* What job.c lends to job_start.c and job_messages.c. */
#pragma once

#include "exec/job.h"
#include "exec/job_modules.h"
#include "exec/link.h"

typedef struct {
    guint depth;
    Position position;
    gboolean is_test, has_result;
} JobNode;

struct Job {
    char id[17];
    char *path;
    JobSpec spec;
    const JobHooks *hooks;
    gpointer data;
    Link *link;        /* NULL when it could not start, or has ended */
    char *start_error; /* why it could not start */
    JobModules *modules;

    GArray *nodes;     /* JobNode, by number */
    guint current;     /* the node of the last `begin` */
    char *hook;        /* the kind of hook that it was for, or NULL */
    guint timeout_ms;  /* that it gave */
    cJSON *import;     /* a request that waits for the compiler */
    GPtrArray *writes; /* paths written since the last import */

    GStrv variables; /* NULL until it has said which it read */
    gboolean uses_outside, has_warned, has_failed, has_effects, was_suspended, is_suspended;
    gboolean is_over; /* how it ends is settled; only its process is left to go */
    JobEnd end;
    guint deadline_source, file_source, end_source;
};

/* Sends message with the job's id. */
void job_send(Job *job, cJSON *message);

/* Restarts the deadline of whatever runs now. */
void job_arm_deadline(Job *job);

/* The same, and the whole file's. */
void job_arm_timers(Job *job);

/* Its process, or its share of one, has gone. */
void job_lose_link(Job *job, const LinkEnd *end);

/* Settles how the job ends, and gives its process grace_ms to go by itself. */
void job_wind_down(Job *job, JobEnd end, guint grace_ms);

/* Fails the file with failure, which it takes, and kills the process. */
void job_abandon(Job *job, Failure *failure);
