/* The maps with one `*` in their keys: tsconfig's `paths`, and a package's `exports` and
 * `imports`. */
#pragma once

#include "base/json.h"

/* The value whose key fits name best, or NULL. *star gets what the `*` stood for, which may be
 * empty, and the caller frees it. */
const cJSON *subpath_match(const cJSON *map, const char *name, char **star);

/* What name (".", "./x" or "#x") maps to under Node's default conditions, or NULL. The caller frees
 * it. */
char *subpath_target(const cJSON *map, const char *name, gboolean is_require);
