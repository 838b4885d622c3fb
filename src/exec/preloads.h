/* What Node's own preloads read: the modules of --require and --import, which run before any code
 * of perch's. A Node that only loads them is traced, once for each way of starting it. */
#pragma once

#include "exec/common.h"

typedef struct Preloads Preloads;

/* Each is borrowed. probed is called when an answer has come. */
Preloads *preloads_new(Graph *graph, const Tracing *tracing, GSourceOnceFunc probed, gpointer data);
void preloads_free(Preloads *preloads);

/* The record for these settings, which have preloads. NULL until Node has ended. */
Program *preloads_find(Preloads *preloads, const RunnerSettings *settings, const NodeJs *node);

/* Whether a process that has started may hold something that has changed since. */
gboolean preloads_are_outdated(const Preloads *preloads);
