/* Every process that runs tests, of whatever runner. */
#pragma once

#include "exec/kept_runner.h"
#include "exec/launch.h"
#include "exec/step_process.h"

typedef struct Pool Pool;

typedef struct {
    const NodeJs *node;
    Hash installed; /* a process may have loaded packages, so a change to this replaces them all */
    const char *root, *cache_dir;
    guint jobs;
    gboolean watching, ci;
    const cJSON *server; /* the options of the targets, for their `start` */
    Tracing tracing;
    gboolean forks, prepares;
} PoolOptions;

/* Configure it before use. The graph must outlive it. With none, it can only list files. */
Pool *pool_new(const RunnerHooks *hooks, Graph *graph);

/* Free its links first. KeptRunner runners go on to their teardown, which child_wait_for_all waits
 * for.
 */
void pool_free(Pool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pool, pool_free)

/* The options are copied. */
void pool_configure(Pool *pool, const PoolOptions *options);

const Tracing *pool_tracing(const Pool *pool);

/* Replaces every process. */
void pool_restart(Pool *pool);

/* Replaces those that have used something which has changed since, other than for a job. */
void pool_verify(Pool *pool);

/* Whether what Node's preloads read under these settings is known. If not, `moved` follows. */
gboolean pool_knows_preloads(Pool *pool, const RunnerSettings *settings);

/* Whether a kept runner has written path other than for a job, as in a global setup. */
gboolean pool_wrote(const Pool *pool, const char *path);

/* Lends a program what the processes of these settings have used other than for a job. */
void pool_lend(Pool *pool, const RunnerSettings *settings, Program *program);

/* Starts processes ahead, for a runner that can use them. See spares_fill. */
void pool_fill(Pool *pool, const RunnerSettings *settings, guint count, gboolean warm);

/* Whether such processes come back after each job, so that none has to take their place. */
gboolean pool_forks(const Pool *pool, const RunnerSettings *settings);

/* Asks a kept runner for its test files. See kept_runner_list. */
void pool_list(Pool *pool, const RunnerSettings *settings, ListedFunc done, gpointer data);

/* Ends the kept runners other than those of these RunnerSettings. */
void pool_keep_only(Pool *pool, const GPtrArray *settings);

gboolean pool_has_kept(const Pool *pool);

/* What the step of these settings has started, or NULL. Its next job goes on with that, unless it
 * has been forgotten, which kills it. */
StepProcess *pool_step_process(const Pool *pool, const RunnerSettings *settings);
void pool_forget_step(Pool *pool, const RunnerSettings *settings);

/* Dismisses the processes of every step, and returns whether all are gone. */
gboolean pool_dismiss_steps(Pool *pool);

/* Tells every kept runner to run its teardown and go. The hook `moved` follows for each. */
void pool_tear_down(Pool *pool);
gboolean pool_is_tearing_down(const Pool *pool);

/* A run of the files at these paths begins, and the one before it is over. */
void pool_open_run(Pool *pool, const GPtrArray *paths);

/* The run is over, and none follows it yet. */
void pool_close_run(Pool *pool);

/* Of the kept runners that set up for each run: whether one has yet to finish tearing down, and
 * whether one is running its setup or teardown just now. */
gboolean pool_has_run_setup(const Pool *pool);
gboolean pool_is_in_global_hook(const Pool *pool);

/* Why a runner's last teardown failed, or NULL. The caller frees it. */
char *pool_teardown_failure(const Pool *pool);

/* What a list or a job is waiting for, as in "Vitest to start", or NULL. The caller frees it. */
char *pool_describe_wait(const Pool *pool);

/* The title of that runner, or NULL. */
const char *pool_awaited_runner(const Pool *pool);

/* Runners that have failed to start get another try. */
void pool_forget_failures(Pool *pool);

/* Adds variables, as NAME=value, for the tests of one package or, with an empty dir, of all. NULL
 * takes them away again. */
void pool_set_variables(Pool *pool, const char *dir, char *const *variables);

/* As a dir, these are for all tests too. */
#define POOL_SERVER_VARIABLES "server"

/* Sends message to the kept runner of these settings, if there is one. */
void pool_send(Pool *pool, const RunnerSettings *settings, const cJSON *message);

/* The links opened so far for files that share a process are all that it gets. */
void pool_go(Pool *pool);

void pool_tell_changes(Pool *pool, const GPtrArray *paths);

/* The way to run one file, which leaves `reserve` waiting processes for others. */
Link *pool_open_link(Pool *pool, const RunnerSettings *settings, const char *path, guint worker_id,
                     guint reserve, Recording *recording, GError **error);
