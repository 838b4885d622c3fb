/* The one JSON form of a failure: runners send it, the events and the browser's panel get it, and
 * `perch merge` reads it back. */
#pragma once

#include "base/json.h"
#include "event/result.h"

/* The failure has a place, whose file is written relative to base. The caller deletes the result.
 */
cJSON *failure_to_json(const Failure *failure, const char *base);

/* error may be NULL. Texts past the limit lose their middle. A relative `file` is taken from base,
 * or left out if base is NULL. The frames and the code frame are not filled in. */
Failure *failure_from_json(const cJSON *error, const char *base);
