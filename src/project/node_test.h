/* What the arguments of `node --test` mean to perch. */
#pragma once

#include "config/runner_settings.h"
#include "project/search.h"

/* Sets in settings what the flags say, and returns the other words, which name test files. The
 * caller frees them. */
GStrv node_test_apply(char *const *args, RunnerSettings *settings);

/* A sentence on the first flag that perch cannot follow, or NULL. The caller frees it. */
char *node_test_find_obstacle(char *const *args, gboolean has_own_global_setup);

/* Whether the Node of that version looks for TypeScript files too. */
gboolean node_test_takes_typescript(const RunnerSettings *settings, guint major, guint minor);

/* Whether a flag sets a threshold of coverage. */
gboolean node_test_has_threshold(char *const *args);

/* Adds a Search for each of those words, or one for Node's own default when there are none. */
gboolean node_test_add_searches(GPtrArray *searches, char *const *specs, const char *dir,
                                gboolean takes_typescript, GError **error);
