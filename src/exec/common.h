/* The record of a process that many test files rest on, and that has no job of its own: a kept
 * runner with its global setup, or Node with its preloads. */
#pragma once

#include "exec/recording.h"

typedef struct Common Common;

/* spec's program is left out. */
Common *common_new(Graph *graph, const RecordingSpec *spec);
void common_free(Common *common);

Recording *common_recording(const Common *common);

/* With all that has been seen so far. */
Program *common_program(Common *common);

/* Whether something that the process has used has changed since. */
gboolean common_is_outdated(Common *common);
