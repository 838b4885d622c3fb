/* The modules that make Node read TypeScript. perch stands in for those that compile as it does,
 * since a second compiler would cost time. The others really run. */
#pragma once

#include "config/config.h"
#include "config/runner_settings.h"

/* Whether the value of this flag of Node's is a module to load. */
gboolean loader_flag_loads(const char *flag);

/* The name of the flag that args start with, which the caller frees. *value is what follows its
 * "=", or else the next argument, which may be NULL. */
char *loader_split_flag(char *const *args, const char **value);

typedef struct {
    gboolean is_called; /* the script calls the runner, so Node's own rules hold without a loader */
    gboolean needs_own; /* not even a loader that is esbuild can be replaced */
    gboolean
        requires_modules; /* the runner tries `require` on the files of a package of ES modules */
} LoaderFacts;

/* Sets `loading`, and takes the loaders that perch replaces out of the settings. */
void loaders_settle(RunnerSettings *settings, const Config *config, LoaderFacts facts);

/* Takes out every one, for tests that run where only perch's emit can. */
void loaders_replace_all(RunnerSettings *settings);
