/* Processes that were started ahead, and wait for a test file. */
#pragma once

#include "exec/kept_runner.h"
#include "exec/launch.h"

typedef struct Spares Spares;

/* node must outlive it. Of the hooks it uses `log`. */
Spares *spares_new(const NodeJs *node, const char *cache_dir, const RunnerHooks *hooks);
void spares_free(Spares *spares);

/* Has count processes waiting for these settings. With warm they use the wait to get up to speed,
 * which is a loss when a file is about to need them. */
void spares_fill(Spares *spares, const RunnerSettings *settings, guint count, gboolean warm);

/* A process, which the caller listens to and frees. It is a waiting one if there are more than
 * `reserve` of them, else a new one. */
Worker *spares_take(Spares *spares, const RunnerSettings *settings, guint reserve, GError **error);
