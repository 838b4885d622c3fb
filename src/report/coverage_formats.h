/* Coverage in the formats of the istanbul libraries, which Node writes. */
#pragma once

#include "event/file_coverage.h"

typedef struct {
    GStrv reporters;  /* with none, `text` */
    char *root, *dir; /* what paths are shown from, and where the files go */
    gboolean color;
    int columns; /* of the text; 0 for as many as it needs */
} CoverageFormat;

/* Fails on a name that is no format. */
gboolean coverage_check_reporters(char *const *names, GError **error);

/* Whether any of the formats is written to a file. */
gboolean coverage_has_files(const CoverageFormat *format);

/* Writes the files, each whole or not at all, and returns the text to print, which may be empty.
 * It blocks, and may be called from any thread. The caller frees the text. */
char *coverage_write(const GPtrArray *coverage, const CoverageFormat *format, GError **error);
