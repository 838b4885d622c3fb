/* The last coverage, kept for `perch coverage-report`: a sealed file that holds a JSON array of
 * files in istanbul's format, with paths from the root. */
#pragma once

#include "event/file_coverage.h"

void stored_coverage_save(const char *cache_dir, const char *root, const GPtrArray *coverage,
                          gboolean is_private);

/* Closes to everyone else what is already stored. */
void stored_coverage_make_private(const char *cache_dir);

/* NULL when there is none that can be read. */
GPtrArray *stored_coverage_load(const char *cache_dir, const char *root);
