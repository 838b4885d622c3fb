/* Finds the literal imports in esbuild's output, which spells each kind in just one way.
 *
 * It need not be perfect. An import that it misses is asked for when the test runs, and one that it
 * imagines, inside a string, at worst reruns a test too often. */
#pragma once

#include "compile/source_map.h"

typedef struct {
    char *specifier;
    gboolean is_require;
    Position position; /* in the source */
} Import;

/* Appends an Import for each, once per specifier and kind. code is valid UTF-8. */
void imports_scan(const char *code, const SourceMap *map, GArray *imports);
