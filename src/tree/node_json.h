/* Nodes and failures as JSON. The events, `perch list --json` and the browser's panel all use these
 * names and values, and each takes the fields that it needs. */
#pragma once

#include "base/json.h"
#include "tree/tree.h"

typedef enum {
    FIELD_ID = 1 << 0,
    FIELD_KIND = 1 << 1,
    FIELD_TITLE = 1 << 2,
    FIELD_PATH = 1 << 3,   /* `file`, and `path`: the titles that lead to it */
    FIELD_LINE = 1 << 4,   /* if it is known */
    FIELD_STATUS = 1 << 5, /* of its last result */
    FIELD_STATE = 1 << 6,  /* `state` and `failing`, as its row shows them */
    FIELD_PROJECT = 1 << 7,
    FIELD_RUNNER = 1 << 8,
    FIELD_DURATION = 1 << 9,
    FIELD_ATTEMPTS = 1 << 10, /* `cached`, `flaky` and `attempts` */
    FIELD_OUTPUT = 1 << 11,
    FIELD_ERRORS = 1 << 12,
    FIELD_EXCERPTS = 1 << 13, /* each error has its code frame */
    FIELD_CHILDREN = 1 << 14, /* those that are shown, with the same fields */
} NodeFields;

/* node is a file, or lies within one. Paths are relative to the tree's working directory. */
void node_json_add(cJSON *object, const Tree *tree, const Node *node, NodeFields fields);

/* Adds each of the node's failures to an array. */
void node_json_add_errors(cJSON *errors, const Tree *tree, const Node *node, NodeFields fields);
