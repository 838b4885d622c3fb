/* The latest lines of some text, each with where it came from. The oldest go once there are many,
 * so memory stays bounded however much arrives. */
#pragma once

#include "event/event.h"

typedef struct {
    TestId node; /* 0 for perch's own */
    guint epoch; /* of node's file, when it was written */
    LogLevel level;
    gint64 time_s;
    const char *file; /* interned: where the call that wrote it stands; may be NULL */
    guint line;
} Origin;

typedef struct {
    Origin origin;
    gboolean unfinished; /* no newline has come yet */
    guint repeats;       /* how often it came again at once */
    char text[];
} TranscriptLine;

typedef struct {
    GPtrArray *lines; /* TranscriptLine, oldest first */
    gsize bytes;
    guint64 dropped; /* lines */
} Transcript;

void transcript_init(Transcript *transcript);
void transcript_destroy(Transcript *transcript);
void transcript_clear(Transcript *transcript);

/* Text that follows an unfinished line from the same node joins it. Very long lines are split. */
void transcript_add(Transcript *transcript, Origin origin, const char *text);
