/* Gets a command its answer from the watching perch, and starts one in the background if there is
 * none. A background perch that does not suit the caller makes way for one that does. */
#pragma once

#include "app/commands.h"

/* NULL if no watch can give an answer that is the caller's. The caller frees it. */
cJSON *asking_answer(const Config *config, const Invocation *invocation, const char *method);
