/* The runners that perch drives by their command lines, with a process for each file. */
#pragma once

#include "project/setup_types.h"

/* Fills in the searches and the command of a setup whose script calls one. It sets the obstacle
 * if the call is one that only the runner itself can make. */
gboolean other_runner_read(Setup *setup, const SetupPlan *plan, Diagnostics *diagnostics,
                           GError **error);
