/* The steps that are to run, each as a file of the project: its package's package.json. */
#pragma once

#include "project/discovery.h"

/* Returns the RunnerSettings of each. *left_out counts those that --no-steps has cost. */
GPtrArray *step_files_choose(const Config *config, const Packages *packages,
                             const Discovery *discovery, guint *left_out);
