/* Turns the loop's coverage into the reports that the user asked for. */
#pragma once

#include "app/commands.h"
#include "loop/loop.h"

typedef struct CoverageOutput CoverageOutput;

typedef enum {
    TABLE_ON_STDOUT,
    TABLE_ON_STDERR,    /* since a program reads stdout */
    TABLE_AFTER_SCREEN, /* and the files are written in a thread */
} TablePlace;

/* Fails on an unknown format, or on a coverage flag without --coverage. loop must outlive it. */
CoverageOutput *coverage_output_new(const Loop *loop, TablePlace place, GError **error);
void coverage_output_free(CoverageOutput *output);

/* Give it each event before the reporters get it, so that the files are there when they say that
 * perch is idle. Returns FALSE, with error set, once a report cannot be written. */
gboolean coverage_output_handle(CoverageOutput *output, const Event *event, GError **error);

/* Writes what is left to write. Call it when the screen has closed. */
gboolean coverage_output_close(CoverageOutput *output, GError **error);

/* Writes the reports that config asks for, at once. */
gboolean coverage_report(const GPtrArray *coverage, const Config *config, TablePlace place,
                         GError **error);

int command_coverage_report(Config *config, const Invocation *invocation, GError **error);
