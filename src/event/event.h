/* What the loop tells the screen and the reporters. When an event is sent the tree already shows
 * it, so an event names a node and carries only what the tree does not hold. Everything in it is
 * borrowed for the call. Paths are absolute, except within sentences. */
#pragma once

#include "event/result.h"

typedef enum {
    EXIT_GREEN = 0,
    EXIT_RED = 1,
    EXIT_USAGE = 2,
    EXIT_STALE = 3,
    EXIT_INTERRUPTED = 130,
    EXIT_TERMINATED = 143,
} ExitCode;

typedef struct {
    const TestId *files; /* sorted by call and then by path, without the steps */
    guint file_count;
    const char *reason; /* "start", "src/price.ts changed", "requested" */
    const char *target;
    guint shard_index, shard_total; /* from 1; 0 when the run is whole */
    const char *shard_hash;         /* of the whole list of files */
} RunStart;

typedef struct {
    Tally tally; /* of this run alone */
    gboolean cancelled;
    guint fixed, broke;     /* tests that turned green, and red */
    guint flipped;          /* tests that did either, though nothing had changed */
    guint unloaded;         /* files that failed before any test ran */
    guint compiled, reused; /* modules */
    const char *cache;      /* "1 compiled, 37 reused (src/price.ts changed)"; NULL without emit */
    double find_ms, compile_ms, test_ms;
    double total_ms; /* from the save, the key or perch's start */
} RunEnd;

typedef struct {
    Tally tally;   /* of the scope */
    Tally outside; /* of the rest of the tree */
    ExitCode exit_code;
    const char *note;     /* why the code is what it is, where the counts do not say; may be NULL */
    guint steps_left_out; /* by --no-steps */
} Verdict;

/* The verdict as things stand. The caller frees *note, which the verdict borrows. */
typedef Verdict (*JudgeFunc)(char **note, gpointer data);

typedef enum {
    ENDING_NOT,
    ENDING_WHEN_IDLE, /* once the scope has run */
    ENDING_NOW,       /* once the changes that have been made are known, and teardown is over */
} Ending;

typedef struct {
    const char *branch; /* NULL outside a repository */
    gboolean dirty;     /* the work tree has changes */
    const char *target;
    gboolean auto_rerun;
    gboolean focus; /* on failures */
    Ending ending;
    guint
        early_passes; /* the files that run the edited code, once all have passed and others run */
    guint round;      /* of repeating the scope until it fails, or 0 */
    const char *starting;       /* "Starting Jest", until the test files are known; then NULL */
    const char *patterns;       /* from the command line, joined; NULL if there are none */
    const char *explaining;     /* how far that has come, or NULL */
    const char *inspector;      /* the address at which a test waits for a debugger, or NULL */
    const char *plan;           /* what selects the tests, as in "plan smoke.txt", or NULL */
    char *const *other_scripts; /* that call a runner, and can be taken in; may be NULL */
} Mode;

typedef enum {
    LOG_DETAIL,  /* for the runner log alone */
    LOG_NOTICE,  /* the user should see it */
    LOG_WARNING, /* the user may have to act */
} LogLevel;

typedef enum {
    EVENT_TREE,      /* nodes came or went, or their states or the scope changed */
    EVENT_RUN_START, /* run_start */
    EVENT_RUN_GROWS, /* run_start: just the further files that a step has led to */
    EVENT_TEST,      /* node, a test, has its result for this run */
    EVENT_OUTPUT,    /* text was added to the output of node, from place if that is known */
    EVENT_FILE,      /* node, a file, has ended. Not sent for a file that was cancelled */
    EVENT_STEP,      /* the same for a step */
    EVENT_RUN_END,   /* run_end */
    EVENT_IDLE,      /* verdict: perch has caught up */
    EVENT_MODE,      /* mode: sent at the start and on each change */
    EVENT_COVERAGE,  /* coverage: all of it, before a run ends or perch idles, if it has changed */
    EVENT_LOG,       /* level and text */
    EVENT_WAIT,      /* text: what perch has long been waiting for; NULL once that is over */
} EventKind;

typedef struct {
    EventKind kind;
    guint run; /* counts from 1 */
    TestId node;
    const char *text;
    LogLevel level;
    gboolean screen_only; /* a result that reporters get at another time, as its file runs twice */
    union {
        RunStart run_start;
        RunEnd run_end;
        Place place;
        Verdict verdict;
        Mode mode;
        GPtrArray *coverage; /* see file_coverage.h. It never changes. NULL once it is turned off */
    };
} Event;

typedef void (*EventFunc)(const Event *event, gpointer data);
