/* How a set of test files is run: perch's config laid over the package's own settings. Immutable
 * once made, and counted, since a running test may outlive a reload. */
#pragma once

#include "base/hash.h"
#include "base/json.h"

/* What a part of the test script is for. All but the first are steps. */
typedef enum {
    PART_TESTS,       /* perch runs them itself */
    PART_CHECKER,     /* it only reads, so no test waits for it */
    PART_PREPARATION, /* it comes before tests, which wait for it */
    PART_WRAPPER,     /* it calls runners, and a probe takes the place of each */
    PART_RUNNER,      /* it runs tests in a way that perch cannot follow */
    PART_CLOSING,     /* it comes after the last tests */
} PartKind;

typedef enum {
    STEP_IS_TOLERATED = 1 << 0, /* the script goes on, and may pass, if it fails */
    STEP_RUNS_ANYWAY = 1 << 1,  /* though something before it has failed */
    STEP_BUILDS = 1 << 2,       /* by the name of its program */
    STEP_CLEANS = 1 << 3,
    STEP_REWRITES = 1 << 4,     /* the sources, as a formatter does */
    STEP_MEASURES = 1 << 5,     /* it only makes the coverage that a later step may read */
    STEP_MAY_TEST = 1 << 6,     /* nothing is known of it */
    STEP_MAY_WRAP = 1 << 7,     /* it runs commands that are written elsewhere */
    STEP_NAMES_RUNNER = 1 << 8, /* so a runner that it calls is meant, wherever its output goes */
    STEP_ORCHESTRATES = 1 << 9, /* it runs the members' tests, and may have a cache of its own */
    STEP_IS_UNASKED = 1 << 10,  /* a wrapper that has yet to say what it calls */
} StepTrait;

/* How a command tells of its tests. */
typedef enum {
    SPEECH_PROTOCOL, /* perch's own */
    SPEECH_TAP,
    SPEECH_TAP_OR_NONE, /* a file with no tests prints nothing */
    SPEECH_EXIT_CODE,   /* the file is one test */
} Speech;

/* Who resolves and compiles the modules of a runner that can use perch's emit. */
typedef enum {
    LOADING_BY_PERCH,
    LOADING_BY_NODE,   /* perch compiles only what this Node could not load at all */
    LOADING_BY_LOADER, /* the project's own, which really runs. perch only looks on */
} Loading;

enum {
    /* A wrapper's calls take the ranks after its own, and what it does after them takes the last.
     */
    RANKS_PER_PART = 1 << 12,
};

typedef struct {
    char *runner;  /* a name from config/runners.c */
    char *label;   /* the name to show: the runner's, or that from `runners` */
    char *why;     /* that runner was chosen */
    char *package; /* its name, else its folder from the root */
    char *project; /* the runner's project name, which is part of test ids; may be empty */
    char *dir;     /* the package's folder, where the tests run */
    guint call;    /* tells apart the runners of one package, in the order of its script */
    char *variant; /* names a step, or a later call of a runner on the same files; may be NULL */
    PartKind kind;
    guint step_traits; /* StepTrait */
    guint rank;        /* its place in the test script */
    char *script_dir;  /* of the package whose script that is */
    GStrv env;         /* laid over perch's own environment: NAME=value, or NAME to remove one */
    GStrv node_args;
    GStrv args; /* the runner's own flags. For "command" the argv, which may hold {file} */
    GStrv
        require; /* loaded first: absolute paths, or package names. No loader that perch replaces */
    GStrv inherited; /* the flags of Node that a test's children would have had besides node_args */
    Loading loading;
    gboolean allows_commonjs; /* its loader would make that of TypeScript in spite of its `type` */
    GStrv file;               /* setup files, loaded next, with the test globals in place */
    GStrv startup;  /* absolute paths that a process reads as it starts, where no tracer sees it */
    char *ui;       /* "bdd" or "tdd" */
    char *tsconfig; /* replaces the nearest one; may be NULL */
    int timeout_ms; /* 0 for none; -1 for the runner's own */
    gboolean retry_alone; /* the files were written for Mocha, which takes one at a time */
    gboolean serial;   /* the runner is set to take one at a time: never run two of the package's */
    gboolean preloads; /* Node itself loads a module first, and no tracer sees what that reads */
    guint place;       /* in the runner's own order of files, from 1; 0 if it has none */
    int retries, repeat;
    gboolean bail, waive_hooks, trace, forbid_only, shuffle;
    guint32 seed;
    gboolean is_mochas; /* Mocha would run all of the call's files in one process */
    gboolean shared;    /* the package's files run in one process */
    Speech speech;      /* of a command */
    char *refusal; /* if set, perch cannot tell how to run these files, and each fails with it */
    cJSON *extra;  /* further fields for the `run` message; may be NULL */
} RunnerSettings;

/* With empty lists and no texts. */
RunnerSettings *runner_settings_new(void);
RunnerSettings *runner_settings_copy(const RunnerSettings *settings);
RunnerSettings *runner_settings_ref(const RunnerSettings *settings);
void runner_settings_unref(RunnerSettings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunnerSettings, runner_settings_unref)

/* What tells apart the rows of one path: the project, and the variant. The caller frees it. */
char *runner_settings_row(const RunnerSettings *settings);

/* Of all that can change a result. Paths count as seen from root. */
Hash runner_settings_hash(const RunnerSettings *settings, const char *root);

/* Changes with each write to a startup file, and when another folder takes the place of dir. A
 * process that started under another is out of date. */
Hash runner_settings_startup_stamp(const RunnerSettings *settings);
