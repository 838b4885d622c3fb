/* Which runner a test file is written for, by what it imports. */
#pragma once

#include "project/detect_runner.h"

/* TOOL_NONE if the start of the file imports no runner's test functions, or cannot be read. */
Tool imports_of_file(const char *path);
Tool imports_of_text(const char *text);
