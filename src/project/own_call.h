/* A test script that calls perch or Tripwire has flags and patterns, which hold for plain `perch`
 * too. */
#pragma once

#include "config/load.h"

/* As config_load, with those words before the user's own. */
Config *own_call_load_config(char *const *argv, GError **error);
