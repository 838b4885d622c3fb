/* From a runner's error to a Failure, with the user's own frames and a code frame. */
#pragma once

#include "base/json.h"
#include "event/result.h"

/* error is as in docs/dev/protocol.md, and may be NULL. */
Failure *failure_from_runner(const cJSON *error);

/* Points failure at a place, and reads its code frame. */
void failure_set_place(Failure *failure, const char *file, guint line, guint column);

/* Reads the frames from its stack again, with or without perch's own. */
void failure_read_frames(Failure *failure, gboolean with_own);
