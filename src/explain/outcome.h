/* Reads what one experiment has shown. */
#pragma once

#include "base/json.h"
#include "explain/diagnosis.h"
#include "tree/tree.h"

/* subject is the test or the error as it is recorded, and tree holds the experiment's results.
 * Sets *failure, which may be NULL, to the one that came nearest. */
Outcome outcome_of(const Node *subject, const Tree *tree, const Failure **failure);

/* The frames, with their lines of code, of the one among the `thrown` messages that became failure.
 * NULL if none did. The caller frees them. */
cJSON *outcome_frames(const cJSON *thrown, const Failure *failure);
