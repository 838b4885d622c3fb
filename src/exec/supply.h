/* Supplies one job with emitted modules, and remembers which, so that its positions are mapped by
 * the code that really ran. See "Emitted modules" in docs/protocol.md. */
#pragma once

#include "base/json.h"
#include "program/program.h"

typedef struct Supply Supply;

/* program is loaded. With with_maps each module carries its source map, for a debugger. */
Supply *supply_new(Program *program, gboolean with_maps);
void supply_free(Supply *supply);

/* Adds `modules` to a `run`. The message borrows from the supply. */
void supply_add_modules(Supply *supply, cJSON *message);

/* The answer to an `import`, or NULL while something is compiling; ask again after the graph's
 * `compiled`. */
cJSON *supply_answer_import(Supply *supply, const cJSON *request);

cJSON *supply_answer_locate(const Supply *supply, const cJSON *request);

Position supply_locate(const Supply *supply, const char *path, Position reported);
