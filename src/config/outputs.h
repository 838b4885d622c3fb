/* The files and folders that perch itself writes while tests run. */
#pragma once

#include "config/config.h"

/* Absolute paths. The caller frees them. */
GStrv config_list_outputs(const Config *config);
