/* A package's Mocha settings, and what they mean to perch. */
#pragma once

#include "config/config.h"
#include "config/runner_settings.h"
#include "project/detect_runner.h"
#include "project/diagnostics.h"
#include "project/mocha_options.h"
#include "project/search.h"
#include "script/part.h"

/* Gathers the options in Mocha's order: the script's arguments, MOCHA_OPTIONS, .mocharc.*, then the
 * `mocha` key. Returns a list of MochaOption. *source, which is borrowed, names the first file that
 * has Mocha settings, or is NULL when the package does not use Mocha. */
GPtrArray *mocha_read(const Config *config, const Manifest *manifest, const Part *call,
                      Diagnostics *diagnostics, const char **source, GError **error);

/* Sets in settings all that the options say, but not which files are tests. */
gboolean mocha_apply(const GPtrArray *options, RunnerSettings *settings, Diagnostics *diagnostics,
                     GError **error);

/* The same for what holds only where the script calls Mocha, by the program of that name. */
void mocha_apply_call(const GPtrArray *options, const char *program, RunnerSettings *settings);

/* Whether the Mocha that is installed for dir tries `require` on an ES module before `import`. */
gboolean mocha_requires_modules(const char *dir);

/* A sentence on the first option that only Mocha itself has, or NULL. The caller frees it. */
char *mocha_find_obstacle(const GPtrArray *options);

/* Adds each Search to searches, and each Glob to ignore. is_called says that the test script runs
 * Mocha itself. */
gboolean mocha_add_searches(const GPtrArray *options, const char *dir, gboolean is_called,
                            GPtrArray *searches, GPtrArray *ignore, GError **error);

/* The files that a folder given by the user stands for. The caller frees them. */
GStrv mocha_folder_globs(const GPtrArray *options);
