/* The one place that chooses a test file's runner. */
#pragma once

#include "project/packages.h"

/* FALSE under --runner, and for a command's files. */
gboolean pick_follows_imports(const Setup *setup);

/* FALSE for a file in a foreign runner's package that it does not list, unless the file is written
 * for node:test. */
gboolean pick_can_run(const Setup *setup, const char *path);

/* The RunnerSettings of path, which setup found and which imports that tool: one for each of the
 * runner's projects that has it. The caller frees only the array. */
GPtrArray *pick_runner(const Packages *packages, Setup *setup, const char *path, Tool imported);
