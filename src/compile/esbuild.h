/* esbuild as a kept child. It starts on first use, and is replaced if it dies. */
#pragma once

#include "base/json.h"

typedef struct Esbuild Esbuild;

/* response is esbuild's own: `code`, `map`, `errors` and `warnings`, or `error` when the request
 * itself failed. */
typedef void (*EsbuildFunc)(const cJSON *response, gpointer data);

Esbuild *esbuild_new(void);

/* Requests under way get no answer. */
void esbuild_free(Esbuild *esbuild);

/* Starts the child now, so that the first save does not wait for it. */
void esbuild_warm(Esbuild *esbuild);

/* done is called once, and never before this returns. Then, or when esbuild is freed, data goes to
 * destroy. */
void esbuild_transform(Esbuild *esbuild, char *const *flags, GBytes *source, EsbuildFunc done,
                       gpointer data, GDestroyNotify destroy);
