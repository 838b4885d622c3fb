/* The results of one run of one file, on their way into the tree and out as events. A run may take
 * several jobs: the rest of the tests after one killed its process, repeats, or a second try alone.
 * Reporters hear of each test once all the same. */
#pragma once

#include "exec/job.h"
#include "loop/files.h"
#include "loop/runs.h"
#include "select/selection.h"

typedef struct Results Results;

typedef struct {
    gboolean only_lists; /* no test is selected */
    Tree *tree;
    const Selection *selection;
    Runs *runs;
    Publisher *publisher;
    gboolean tells_early; /* reporters hear of a failure that may yet pass alone */
} ResultsParts;

/* parts and file must outlive it. request is copied. */
Results *results_new(const ResultsParts *parts, TrackedFile *file, const Request *request);
void results_free(Results *results);

/* Starts a job. With `again` it repeats the run; otherwise it takes the tests that have no result
 * yet. With `tentative`, reporters do not hear of a failure, or what follows it, until the end. */
void results_begin_job(Results *results, gboolean again, gboolean tentative);

/* Lines have moved, so reporters are to hear of a test that fails again, as of a new failure. */
void results_retell_failures(Results *results);

/* These serve the JobHooks of the same names. */
gboolean results_declare(Results *results, const DeclaredNode *declared);
void results_finish(Results *results, guint n, Result *result);
void results_fail(Results *results, guint n, const char *title, Failure *failure);
void results_print(Results *results, guint n, const char *text, Place place);

/* The node with that number in the present job. */
const Node *results_node(const Results *results, guint n);

/* Whether the job runs every test that it declares. */
gboolean results_want_all(const Results *results);

/* Whether any test that was selected has no result yet. */
gboolean results_are_missing(const Results *results);

/* Whether the job that has ended leaves tests that --repeat or --retries wants run again. */
gboolean results_want_more_tries(const Results *results);

/* Whether the present job is the first, or has finished a test that an earlier one left. */
gboolean results_have_advanced(const Results *results);

/* Brings the tree in line with what the jobs found. Returns whether anything failed. */
gboolean results_conclude(Results *results, gboolean job_was_done);

/* Tells the reporters what they have not heard, and counts the file into the numbered run. */
void results_publish(Results *results);

/* The run was cancelled. What it finished stays, but never so that the file looks complete. */
void results_abandon(Results *results);
