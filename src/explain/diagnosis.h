/* Decides which experiments explain a failure, and what follows from them. It does no I/O and keeps
 * no state: it reasons from the start each time, as far as the outcomes so far reach. */
#pragma once

#include "explain/narrow.h"

/* One run of the test. */
typedef struct {
    const char *purpose; /* for the user: "taking edits back". Static */
    char *others;        /* the subset of the other tests that run too; NULL for none */
    char *kept;          /* the subset of the hunks that stay; NULL for all */
    guint retries;
    gboolean wants_values;
} Experiment;

/* From the furthest from the failure to the nearest. */
typedef enum {
    OUTCOME_PENDING,
    OUTCOME_PASSED,
    OUTCOME_NO_SUCH_TEST,
    OUTCOME_NOT_LOADED,
    OUTCOME_OTHER_ERROR,
    OUTCOME_OTHER_MESSAGE,
    OUTCOME_SAME_FAILURE,
} OutcomeKind;

typedef struct {
    OutcomeKind kind;
    guint attempts;
    guint elapsed_ms;
} Outcome;

typedef struct {
    guint other_count; /* the tests that may have run before it */
    gboolean has_failed, ran_after_others;
    guint retries; /* that are cheap, in one process */

    guint hunk_count;
    const guint *weights;
    const char *own_hunks; /* the subset that is in the test's own file */
} Evidence;

typedef enum {
    HABIT_UNKNOWN,
    HABIT_ALWAYS,
    HABIT_SOMETIMES,
    HABIT_NEVER,
    HABIT_FAILS_AFTER,
    HABIT_PASSES_AFTER,
} Habit;

typedef enum {
    BLAME_NOT_SOUGHT,
    BLAME_FOUND,
    BLAME_BASE_FAILS,
    BLAME_BASE_DOES_NOT_LOAD,
} Blame;

typedef struct {
    Experiment next; /* it has no purpose when none is left */
    Habit habit;
    guint runs, failures; /* alone, with HABIT_SOMETIMES and HABIT_NEVER */
    char *others;         /* after which it fails or passes, or NULL */
    Blame blame;
    char *guilty; /* hunks, with BLAME_FOUND */
} Diagnosis;

/* outcomes has one Outcome for each experiment that earlier calls have asked for. */
Diagnosis diagnose(const Evidence *evidence, const GArray *outcomes);
void diagnosis_clear(Diagnosis *diagnosis);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Diagnosis, diagnosis_clear)
