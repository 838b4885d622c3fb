/* A child that speaks the runner protocol: its bytes become messages, and its output text. */
#pragma once

#include "base/child.h"
#include "base/json.h"

typedef struct Worker Worker;

/* Any of these may free the worker. */
typedef struct {
    void (*received)(const cJSON *message, gpointer data);
    void (*printed)(const char *text, gpointer data); /* valid UTF-8 */

    /* It is of no more use. how follows "The process ": "was killed by SIGSEGV". code is its exit
     * code, or -1. */
    void (*lost)(const char *how, int code, gpointer data);
} WorkerHooks;

Worker *worker_start(const ChildSpec *spec, GError **error);

/* Kills it, with its descendants. */
void worker_free(Worker *worker);

/* Replaces whoever listened before. */
void worker_listen(Worker *worker, const WorkerHooks *hooks, gpointer data);

void worker_send(Worker *worker, const cJSON *message);
void worker_signal(Worker *worker, int number);

/* Delivers the messages, or the output, that it has written so far. */
void worker_flush_messages(Worker *worker);
void worker_flush_output(Worker *worker);

/* The end of what it printed, which may say why it died. */
const char *worker_last_output(const Worker *worker);

/* A process that forks a child for each job is `lost` to each job as that child ends. This returns
 * whether that is all that has happened, so that it can take another. */
gboolean worker_renew(Worker *worker);

/* Whether it was to fork, and has said that it cannot. */
gboolean worker_has_refused_fork(const Worker *worker);
