/* The rule that is always right: a file whose record has a gap is outdated by any change in the
 * project that could matter. This decides which changes could. What such a file's own processes
 * write looks like a save, so a change during a run is judged once the run is over. */
#pragma once

#include "loop/changes.h"

typedef struct Loose Loose;

typedef struct {
    Graph *graph;
    Git *git;
    Files *files;
    Changes *changes;
    Watching *watching;
} LooseParts;

Loose *loose_new(const LooseParts *parts);
void loose_free(Loose *loose);

/* Call it before the graph has heard of the paths. may_be_tests says that a test may have made the
 * change. Returns whether some file may be affected. */
gboolean loose_note(Loose *loose, const GPtrArray *paths, gboolean may_be_tests);

/* Judges the changes that tests may have made. Returns whether a file has become a suspect. */
gboolean loose_settle(Loose *loose);

/* Whether there are any to judge. */
gboolean loose_has_doubts(const Loose *loose);
