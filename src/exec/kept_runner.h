/* A runner's process that stays alive and takes many jobs. It starts on first use, and again after
 * it has died. See "Kept runners" in docs/dev/protocol.md. */
#pragma once

#include "base/hash.h"
#include "exec/common.h"
#include "exec/link.h"
#include "exec/worker.h"

typedef struct KeptRunner KeptRunner;

typedef struct {
    void (*log)(const char *text, gpointer data); /* a line for the runner log */

    /* The rest may be NULL. */
    void (*unasked)(const cJSON *message, gpointer data); /* that is about no job */
    void (*moved)(gpointer data); /* something that the loop may be waiting for has happened */
    gpointer data;
} RunnerHooks;

/* Of a runner that has a global setup and teardown for each run. */
typedef enum {
    RUN_SETUP_DOWN,
    RUN_SETUP_STARTING,
    RUN_SETUP_UP,
    RUN_SETUP_STOPPING,
} RunSetupState;

/* listed is the runner's answer, or has an `error` that says why there is none. sources hashes the
 * config files that it names. */
typedef void (*ListedFunc)(const cJSON *listed, Hash sources, gpointer data);

/* graph and tracing are borrowed. Without a graph, nothing is recorded of it. */
KeptRunner *kept_runner_new(const char *name, const RunnerHooks *hooks, Graph *graph,
                            const Tracing *tracing);

/* Its links have been freed. The process is left to finish its teardown, which child_wait_for_all
 * waits for. No hook is called afterwards. */
void kept_runner_free(KeptRunner *kept);

const char *kept_runner_name(const KeptRunner *kept);
const char *kept_runner_dir(const KeptRunner *kept);

/* How to start it, with its `start` message; both are copied. If they or `version` differ from
 * before, a running process is replaced. A replacement waits for the old one's teardown. */
void kept_runner_configure(KeptRunner *kept, const ChildSpec *spec, const cJSON *start,
                           Hash version);

/* done is called once and later, unless kept is freed first. One request at a time. A process whose
 * config files have changed is replaced first. */
void kept_runner_list(KeptRunner *kept, ListedFunc done, gpointer data);

/* Has an idle process go, to free its memory. Until it is started again or told to forget it, its
 * last list is its answer. One that has files outside its folder stays. */
void kept_runner_rest(KeptRunner *kept);
gboolean kept_runner_is_resting(const KeptRunner *kept);
void kept_runner_forget_list(KeptRunner *kept);

/* What its process has used for no single job, as in a global setup. May be NULL. */
Program *kept_runner_common(KeptRunner *kept);

/* Has its process go if one of those has changed. */
void kept_runner_verify(KeptRunner *kept);

/* Does nothing while there is no process. */
void kept_runner_tell(KeptRunner *kept, const cJSON *message);

/* Fails, with the last cause, once it has twice in a row failed to start. `open` is the message of
 * that name for the present run, which a process gets before its first job in it. May be NULL. */
Link *kept_runner_open_link(KeptRunner *kept, const cJSON *open, GError **error);

/* The present run is over. is_followed says that the next has begun, so `close` is not yet due. */
void kept_runner_end_run(KeptRunner *kept, gboolean is_followed);
RunSetupState kept_runner_setup_state(const KeptRunner *kept);

/* Something has changed, so it may start now. */
void kept_runner_forget_failures(KeptRunner *kept);

/* Tells the process, if there is one, to run its teardown and go. */
void kept_runner_tear_down(KeptRunner *kept);
gboolean kept_runner_is_tearing_down(const KeptRunner *kept);

/* Why it fails the run though no file does, as for a coverage threshold or the last teardown, or
 * NULL. The caller frees it. */
char *kept_runner_teardown_failure(const KeptRunner *kept);

/* What it has yet to do that a caller is waiting for, as in "list its test files", or NULL. */
const char *kept_runner_awaited(const KeptRunner *kept);
