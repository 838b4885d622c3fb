/* Decides which file runs next, and says why. It owns the queue, the limits, the retries and each
 * file's state. It does no I/O, has no clock and calls nothing: its owner says what has happened,
 * asks scheduler_next, and carries the answer out.
 *
 * A file's run may take several jobs: one for the tests that are left after a crash, and one that
 * tries a failure again with no other file running. */
#pragma once

#include "schedule/request.h"

typedef struct Scheduler Scheduler;

/* One file's place in it. */
typedef struct Scheduled Scheduled;

typedef enum {
    FILE_IDLE,
    FILE_QUEUED,
    FILE_RUNNING,
    FILE_CONTINUING, /* some of its tests wait for another process */
    FILE_RETRYING,   /* it failed beside other files, and waits to run alone */
    FILE_CANCELLING, /* its run is off, but its job has yet to end */
    FILE_REMOVED,    /* the same, and it is freed then */
} FileState;

/* Why a file is not to run by itself, though it is stale. Any request lifts this. */
typedef enum {
    HOLD_NONE,
    HOLD_NOT_CHOSEN,      /* by --changed, --related or --start */
    HOLD_UNSETTLED,       /* tests keep changing what it depends on */
    HOLD_NOTHING_TO_GAIN, /* another run would leave the same tests without a result */
} Hold;

/* Something that several files use. They run together only as far as each of them allows. */
typedef struct {
    GQuark name;
    guint most; /* at once, this file included; G_MAXUINT for any number */
} Limit;

typedef enum {
    STAGE_TESTS,   /* later steps wait for it, and so do later tests in its folder */
    STAGE_CHECK,   /* only a closing step waits for it */
    STAGE_STEP,    /* all that is later waits for it */
    STAGE_CLOSING, /* likewise */
} StageKind;

/* A place in the test script. */
typedef struct {
    guint rank; /* 0 for none */
    StageKind kind;
    GQuark folder;
} Stage;

typedef struct {
    const char *name;      /* decides the order when nothing else does */
    gboolean is_check;     /* it runs beside the tests, and takes no job's place */
    gboolean exclusive;    /* no other file may run beside it */
    gboolean retry_alone;  /* a failure beside other files is tried again alone */
    gboolean continues;    /* the tests that a crash leaves get another process */
    gboolean bails;        /* its failure ends the numbered run */
    GQuark shared_process; /* the files that have the same one start together; 0 for its own */
    guint32 given_place;   /* by --shuffle or by its runner; the highest goes first */
    Stage stage;
    const Limit *limits;
    guint limit_count;
} FileTraits;

/* What its last results say of how soon the user wants its next. */
typedef struct {
    gboolean is_failing;
    double duration_ms;
} History;

Scheduler *scheduler_new(void);

/* Frees the files that are left too. */
void scheduler_free(Scheduler *scheduler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scheduler, scheduler_free)

void scheduler_set_jobs(Scheduler *scheduler, guint jobs);

/* Nothing starts while it is suspended. */
void scheduler_suspend(Scheduler *scheduler, gboolean suspended);

/* The traits are copied. owner is what the functions below give back for the file. */
Scheduled *scheduler_add(Scheduler *scheduler, const FileTraits *traits, gpointer owner);
void scheduled_configure(Scheduled *file, const FileTraits *traits);

/* Changes just that trait. */
void scheduled_set_rank(Scheduled *file, guint rank);

/* Its run, if any, has been cancelled. It is freed now, or else when its job ends. */
void scheduled_remove(Scheduled *file);

FileState scheduled_state(const Scheduled *file);

/* Whether it is running, or between the jobs of a run. */
gboolean scheduled_is_in_run(const Scheduled *file);

/* Whether something that comes before it in the test script is unfinished. */
gboolean scheduled_awaits_stage(const Scheduled *file);

Hold scheduled_hold(const Scheduled *file);
void scheduled_set_hold(Scheduled *file, Hold hold);

/* What comes in */

/* A save or a key. What it asks for goes before all that was asked for earlier. */
void scheduler_begin_batch(Scheduler *scheduler);

/* Something on the disk has changed, so what has failed may work now. */
void scheduler_note_change(Scheduler *scheduler);

/* The present batch concerns the file, which is that many imports from its cause. */
void scheduled_promote(Scheduled *file, guint distance);

/* How much likelier than others it is to notice that cause. It is 0 again after its run. */
void scheduled_set_lead(Scheduled *file, int lead);

/* Adds to what is asked of the file, and returns whether that grew. Requests of different purposes
 * run one after the other, and so does one that comes during a run. */
gboolean scheduled_request(Scheduled *file, const Request *request, History history);

/* The request that its next run would serve, or NULL. Borrowed until the file changes. */
const Request *scheduled_next_request(const Scheduled *file);

