/* The test files that the loop looks after. */
#pragma once

#include "exec/job.h"
#include "loop/core.h"

typedef struct FileRun FileRun;

/* A test file, as one runner's project sees it. */
typedef struct {
    Loop *loop;
    Node *node; /* NULL once the file is gone and only its job is left to end */
    RunnerSettings *settings;
    Program *program;
    GArray *lines;   /* guint, from `file:line`; may be NULL */
    FileRun *run;    /* from its start until its results are final; may be NULL */
    Job *job;        /* may be NULL */
    guint job_batch; /* the batch that the job came from */
    guint slot;      /* the job's worker id */

    gboolean suspect;  /* it is in the loop's suspects */
    gboolean by_tests; /* what made it so may have been written by a test */
    guint distance;    /* in imports, from the change */
    guint chain;       /* runs in a row that tests' own writes have caused */

    Wish wish; /* it is in the queue unless this is WISH_NONE */
    TestId pointed;
    guint batch;             /* the save or command that wished it; later ones go first */
    gboolean dormant;        /* stale, but not to run until it is affected or asked for */
    gboolean has_failed;     /* at some time since perch started */
    gboolean apart;          /* it passes only with no other file running */
    gboolean on_probation;   /* its reported failure is yet to be tried alone */
    gboolean is_check;       /* a type check, not a test file */
    guint waived_hooks;      /* that failed in its last run, under --no-fail-on-hook */
    gboolean on_request;     /* by its group */
    gboolean restored;       /* its program has been given its record */
    gboolean unsaved;        /* the store is behind the tree */
    gboolean covered_before; /* its coverage is from before a change to its program */
    gboolean is_measured;    /* its last job was asked for coverage */
    guint survey;            /* the last that listed it */
    Hash shown;              /* of how the page last saw it */
    guint reuse_tried_at;    /* the last batch in which no pass was on record */
} Unit;

/* Frees only the unit itself. intake_remove takes one out of the loop. */
void unit_free(Unit *unit);

/* Has the next turn compare it with its baseline. */
void unit_suspect(Unit *unit, guint distance, gboolean by_tests);

/* Every file's Node, and every Unit, by path. The caller frees the array. */
GPtrArray *units_list_nodes(const Loop *loop);
GPtrArray *units_list(const Loop *loop);

/* See loop_reads. */
GPtrArray *units_list_reads(const Loop *loop);

/* Brings the store up to date with the tree. */
void units_save(Loop *loop);
