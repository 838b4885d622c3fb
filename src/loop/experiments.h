/* The experiments that explain one test: makes each that the diagnosis asks for, as a trial. */
#pragma once

#include "explain/wording.h"
#include "loop/global_setup.h"
#include "loop/trial.h"

typedef struct Experiments Experiments;

typedef struct {
    Tree *tree;
    Graph *graph;
    Pool *pool;
    Files *files;
    Rescan *rescan;
    Changes *changes;
    GlobalSetups *setups;
    Wakeup *wakeup;
} ExperimentParts;

/* Takes edits. test is a test or an error with a current result. parts must outlive it. */
Experiments *experiments_new(const ExperimentParts *parts, const Node *test, Edits *edits);
void experiments_free(Experiments *experiments);

/* Starts the next once the last has ended. Returns FALSE when no more is needed. The test must
 * still have the same result. */
gboolean experiments_advance(Experiments *experiments);

/* Returns whether none is running any more. */
gboolean experiments_cancel(Experiments *experiments);

/* The one that is running, or NULL. */
const Trial *experiments_trial(const Experiments *experiments);

/* How many have ended. */
guint experiments_count(const Experiments *experiments);

/* As far as they have come. */
const Diagnosis *experiments_diagnosis(const Experiments *experiments);

/* The explanation so far, which the caller frees. The last two are as in Subject. */
cJSON *experiments_explain(const Experiments *experiments, gboolean has_passed, const char *stop);
