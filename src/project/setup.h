/* One way in which a package runs tests: with which runner, which files, and what settings. */
#pragma once

#include "project/setup_types.h"

Setup *setup_new(const SetupPlan *plan, Diagnostics *diagnostics, GError **error);

/* package is the name that its files are shown under. */
Setup *setup_new_command(const Config *config, const CustomRunner *runner, const char *package);

void setup_free(Setup *setup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Setup, setup_free)

/* An empty list that frees the setups added to it. */
GPtrArray *setup_list_new(void);

/* Whether path is no test, because the package ignores it or loads it as a setup file. */
gboolean setup_excludes(const Setup *setup, const char *path);

/* Where its runner would load path among its other files: a number that grows with the spec that
 * names it, and is odd if that is a glob. */
guint setup_place(const Setup *setup, const char *path);

/* For a file that setup found but that imports tool. The setup owns them. */
RunnerSettings *setup_settings_by_import(Setup *setup, Tool tool);
