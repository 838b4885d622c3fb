/* What a package's test script says about how its tests are meant to run. */
#pragma once

#include "project/detect_runner.h"

/* One call of a test runner. */
typedef struct {
    Tool tool;
    GStrv env;       /* NAME=value */
    GStrv node_args; /* of `node ARGS path/to/runner` */
    GStrv args;      /* they may hold SHELL_UNKNOWN */
    char *obstacle;  /* the word that leaves the environment in doubt, or NULL */
} RunnerCall;

/* Follows the `test` entry of scripts, and those that it runs, in the package at dir. Returns at
 * least one RunnerCall: if no runner but perch is called, one with TOOL_NONE. */
GPtrArray *script_interpret(const cJSON *scripts, const char *dir);
