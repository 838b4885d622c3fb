/* Which of perch's options mean something to which runner. */
#pragma once

#include "config/config.h"
#include "project/detect_runner.h"

/* key is an option's config key. */
gboolean option_applies_to(const char *key, Tool tool);

/* Warns of each option that the user gave and that tool cannot follow. */
void warn_of_inapplicable(const Config *config, Tool tool, Diagnostics *diagnostics);
