/* Takes what a runner says of its reads and writes, and what the tracer sees of the processes that
 * it starts, into a program. */
#pragma once

#include "base/json.h"
#include "exec/launch.h"
#include "program/inputs.h"

typedef struct Recording Recording;

typedef struct {
    gboolean is_on;
    GStrv ignored; /* perch's own files and folders */
} Tracing;

typedef struct {
    Program *program; /* with its run begun. It must outlive the recording */
    const Tracing *tracing;
    const char *harm; /* from an earlier run, so that this one is not traced; may be NULL */

    /* The tracer has met something that it would change. It may free the recording. */
    GSourceOnceFunc harmed;
    gpointer data;
} RecordingSpec;

Recording *recording_new(const RecordingSpec *spec);
void recording_free(Recording *recording);

/* Tells a runner, in a `run` or a `start`, how to have what it starts traced. */
void recording_describe(const Recording *recording, cJSON *message);

/* Has the whole process traced, in place of that. */
void recording_wrap(Recording *recording, Launch *launch);

/* For a process that started under another recording. why follows "it ". */
void recording_note_gap(Recording *recording, const char *why);

/* Returns whether the message was one of its own. */
gboolean recording_receive(Recording *recording, const cJSON *message);

/* Takes in what the tracer has seen so far. It calls no hook. */
void recording_flush(Recording *recording);

/* The same, when its processes have ended. */
void recording_finish(Recording *recording);

/* The paths written since the last call. The caller frees the array. */
GPtrArray *recording_take_writes(Recording *recording);

/* Why the run must be made again without the tracer, following "it ", or NULL. */
const char *recording_harm(const Recording *recording);
