/* Results as a client gets them, and their way back into a tree. */
#pragma once

#include "base/json.h"
#include "event/event.h"
#include "tree/tree.h"

typedef enum {
    EXTENT_FAILURES, /* in the scope, and the steps that are stale */
    EXTENT_SCOPE,
    EXTENT_ALL_FAILURES, /* whatever the scope */
} Extent;

/* Adds `cwd` and `files`. */
void reply_add_files(cJSON *answer, const Tree *tree, Extent extent);
void reply_add_verdict(cJSON *answer, const Verdict *verdict);

/* Each result gets that run's number. */
void reply_fill_tree(const cJSON *answer, Tree *tree, guint run);

/* Its note is borrowed from answer. */
Verdict reply_verdict(const cJSON *answer);
