/* One run of some files beside the tree, with results of its own. It shows nothing, so it can be
 * given up at no cost. */
#pragma once

#include "exec/job.h"
#include "loop/changes.h"

typedef struct Trial Trial;

typedef struct {
    const Scan *scan; /* read only within trial_start */
    Graph *graph;
    Pool *pool;
    Changes *changes;
    Wakeup *wakeup; /* woken when it has ended */
} TrialParts;

typedef struct {
    const GPtrArray *files;          /* TrackedFile, which share a process if they are several */
    const RunnerSettings *settings;  /* for all of them */
    const JobExperiment *experiment; /* may be NULL */

    /* Is given a node of the trial's tree. NULL runs every test. */
    gboolean (*selects)(const Node *test, gpointer data);
    gpointer data;
} TrialSpec;

/* NULL while their modules compile. */
Trial *trial_start(const TrialParts *parts, const TrialSpec *spec);

/* Kills what still runs. */
void trial_free(Trial *trial);

/* Lets its tests tear down. */
void trial_cancel(Trial *trial);

typedef enum {
    TRIAL_RUNNING,
    TRIAL_CANCELLED,
    TRIAL_ENDED,
} TrialState;

TrialState trial_state(const Trial *trial);

/* Its results, under the ids that they have in the loop's tree. */
const Tree *trial_tree(const Trial *trial);

/* An array of the `thrown` messages so far. */
const cJSON *trial_thrown(const Trial *trial);

/* Whether one of its tests has started a process or a thread. */
gboolean trial_starts_processes(const Trial *trial);

/* Whether one of its tests has written path. */
gboolean trial_wrote(const Trial *trial, const char *path);

/* Call it when the graph has compiled something. */
void trial_resume_imports(const Trial *trial);
