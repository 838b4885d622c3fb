/* The command line and environment of a runner's process. */
#pragma once

#include "base/child.h"
#include "config/runners.h"
#include "exec/nodejs.h"

/* It owns its lists. */
typedef ChildSpec Launch;

/* path is the test file, for a command, and otherwise NULL. */
Launch runner_launch(const RunnerSettings *settings, const NodeJs *node, const char *path);
Launch step_launch(const RunnerSettings *settings);
void launch_set_variable(Launch *launch, const char *name, const char *value);
/* A Node that starts as the runner's would, and then exits. */
Launch bare_node_launch(const RunnerSettings *settings, const NodeJs *node);

void launch_clear(Launch *launch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Launch, launch_clear)
