/* How a set of test files is run: perch's config laid over the package's own settings. Immutable
 * once made, and counted, since a running test may outlive a reload. */
#pragma once

#include "base/hash.h"
#include "base/json.h"

typedef struct {
    char *runner;  /* a name from config/runners.c */
    char *label;   /* the name to show: the runner's, or that from `runners` */
    char *why;     /* that runner was chosen */
    char *package; /* its name, else its folder from the root */
    char *project; /* the runner's project name, which is part of test ids; may be empty */
    char *dir;     /* the package's folder, where the tests run */
    guint call;    /* tells apart the runners of one package, in the order of its script */
    GStrv env;     /* NAME=value, laid over perch's own environment */
    GStrv node_args;
    GStrv args;     /* the runner's own flags. For "command" the argv, which may hold {file} */
    GStrv require;  /* loaded first: absolute paths, or package names. No TypeScript loaders */
    GStrv file;     /* setup files, loaded next, with the test globals in place */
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
    gboolean shared;     /* the package's files run in one process */
    gboolean speaks_tap; /* a command that prints TAP, rather than speaking perch's protocol */
    char *refusal; /* if set, perch cannot tell how to run these files, and each fails with it */
    cJSON *extra;  /* further fields for the `run` message; may be NULL */
} RunnerSettings;

/* With empty lists and no texts. */
RunnerSettings *runner_settings_new(void);
RunnerSettings *runner_settings_copy(const RunnerSettings *settings);
RunnerSettings *runner_settings_ref(const RunnerSettings *settings);
void runner_settings_unref(RunnerSettings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunnerSettings, runner_settings_unref)

/* Of all that can change a result. Paths count as seen from root. */
Hash runner_settings_hash(const RunnerSettings *settings, const char *root);

/* Changes with each write to a startup file, and when another folder takes the place of dir. A
 * process that started under another is out of date. */
Hash runner_settings_startup_stamp(const RunnerSettings *settings);
