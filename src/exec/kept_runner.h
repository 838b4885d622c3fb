/* A runner's process that stays alive and takes many jobs. It starts on first use, and again after
 * it has died. See "KeptRunner runners" in docs/protocol.md. */
#pragma once

#include "base/hash.h"
#include "exec/link.h"
#include "exec/worker.h"

typedef struct KeptRunner KeptRunner;

typedef void (*LogFunc)(const char *text, gpointer data);

/* listed is the runner's answer, or has an `error` that says why there is none. sources hashes the
 * config files that it names. */
typedef void (*ListedFunc)(const cJSON *listed, Hash sources, gpointer data);

typedef void (*MessageFunc)(const cJSON *message, gpointer data);

/* unasked gets the messages that are about no job, and may be NULL. */
KeptRunner *kept_runner_new(const char *name, LogFunc log, MessageFunc unasked, gpointer data);

/* Its links have been freed. The process is left to finish its teardown, which child_wait_for_all
 * waits for. */
void kept_runner_free(KeptRunner *kept);

const char *kept_runner_name(const KeptRunner *kept);

/* Ends the process, turning the main loop meanwhile. Returns why its teardown failed, or NULL. The
 * caller frees it. */
char *kept_runner_tear_down(KeptRunner *kept);

/* How to start it, with its `start` message; both are copied. If they or `version` differ from
 * before, a running process is replaced. A replacement waits for the old one's teardown. */
void kept_runner_configure(KeptRunner *kept, const ChildSpec *spec, const cJSON *start,
                           Hash version);

/* done is called once and later, unless kept is freed first. One request at a time. A process whose
 * config files have changed is replaced first. */
void kept_runner_list(KeptRunner *kept, ListedFunc done, gpointer data);

/* Each does nothing while there is no process. */
void kept_runner_tell(KeptRunner *kept, const cJSON *message);
void kept_runner_tell_changes(KeptRunner *kept, const GPtrArray *paths);

Link *kept_runner_open_link(KeptRunner *kept);
