/* Mocha runs all files of a call in one process, and a watch runs them apart, which is quicker.
 * This finds the calls for which that would give other results, and has their files share one. */
#pragma once

#include "loop/trial.h"

typedef struct Coupling Coupling;

typedef struct {
    const Tree *tree;
    Graph *graph;
    Pool *pool;
    Files *files;
    Rescan *rescan;
    Changes *changes;
    const Selection *selection;
    Publisher *publisher;
    Wakeup *wakeup;
} CouplingParts;

Coupling *coupling_new(const CouplingParts *parts);
void coupling_free(Coupling *coupling);

/* Looks at what the last runs have shown, and at the trial if it has ended. It may ask for a scan.
 */
void coupling_judge(Coupling *coupling);

/* Nothing has run for a while, so a call that has had no trial gets one. */
void coupling_start_trial(Coupling *coupling);

/* Real tests must not run beside a trial. Returns whether none is left. */
gboolean coupling_end_trial(Coupling *coupling);

/* The running one, or NULL. */
const Trial *coupling_trial(const Coupling *coupling);

/* Has every call share a process, as for a verdict that has to be Mocha's, or lets go of that. */
void coupling_set_exact(Coupling *coupling, gboolean is_exact);
