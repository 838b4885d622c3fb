/* One test file in one process: what it says, its deadlines, and how it ends. See
 * docs/dev/protocol.md.
 */
#pragma once

#include "config/runner_settings.h"
#include "event/result.h"
#include "exec/job_snapshots.h"
#include "exec/pool.h"
#include "exec/variant.h"
#include "program/program.h"

typedef struct Job Job;

/* Nodes are numbered from 1 in the order declared. 0 is the file. Every number that reaches a hook
 * has been declared, and a result's is a test's. */
typedef struct {
    guint parent;
    gboolean is_test;
    const char *title;
    Position position;
    guint next_line; /* of the next node that is declared on a later line, or G_MAXUINT */
    gboolean only, left_out;
} DeclaredNode;

typedef enum {
    JOB_DONE,
    JOB_DIED,         /* outside any test; `failed` has said how */
    JOB_DIED_IN_TEST, /* which has its result, so another process may take the rest */
    JOB_CANCELLED,

    /* Its runner was replaced, the tracer was in its way, or it failed after a suspension, which
     * its own timers cannot allow for. */
    JOB_DISTURBED,
} JobEnd;

/* Only `ended` may free the job. After a cancel, just `printed`, `log`, `wrote` and `ended` come.
 */
typedef struct {
    gboolean (*declared)(const DeclaredNode *node, gpointer data); /* returns whether to run it */
    void (*finished)(guint n, Result *result, gpointer data);      /* may take from result */
    void (*failed)(guint n, const char *title, Failure *failure, gpointer data); /* takes failure */
    void (*printed)(guint n, const char *text, gpointer data);
    void (*paused)(const char *inspector_url, gpointer data);
    void (*log)(const char *text, gboolean is_warning, gpointer data);
    void (*wrote)(const GPtrArray *paths, gpointer data); /* and may now import them */
    void (*ended)(JobEnd end, gpointer data);
    void (*prepared)(char *const *env,
                     gpointer data); /* of a global setup, as NAME=value, or NAME to remove it */
    void (*began)(guint n, const char *hook, gpointer data); /* only under --trace */
    void (*covered)(const cJSON *message, gpointer data);    /* may be NULL */
    void (*ran)(const cJSON *message, gpointer data);        /* with wants_functions */
    void (*threw)(const cJSON *message, gpointer data);      /* with wants_values */
} JobHooks;

/* A job that runs a global setup in place of tests. */
typedef enum {
    GLOBAL_NONE,
    GLOBAL_FILE,     /* that at path */
    GLOBAL_REQUIRED, /* that of the required modules */
} GlobalSetupKind;

/* For a job whose results are not recorded, and which leaves nothing in its runner. */
typedef struct {
    const Variant *variant; /* may be NULL. It must outlive the job */
    guint retries;          /* in place of the settings' retries and repeats */
    gboolean wants_values;  /* of the variables, at each throw */
} JobExperiment;

typedef struct {
    const char *path;
    const RunnerSettings *settings;
    Program *program; /* loaded, and with its run begun */
    guint worker_id;
    guint place;         /* among the files that share its process */
    guint reserve;       /* waiting processes that it must leave for others */
    int file_timeout_ms; /* 0 for none */
    gboolean ask;        /* not every test may be wanted */
    gboolean inspect, update, ci, debug_stack;
    gboolean wants_variables; /* the runner should say which it reads */
    gboolean wants_extents;   /* without it, no DeclaredNode has a next_line */
    gboolean wants_functions; /* the runner should say which ran */
    gboolean wants_details;   /* the places of output, and when its loading begins */
    gboolean is_background;   /* it should yield the processor to others */
    GlobalSetupKind global;
    const char *refusal;   /* if set, the file fails with it, and nothing starts */
    const char *harm;      /* why it is not to be traced, or NULL. Read only within job_start */
    const cJSON *coverage; /* the field of `run`, or NULL. Read only within job_start */
    const JobExperiment *experiment; /* may be NULL. Likewise */
} JobSpec;

/* No hook is called before it returns. The program must outlive the job. */
Job *job_start(Pool *pool, const JobSpec *spec, const JobHooks *hooks, gpointer data);

/* Kills its process, if that is still there. */
void job_free(Job *job);

/* Asks it to tear down, and kills it after grace_ms. A second call may shorten the grace. If
 * it has ended, `ended` comes once more. */
void job_cancel(Job *job, guint grace_ms);

/* The same for a global setup, whose teardown may still fail. */
void job_tear_down(Job *job, guint patience_ms);

/* Stops, or continues, its processes and its deadlines. */
void job_suspend(Job *job, gboolean suspended);

/* Call it when the graph has compiled something, for which the job may be waiting. */
void job_resume_import(Job *job);

/* Takes in what it has sent so far, and what the tracer has seen. */
void job_flush(Job *job);

/* Why it must run again without the tracer, following "it ", or NULL. */
const char *job_harm(const Job *job);

/* Whether all that it depended on is known: its record has no gap, it has talked to nothing
 * outside, and the variables that count are known. */
gboolean job_is_sealed(const Job *job);

/* Their names. The caller frees them. */
GStrv job_variables(const Job *job);

/* Snapshot: what it wants written. Borrowed. */
const GPtrArray *job_snapshots(const Job *job);

/* Whether path is still as the job read it or was sent it, if it was either. */
gboolean job_is_as_read(const Job *job, const char *path);

/* Whether its file has declared a hook outside any suite, which under Mocha serves every file. */
gboolean job_has_root_hooks(const Job *job);

/* Whether it has sent a warning, which a reused pass would not repeat. */
gboolean job_has_warned(const Job *job);

/* During `printed`: where the text was written. Its file is borrowed, and NULL if that is unknown.
 */
Place job_output_place(const Job *job);

/* When its file began to load, and when its first tests were declared, on the monotonic clock. Each
 * is 0 if that has not been told. */
gint64 job_loading_us(const Job *job);
gint64 job_declared_us(const Job *job);

/* Where a position in a module's emit is in its source. */
Position job_locate(const Job *job, const char *path, Position emitted);
