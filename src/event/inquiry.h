/* What a client asks of a watch about some tests, whatever the scope of its screen. */
#pragma once

#include "event/event.h"

typedef enum {
    EFFORT_LOOK,   /* run nothing */
    EFFORT_UPDATE, /* run what is stale */
    EFFORT_RERUN,  /* run them all */
} Effort;

typedef struct {
    Effort effort;
    gboolean bails; /* a failure is answer enough */

    /* With neither, it is about all tests but those that run only on request. */
    GStrv patterns;
    GArray *ids; /* TestId */
    char *cwd;   /* of the patterns */

    /* The caller's. Each is NULL if any will do. */
    GStrv env;
    char *node;

    /* Called once. During the call the tree's scope is that of the inquiry. If results would not
     * be the caller's, there is no verdict, and difference says why. */
    void (*answer)(const Verdict *verdict, const char *difference, gpointer data);
    gpointer data;
} Inquiry;
