/* The runners that perch has: how each is recognised, started and told the options. Each is a row
 * in runners.c. */
#pragma once

#include "config/runner_settings.h"

/* What a package may use to run its tests. Each names a row; the rows after them are runners that
 * only perch chooses. */
typedef enum {
    TOOL_NONE, /* no runner is named, or perch itself is */
    TOOL_MOCHA,
    TOOL_NODE,
    TOOL_VITEST,
    TOOL_JEST,
    TOOL_OTHER,   /* a row of project/other_runners.c, which runs as a command */
    TOOL_COMMAND, /* the last */
    TOOL_COUNT,
} Tool;

typedef enum {
    PROCESS_WAITING,  /* one a file, started ahead */
    PROCESS_KEPT,     /* one a package, for all its files */
    PROCESS_PER_FILE, /* the user's own command */
} ProcessKind;

typedef enum {
    RUNNER_USES_EMIT = 1 << 0, /* it loads the modules that perch compiled */
    RUNNER_IS_OWN = 1 << 1,    /* perch's harness on Node, which has targets and Mocha's fixtures */
    RUNNER_IS_TARGET = 1 << 2, /* that harness elsewhere, in place of the project's choice */
    RUNNER_SERVES_PAGE = 1 << 3,   /* one process serves every package */
    RUNNER_TELLS_INPUTS = 1 << 4,  /* all of them, so that --cached can reuse a pass */
    RUNNER_CHECKS_TYPES = 1 << 5,  /* its files are tsconfigs */
    RUNNER_SPACES_TITLES = 1 << 6, /* in a case's key, as Jest does */
    RUNNER_IS_FOREIGN = 1 << 7,    /* the project's own copy, which lists the test files */
    RUNNER_RETRIES = 1 << 8,       /* by itself. Otherwise each try is another job */
    RUNNER_TAKES_ARGS = 1 << 9,
    RUNNER_REPEATS = 1 << 10,     /* likewise */
    RUNNER_EXPERIMENTS = 1 << 11, /* it takes the `experiment` of a `run` */
} RunnerTrait;

/* How a package shows that it uses a runner. Here and below, a list ends with NULL, and what does
 * not apply is left out. */
typedef struct {
    const char *programs[6];   /* that a test script calls */
    const char *chores[4];     /* their commands that run no tests */
    const char *module;        /* that its tests import */
    const char *manifest_key;  /* of its settings in package.json */
    const char *configs[3];    /* the stems of its config files, the strongest first */
    const char *shared_config; /* one that counts only if the package depends on the runner */
} RunnerSigns;

/* A foreign runner's command line. */
typedef struct {
    const char *shuffle, *seed; /* the next three are given as FLAG=value */
    const char *retries, *allow_only;
} RunnerFlags;

typedef struct {
    const char *name;
    ProcessKind process;
    const char *bundle; /* of the host, which Node runs; NULL for a command */
    guint traits;       /* RunnerTrait */
    const char *title;  /* as its makers write it */
    const char *sample; /* a first test to write */
    RunnerSigns signs;
    RunnerFlags flags;
    const char *env_files[5]; /* that it reads even without a config */
} Runner;

/* Mocha and none both have the runner "builtin". */
const Runner *tool_runner(Tool tool);

/* A name that perch does not have is a command's. */
Tool tool_for_runner(const char *name);
gboolean tool_has(Tool tool, RunnerTrait trait);

/* The name, or that in the settings, is one of the table's. */
const Runner *runner_named(const char *name);
const Runner *runner_of(const RunnerSettings *settings);
gboolean runner_has(const RunnerSettings *settings, RunnerTrait trait);
