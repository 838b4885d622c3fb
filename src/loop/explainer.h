/* Explains one test at a time, while nothing else runs, and keeps each explanation for as long as
 * the result that it is about. */
#pragma once

#include "explain/last_pass.h"
#include "loop/experiments.h"

typedef struct Explainer Explainer;

typedef struct {
    ExperimentParts experiments;
    LastPasses *passes;
    Impact *impact;
    Git *git;
    Watching *watching; /* NULL in a single run, which explains nothing */
    Publisher *publisher;
} ExplainerParts;

Explainer *explainer_new(const ExplainerParts *parts);
void explainer_free(Explainer *explainer);

/* Has the test or error explained once the loop is idle. Fails if that cannot be done. */
gboolean explainer_ask(Explainer *explainer, const Node *test, GError **error);

/* The loop is idle. */
void explainer_advance(Explainer *explainer);

/* Real tests are about to run. Gives up what has begun, and returns whether no job of it is left.
 */
gboolean explainer_yield(Explainer *explainer);

/* The user wants no more. What has been found so far is kept. */
void explainer_cancel(Explainer *explainer);

gboolean explainer_is_busy(const Explainer *explainer);

/* "Explaining: run 3, alone", or NULL. Borrowed until the next call of any of these. */
const char *explainer_progress(const Explainer *explainer);

/* The running one, or NULL. */
const Trial *explainer_trial(const Explainer *explainer);

/* The explanation of its present result, or NULL. Borrowed until the main loop turns. */
const cJSON *explainer_find(const Explainer *explainer, const Node *test);

/* The same or, for a failure without one, just the edits since it passed. */
const cJSON *explainer_describe(Explainer *explainer, const Node *test);
