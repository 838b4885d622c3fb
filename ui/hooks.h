/* What the screen asks of the engine. */
#pragma once

#include "base/json.h"
#include "event/command.h"
#include "event/event.h"
#include "tree/tree.h"

typedef struct {
    CommandFunc send;
    JudgeFunc judge;

    /* See event/explanation.h. May return NULL. It is borrowed until the next call. */
    const cJSON *(*describe)(const Node *test, gpointer data);

    /* The lines, as guint from 1, in which a file differs from HEAD. The caller frees them. */
    GArray *(*list_changed_lines)(const char *path, gpointer data);
    gpointer data;
} ScreenHooks;
