/* esbuild as a kept child. It starts on first use, and is replaced if it dies or stops answering.
 */
#pragma once

#include "base/json.h"

typedef struct Esbuild Esbuild;

typedef struct {
    /* response is esbuild's own: `code`, `map`, `errors` and `warnings`, or `error` when the
     * request itself failed. A large one is digested in a thread, so this may touch nothing but
     * data. */
    void (*digest)(const cJSON *response, gpointer data);

    void (*done)(gpointer data); /* follows, on the main loop */
    GDestroyNotify destroy;      /* follows that, or comes when esbuild is freed */
} EsbuildHooks;

Esbuild *esbuild_new(void);

/* Requests under way get no answer. */
void esbuild_free(Esbuild *esbuild);

/* Gets ready for the next save: starts the child, or replaces one that a large file has swollen. */
void esbuild_rest(Esbuild *esbuild);

/* No hook is called before this returns. */
void esbuild_transform(Esbuild *esbuild, char *const *flags, GBytes *source,
                       const EsbuildHooks *hooks, gpointer data);
