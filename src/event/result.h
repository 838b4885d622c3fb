/* What running a test produced, as plain data. */
#pragma once

#include <glib.h>

/* Names a package, file, suite or test. It survives edits that move lines. 0 names nothing. */
typedef guint64 TestId;

typedef struct {
    char text[17];
} TestIdText;

TestIdText test_id_text(TestId id);

/* Returns 0 unless text is what test_id_text makes. */
TestId test_id_parse(const char *text);

typedef enum {
    STATUS_NOT_RUN,
    STATUS_PASSED,
    STATUS_FAILED,
    STATUS_SKIPPED,
    STATUS_TODO,
} Status;

/* As in the events format: "not-run", "passed" and so on. */
const char *status_name(Status status);

/* STATUS_NOT_RUN for NULL or an unknown name. */
Status status_parse(const char *name);

/* A place in a source file. */
typedef struct {
    char *file;         /* absolute; NULL when unknown */
    guint line, column; /* from 1; 0 when unknown */
} Place;

typedef struct {
    char *function; /* NULL when it has no name */
    Place place;
} Frame;

/* Texts are valid UTF-8 but may hold control characters. Only message is never NULL. */
typedef struct {
    char *name;    /* "AssertionError" */
    char *message; /* may have many lines */
    char *stack;   /* whole, as the runner gave it */
    char *diff;    /* lines that start with "- " (expected), "+ " (actual), "  " or "@@" */
    char *expected, *actual; /* as text */
    Place place;             /* where to look first */
    GArray *frames;          /* Frame: the user's own, innermost first. May be empty */
    GStrv excerpt;           /* the code frame: source lines around place */
    guint excerpt_line;      /* the number of its first line */
    char *hook;              /* "before all", "before each", "after each" or "after all" */
    gboolean timed_out;
} Failure;

Failure *failure_new(const char *format, ...) G_GNUC_PRINTF(1, 2);
void failure_free(Failure *failure);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Failure, failure_free)

/* The same for failures with one first line and one top frame in the user's code, which is *place.
 */
guint64 failure_cause(const Failure *failure, Place *place);

typedef struct {
    Status status;
    guint attempts;   /* a pass after more than one is flaky */
    guint assertions; /* 0 where the runner does not count them */
    gboolean cached;  /* reused, not run */
    double duration_ms;
    GPtrArray *failures;     /* Failure, of every attempt, oldest first. NULL when there are none */
    char *note;              /* why it was skipped; may be NULL */
    guint runs, failed_runs; /* since its inputs last changed. A watch counts them */
} Result;

/* Whether it has both passed and failed in those runs. */
gboolean result_has_flipped(const Result *result);

/* Whether it is a pass that has flipped, or took several attempts. */
gboolean result_is_flaky(const Result *result);

/* Takes failure. */
void result_add_failure(Result *result, Failure *failure);

/* Frees what result holds and leaves it as not run. */
void result_clear(Result *result);

/* Counts of tests. Each test is in just one of the first five. */
typedef struct {
    guint passed, failed, skipped, todo; /* with a current result; failed includes errors */
    guint stale;      /* with none: outdated or never run. A file not yet read counts as one */
    guint errors;     /* current failures of no single test: load, compile, hook, crash */
    guint failing;    /* whose last result, current or not, was a failure */
    guint flaky;      /* of passed */
    guint cached;     /* of passed, skipped and todo */
    guint only;       /* left out by a `.only`, and in no other count */
    guint queued;     /* waiting for a process */
    guint running;    /* in one */
    guint assertions; /* made by the tests with a current result */

    /* Steps are no tests, but the failure of one is among the errors too. */
    guint steps_passed, steps_failed, steps_stale;
    guint steps_due; /* of the stale ones: those without which there is no verdict */
} Tally;

guint tally_total(const Tally *tally);

guint tally_steps(const Tally *tally);

/* The same without the failures of steps. */
Tally tally_of_tests(const Tally *tally);

/* Adds part to sum when sign is 1, and takes it away when sign is -1. */
void tally_add(Tally *sum, const Tally *part, int sign);
