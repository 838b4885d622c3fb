/* Reads TAP, versions 12 to 14, a line at a time. */
#pragma once

#include "event/result.h"

typedef struct Tap Tap;

typedef struct {
    char *title;
    Status status;
    char *note;          /* what followed SKIP or TODO; may be NULL */
    GString *details;    /* the YAML block and the comments that followed it */
    GPtrArray *subtests; /* TapPoint */
} TapPoint;

typedef struct {
    void (*point)(const TapPoint *point, gpointer data); /* at the top level, once it is whole */
    void (*stray)(const char *line, gpointer data);      /* a line that is not TAP */
} TapHooks;

Tap *tap_new(const TapHooks *hooks, gpointer data);
void tap_free(Tap *tap);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tap, tap_free)

void tap_feed(Tap *tap, const char *bytes, gsize length);

/* Ends the input. Returns why the stream as a whole is a failure (no plan, a count that differs
 * from the plan, "Bail out!"), or NULL. The caller frees it. */
char *tap_finish(Tap *tap);
