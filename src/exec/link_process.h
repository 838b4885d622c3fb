/* A job with a process of its own. */
#pragma once

#include "exec/link.h"
#include "exec/worker.h"

/* Takes worker. cancel_signal follows a `cancel`. With exit_counts, a code other than 0 fails the
 * file. */
Link *process_link_new(Worker *worker, int cancel_signal, gboolean exit_counts);

/* When the link is freed, release takes the worker, which is otherwise killed. */
void process_link_lend(Link *link, void (*release)(Worker *worker, gpointer data), gpointer data);
