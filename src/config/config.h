/* The command line and the config files, as one immutable value. Lists are never NULL, texts are
 * NULL when not given, and paths are absolute. */
#pragma once

#include "base/glob.h"
#include "base/json.h"

typedef enum {
    START_ALL,
    START_CHANGED,
    START_NONE,
} StartMode;

typedef enum {
    ISOLATION_PROCESS,
    ISOLATION_NONE,
} Isolation;

/* The indexes of Config.coverage_thresholds. */
enum {
    THRESHOLD_LINES,
    THRESHOLD_BRANCHES,
    THRESHOLD_FUNCTIONS,
    THRESHOLD_STATEMENTS,
    THRESHOLD_COUNT,
};

/* A glob, file or folder as the user wrote it, with the folder that it is relative to. */
typedef struct {
    char *text, *base;
} Pattern;

typedef struct {
    int index, total; /* from 1; both 0 when the run is whole */
} Shard;

/* From `triggers`: a change to a file that matches `files` reruns the test files in `tests`. */
typedef struct {
    Glob *files;
    GPtrArray *tests; /* Glob */
} Trigger;

/* From `groups`. */
typedef struct {
    char *name;
    GPtrArray *files;    /* Glob */
    guint jobs;          /* how many of them may run at once; 0 for no limit */
    gboolean on_request; /* a save makes them stale but does not run them */
} Group;

/* From `runners`. Its triggers are also rows of Config.triggers. */
typedef struct {
    char *name;
    GPtrArray *files;    /* Pattern */
    GPtrArray *triggers; /* Pattern */
    GStrv argv;          /* a command given as one string is here as sh -c TEXT */
    char *dir;           /* where it runs */
    gboolean speaks_tap;
} CustomRunner;

/* From `keys`. ui/ checks the names. */
typedef struct {
    char *action;
    GStrv keys;
    char *origin; /* "file:line" */
} KeyBinding;

typedef struct {
    char *command;  /* "run", "watch", "why" and so on; NULL for plain `perch` */
    GStrv operands; /* patterns, or the command's own words */
    GStrv patterns; /* the operands, if they are patterns */
    char *cwd;      /* the real path */
    char *root;     /* of the project: the workspace, else the nearest package, else cwd */
    gboolean ci, is_bazel_test;
    GStrv sources;       /* every config file that was read or looked for */
    GStrv warnings;      /* about them */
    gint64 read_ns;      /* the real time just before they were read */
    char *mocharc;       /* from --config: NULL to look for one, and "" to read none */
    GPtrArray *mentions; /* the settings in force; see config_origin */

    /* Files */
    GPtrArray *spec, *ignore; /* Pattern */
    char *changed;            /* the git ref; "HEAD" for a bare --changed */
    GStrv related;
    Shard shard;
    gboolean pass_with_no_tests;
    int start;          /* StartMode */
    GStrv extensions;   /* Mocha's: of the test files in a folder */
    gboolean recursive; /* Mocha's: in its subfolders too */

    /* Tests */
    GStrv grep, fgrep; /* a test runs if any matches. Each grep compiles as a GRegex */
    gboolean invert;
    GStrv scope; /* ids, each one checked and on its own */
    gboolean resume, failed;
    char *plan; /* a file of keys and case ids; may be NULL */

    /* Running */
    char *runner; /* for every file: a built-in name or one from runners */
    GStrv runner_args;
    GPtrArray *runners; /* CustomRunner */
    GStrv scripts;      /* of the package, besides `test` */
    gboolean steps;
    gboolean update;     /* snapshots */
    int jobs;            /* at least 1 */
    int timeout_ms;      /* 0 for none. Runners read RunnerSettings, which has the project's own */
    int file_timeout_ms; /* 0 for none */
    GStrv require, file;
    char *ui;
    gboolean inspect_brk;
    GStrv node_args;
    GStrv env;           /* NAME=value */
    GPtrArray *triggers; /* Trigger */
    GPtrArray *groups;   /* Group */
    int retries, repeat, slow_ms;
    gboolean bail, trace, forbid_only, fail_on_hook;
    gboolean parallel; /* Mocha's: the files do not count on running one at a time */
    gboolean shuffle;
    guint32 seed; /* one that is drawn lasts as long as the process */
    char *global_setup;
    int isolation; /* Isolation */

    /* Compiling */
    gboolean type_check, strict_type_check, incremental;
    char *type_check_scope;  /* "project" or "run" */
    int isolated_transpile;  /* 1, 0, or -1 to decide by the project */
    cJSON *compiler_options; /* laid over the tsconfig's; may be NULL */
    char *project;           /* a tsconfig that replaces the nearest one */
    gboolean emit_cache, tracer, fork, prepare, cached;
    GPtrArray *cached_anyway; /* Pattern */
    char *cache_dir;          /* never NULL */

    /* Targets */
    char *target;
    char *browser_launch; /* "headless", "open" or "manual", maybe with ":STYLE" */
    char *browser, *bind_address, *server_root;
    gboolean server, bundle, source_maps, verbose;

    /* Coverage */
    gboolean coverage;
    GStrv coverage_reporters;                    /* empty when none was asked for */
    GPtrArray *coverage_src;                     /* Pattern; empty for the scripts under src/ */
    double coverage_thresholds[THRESHOLD_COUNT]; /* percent; below 0 where there is none */
    char *erased_coverage_mode;                  /* "zero", "full" or "ignore" */
    char *coverage_dir;                          /* never NULL */

    /* Output */
    GStrv reporter_options; /* each KEY=VALUE, or KEY */
    gboolean json;
    gboolean again, background;
    gboolean show_files;  /* name the test files before running them */
    gboolean debug_stack; /* keep perch's own frames; RunnerSettings.env has PERCH_DEBUG_STACK */
    int watch;            /* 1, 0 or -1, as given. command has taken it into account */
    GStrv reporters;      /* each NAME or NAME=FILE; empty when none was asked for */
    int color;            /* 1, 0, or -1 to decide by the output */
    char *theme;          /* a name or a path */
    gboolean mouse;
    int poll_ms; /* 0 to use inotify */
    char *editor;
    GPtrArray *keys; /* KeyBinding */
} Config;

/* Where the option with this config key was last set: "file:line" or the flag. NULL when it has its
 * default. */
const char *config_origin(const Config *config, const char *key);

/* A line for each setting in force, with its origin. The caller frees it. */
char *config_describe(const Config *config);

/* A JSON Schema for config files, and a completion script. The caller frees them. */
char *config_schema(void);
char *config_completions(const char *shell, GError **error);

/* The text of --help, and the manual's tables in Markdown. The caller frees them. */
char *config_help(void);
char *config_reference(void);
