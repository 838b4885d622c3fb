/* The project's own TypeScript as a kept child, for whole-program emit. It starts on first use.
 * src/host/typecheck/emitter.ts says what requests and answers hold. */
#pragma once

#include "base/json.h"

typedef struct Tsc Tsc;

/* Called once for each request, in order, and never before tsc_send returns. If the child is lost,
 * the answer has only an `error`. It may send more, but not free the Tsc. */
typedef void (*TscFunc)(const cJSON *answer, gpointer request_data);

/* node is NULL for the first on PATH. */
Tsc *tsc_new(const char *node, const char *root, TscFunc answered);

/* Requests under way get no answer. */
void tsc_free(Tsc *tsc);

void tsc_send(Tsc *tsc, const cJSON *request, gpointer request_data);
