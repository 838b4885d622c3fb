/* Which files count for coverage: the scripts that --coverage-src names, else those under the src/
 * of each package that has tests. Tests, their setup files and declaration files never do. */
#pragma once

#include "base/hash.h"
#include "project/project.h"

typedef struct CoverageSources CoverageSources;

/* Walks the disk. test_files holds TestFile, and setup_files further paths that do not count. */
CoverageSources *coverage_sources_find(const Config *config, const GPtrArray *test_files,
                                       const GPtrArray *setup_files);
void coverage_sources_free(CoverageSources *sources);

/* Sorted, and ended by NULL. */
char *const *coverage_sources_paths(const CoverageSources *sources);
gboolean coverage_sources_have(const CoverageSources *sources, const char *path);

/* Whether path is a file that another walk could add. */
gboolean coverage_sources_lack(const CoverageSources *sources, const char *path);

/* Of the patterns, since tests have to run again when those change. */
Hash coverage_sources_rule(const CoverageSources *sources);

/* About the patterns that match nothing, or are no globs. Ended by NULL. */
char *const *coverage_sources_warnings(const CoverageSources *sources);
