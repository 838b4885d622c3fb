/* --type-check. Each tsconfig in force for the test files counts as one more file, whose runner is
 * the project's TypeScript and whose errors are rows. It is in every scope, takes no job's place,
 * and passes without running while the record of its last clean check holds. */
#pragma once

#include "project/project.h"

/* Adds a TestFile for each such tsconfig to files, keeping them sorted. */
void type_check_add_files(const Config *config, GPtrArray *files);

/* Says what to install if one of those files has no TypeScript, else NULL. The caller frees it. */
char *type_check_find_lack(const GPtrArray *files);
