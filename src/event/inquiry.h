/* What a client asks of a watch about some tests, whatever the scope of its screen. */
#pragma once

#include "base/json.h"
#include "event/event.h"

typedef enum {
    EFFORT_LOOK,   /* run nothing */
    EFFORT_UPDATE, /* run what is stale */
    EFFORT_RERUN,  /* run them all */
} Effort;

typedef struct {
    const Verdict *verdict; /* NULL if the results would not be the caller's */
    const char *difference; /* which then says why */
    const cJSON *fields; /* an object that may hold `explanation`, `unexplained` and `untested` */
} Answer;

typedef struct {
    Effort effort;
    gboolean bails;    /* a failure is answer enough */
    gboolean explains; /* the first failure is wanted explained */

    /* With neither, it is about all tests but those that run only on request. */
    GStrv patterns;
    GArray *ids; /* TestId */
    char *cwd;   /* of the patterns */

    /* The caller's. Each is NULL if any will do. */
    GStrv env;
    char *node;

    /* Called once. During the call the tree's scope is that of the inquiry. */
    void (*answer)(const Answer *answer, gpointer data);
    gpointer data;
} Inquiry;
