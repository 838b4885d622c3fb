/* Finds the files that a runner's process reads before perch's code in it can see them being read,
 * and adds them to `startup` in its settings. They need not exist. */
#pragma once

#include "config/runner_settings.h"

/* Those that Node's flags name, in the settings or in node_options, which may be NULL. Also sets
 * `preloads`. */
void startup_add_node_files(RunnerSettings *settings, const char *node_options);

/* For a runner with no config. One that is asked for its test files names these itself. */
void startup_add_env_files(RunnerSettings *settings);