/* Drops that request, since it needs no job. The file is not in a run. */
void scheduled_withdraw(Scheduled *file);

/* Calls off the run that it is in. Its other requests stay. */
void scheduled_cancel(Scheduled *file);

/* Drops every request that has yet to start. */
void scheduler_drop_requests(Scheduler *scheduler);

/* Numbered runs */

/* Whether anything has been asked for since the last one began. */
gboolean scheduler_has_new_requests(const Scheduler *scheduler);
void scheduler_begin_run(Scheduler *scheduler);

/* What next, and why */

typedef enum {
    ACTION_REST,     /* nothing is queued, and no job is left */
    ACTION_WAIT,     /* until a job ends, or the suspension does */
    ACTION_START,    /* the file, with all of scheduled_list_together */
    ACTION_CONCLUDE, /* the file is not to be tried alone after all: see scheduled_conclude */
    ACTION_BAIL,     /* cancel every run, and drop every request */
} Action;

typedef enum {
    REASON_NONE,

    /* Why a file starts before the next in the queue, the strongest first. */
    REASON_CHECK,
    REASON_CONTINUES,
    REASON_FIRST_TRY,
    REASON_LATEST_BATCH,
    REASON_GIVEN_ORDER,
    REASON_FAILING,
    REASON_LIKELIEST,
    REASON_NEAREST,
    REASON_FAILED_EARLIER,
    REASON_SLOWEST,
    REASON_NAME,
    REASON_LAST,

    /* Why nothing starts. */
    REASON_SUSPENDED,
    REASON_NOTHING_QUEUED,
    REASON_JOBS_TAKEN,
    REASON_EXCLUSIVE,
    REASON_LIMIT,
    REASON_OLD_JOB,
    REASON_STAGE,

    REASON_FAILURES_ARE_REAL,
    REASON_BAIL,
    REASON_COUNT,
} Reason;

/* Follows "because ": "it is failing". */
const char *reason_text(Reason reason);

typedef struct {
    Action action;
    Reason reason;
    gpointer
        owner; /* of the file. With ACTION_WAIT it is the first that waits for a job, or NULL */
} Next;

/* Changes nothing. */
Next scheduler_next(const Scheduler *scheduler);

/* Each list holds owners, and the caller frees it. */

/* The file, or the queued files that share its process, by name. */
GPtrArray *scheduled_list_together(const Scheduled *file);

/* The files that share a process with a queued one, but are in a run or have no request. Any of
 * them may hold root hooks for the others, so each has to be cancelled and asked for. */
GPtrArray *scheduler_list_left_out(const Scheduler *scheduler);

/* The first of the queue, in order. */
GPtrArray *scheduler_list_queued(const Scheduler *scheduler, guint most);

/* All that are queued or in a run, in no order. */
GPtrArray *scheduler_list_unfinished(const Scheduler *scheduler);

guint scheduler_count_queued(const Scheduler *scheduler);
guint scheduler_count_jobs(const Scheduler *scheduler);

/* Jobs */

typedef struct {
    FileState from;         /* FILE_QUEUED for the first job of a run */
    const Request *request; /* that the run serves; borrowed until it ends */
    guint worker_id;        /* from 1, and no other running file's; 0 for a check */
    gboolean may_retry;     /* so a failure is not final */
    gboolean is_backlog;    /* its batch has had its share of jobs, and more files wait */
} JobPlan;

JobPlan scheduled_start(Scheduled *file);

/* A running file's job ends with one of the next four. If one refuses, the last follows. */

/* It died in a test, and others are left. has_advanced says that it finished a test which an
 * earlier job had left. Returns whether another job takes the rest. */
gboolean scheduled_continue(Scheduled *file, gboolean has_advanced);

/* Some tests are to be repeated or tried again, by another job. It never refuses. */
void scheduled_repeat(Scheduled *file);

/* It was ended through no fault of the tests. Returns whether the run starts over, which it does
 * once for each change or suspension. */
gboolean scheduled_restart(Scheduled *file);

typedef enum {
    SEQUEL_FINAL,
    SEQUEL_PASSED_ALONE, /* final; it failed beside others, so it is exclusive from now on */
    SEQUEL_RETRY,        /* the run goes on */
    SEQUEL_RETRY_LATER,  /* final, since older work would hold a retry up; another run follows */
} Sequel;

Sequel scheduled_end_job(Scheduled *file, gboolean failed, History history);

/* The job of a file that was cancelled or removed has ended. */
void scheduled_end_cancelled_job(Scheduled *file);

/* Ends the run of a file that waits for its retry. */
void scheduled_conclude(Scheduled *file);

/* Aborts unless all that must hold between the files, the queue and the jobs does. */
void scheduler_check(const Scheduler *scheduler);
