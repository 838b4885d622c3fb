/* The layers of a RunnerSettings that lie below and above the runner's own config. */
#pragma once

#include "config/config.h"
#include "config/runner_settings.h"
#include "project/diagnostics.h"
#include "project/loaders.h"
#include "script/part.h"

/* The test script's variables and Node arguments. */
void merge_script_settings(RunnerSettings *settings, const Part *call);

/* Those of perch's own settings that apply to tool. They win. Where perch compiles the tests, it
 * then decides what becomes of the loaders of every layer. */
void merge_config_settings(RunnerSettings *settings, const Config *config, Tool tool,
                           LoaderFacts facts);

/* Warns of each option that the user gave and that tool cannot follow. */
void warn_of_inapplicable(const Config *config, Tool tool, Diagnostics *diagnostics);
