/* One run of a call's files in one process, beside the tree: it only says whether each test ends as
 * it did apart. It shows nothing, so it can be given up at no cost. */
#pragma once

#include "loop/changes.h"

typedef struct Trial Trial;

typedef struct {
    const Scan *scan; /* read only within trial_start */
    Graph *graph;
    Pool *pool;
    Changes *changes;
    Wakeup *wakeup; /* woken when it has ended */
} TrialParts;

/* files are TrackedFile, with current results. NULL while their modules compile. */
Trial *trial_start(const TrialParts *parts, const GPtrArray *files);

/* Kills what still runs. */
void trial_free(Trial *trial);

/* Lets its tests tear down. */
void trial_cancel(Trial *trial);

typedef enum {
    TRIAL_RUNNING,
    TRIAL_CANCELLED,
    TRIAL_AGREES,
    TRIAL_DIFFERS,
} TrialState;

TrialState trial_state(const Trial *trial);

/* Whether one of its tests has written path. */
gboolean trial_wrote(const Trial *trial, const char *path);

/* Call it when the graph has compiled something. */
void trial_resume_imports(const Trial *trial);
