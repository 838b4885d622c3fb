/* What the arguments of `node --test` mean to perch. */
#pragma once

#include "config/runner_settings.h"
#include "project/search.h"

/* Sets in settings what the flags say, and returns the other words, which name test files. The
 * caller frees them. */
GStrv node_test_apply(char *const *args, RunnerSettings *settings);

gboolean node_test_has_global_setup(char *const *args);

/* Whether a flag sets a threshold of coverage. */
gboolean node_test_has_threshold(char *const *args);

/* Adds a Search for each of those words, or one for Node's own default when there are none. */
gboolean node_test_add_searches(GPtrArray *searches, char *const *specs, const char *dir,
                                GError **error);
