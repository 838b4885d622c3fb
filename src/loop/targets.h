/* Where the built-in runner's tests run. Away from Node they go to a kept runner that loads the
 * same emit, so a target is only another RunnerSettings for the same file. */
#pragma once

#include "loop/core.h"

typedef struct Targets Targets;

Targets *targets_new(void);
void targets_free(Targets *targets);

/* The name, which is static, to begin with. Asking for a page implies `browser`, unless a target
 * was given. */
const char *targets_first(const Config *config);

/* NULL means the next one. An unknown name does nothing. Returns whether the target is new. */
gboolean targets_set(Loop *loop, const char *name);

/* Each returns a reference. */
RunnerSettings *targets_settings(Loop *loop, const RunnerSettings *settings);
RunnerSettings *targets_server_settings(const Loop *loop);

gboolean targets_want_server(const Loop *loop);
