/* Runs a program to its end for what it prints. The call blocks, and may come from any thread. */
#pragma once

#include "base/json.h"

typedef struct {
    char *const *argv;
    const char *dir;
    char *const *env;  /* NULL for perch's own */
    const char *input; /* for its stdin; may be NULL */
    const char *what;  /* follows "Waiting for ": "Node to load perch.config.js" */
    guint deadline_s;
} Question;

typedef struct {
    int code; /* as a shell gives it */
    char *out, *err;
} Answer;

void answer_clear(Answer *answer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Answer, answer_clear)

/* Fails when it cannot be started, and with PERCH_ERROR_LATE when it had to be killed. A slow wait
 * is named on stderr, unless the call is a task's, whose owner does that. */
gboolean ask_program(const Question *question, Answer *answer, GError **error);

/* Puts a question to a bundle in libexec: JSON on its stdin, and JSON back on its stdout. node is a
 * path, or a name to find on PATH. An answer that has `error` is a failure with that text. */
cJSON *ask_bundle(const char *node, const char *bundle, const cJSON *request, const char *what,
                  GError **error);
