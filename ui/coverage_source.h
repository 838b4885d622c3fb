/* The pane that shows a source file with what of it did not run. */
#pragma once

#include "event/file_coverage.h"
#include "ui/pane.h"

typedef struct {
    Pane pane;
    FileCoverage *file; /* may be NULL */
    char *text;         /* cut into the lines */
    GArray *lines;
    const char *problem; /* why there are no lines */
    int pan;             /* columns */
} CoverageSource;

/* Reads the file unless it is the one shown. Another path opens at the first of its changed lines
 * that did not run, or else at the first of them, or else at its first gap. changed holds their
 * numbers, and may be NULL. */
void coverage_source_show(CoverageSource *source, const FileCoverage *file, const GArray *changed);
void coverage_source_clear(CoverageSource *source);
void coverage_source_draw(CoverageSource *source, const Theme *theme, Rect frame, const char *title,
                          gboolean focused);

/* Moves to the next gap, or the one before, and wraps. Returns FALSE if there is none. */
gboolean coverage_source_step(CoverageSource *source, int step);
