/* Processes that were started ahead, and wait for a test file. */
#pragma once

#include "exec/kept_runner.h"
#include "exec/launch.h"

typedef struct Spares Spares;

typedef struct {
    const NodeJs *node; /* it must outlive them */
    const char *cache_dir;
    gboolean watching, prepares;
} SparesOptions;

/* Of the hooks it uses `log`. */
Spares *spares_new(const SparesOptions *options, const RunnerHooks *hooks);
void spares_free(Spares *spares);

/* Has count processes waiting for these settings. With warm they use the wait to get up to speed,
 * which is a loss when a file is about to need them. */
void spares_fill(Spares *spares, const RunnerSettings *settings, guint count, gboolean warm);

/* A process, which the caller listens to and frees. It is a waiting one if there are more than
 * `reserve` of them, else a new one. */
Worker *spares_take(Spares *spares, const RunnerSettings *settings, guint reserve, GError **error);

/* The same for a job with a process of its own. One that forks waits again afterwards. */
Link *spares_open_link(Spares *spares, const RunnerSettings *settings, guint reserve,
                       GError **error);

/* Whether those that start from now on are to fork, where they can. */
void spares_set_forking(Spares *spares, gboolean forks);
gboolean spares_fork(const Spares *spares, const RunnerSettings *settings);
