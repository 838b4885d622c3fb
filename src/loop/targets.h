/* Where the built-in runner's tests run, and the server that the browser's need. Away from Node
 * they go to a kept runner that loads the same emit, so a target is only other RunnerSettings for
 * the same file. */
#pragma once

#include "base/wakeup.h"
#include "config/config.h"
#include "event/publisher.h"
#include "exec/pool.h"

typedef struct Targets Targets;

/* config gives the first target. Asking for a page implies `browser`, unless a target was given. */
Targets *targets_new(const Config *config, gboolean watching, Pool *pool, Publisher *publisher,
                     Wakeup *wakeup);

/* After the pool. */
void targets_free(Targets *targets);

/* Static. */
const char *targets_current(const Targets *targets);

/* NULL means the next one. Returns FALSE for an unknown name. */
gboolean targets_set(Targets *targets, const char *name);

/* Call it after each scan, which may have replaced the runners, and each change of target. It
 * starts the server if that is wanted. config is borrowed until the next call. */
void targets_configure(Targets *targets, const Config *config);

/* Returns a reference. */
RunnerSettings *targets_settings(Targets *targets, const RunnerSettings *settings);

/* No test may start while the server is awaited. The wakeup follows. */
gboolean targets_await_server(const Targets *targets);

/* Why a single run's server did not start, or NULL. */
const char *targets_server_failure(const Targets *targets);

/* Takes the server's address and notices from what a kept runner says of its own accord. */
void targets_receive(Targets *targets, const cJSON *message);
void targets_tell_server(const Targets *targets, const cJSON *message);
