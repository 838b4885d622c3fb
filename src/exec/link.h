/* The way between one job and whatever runs it: a process of its own, a share of a kept runner, or
 * a command whose TAP is translated. Each kind embeds a Link as its first member. */
#pragma once

#include "base/json.h"

typedef struct Link Link;

typedef struct {
    const char *how;      /* follows "The process ": "was killed by SIGSEGV" */
    gboolean is_failure;  /* it counts against the file, even after `done` */
    gboolean is_replaced; /* perch took the runner away, so the file should run again */
} LinkEnd;

/* None of these may free the link. */
typedef struct {
    void (*received)(const cJSON *message, gpointer data);
    void (*printed)(const char *text, gpointer data); /* valid UTF-8 */
    void (*ended)(const LinkEnd *end, gpointer data);
} LinkHooks;

typedef struct {
    void (*send)(Link *link, const cJSON *message);
    void (*suspend)(Link *link, gboolean suspended);

    /* Delivers the messages, or else the output, written so far. */
    void (*flush)(Link *link, gboolean messages);

    /* The end of what the process printed, which may say why it died. */
    const char *(*last_output)(const Link *link);

    /* Kills what still runs. */
    void (*free)(Link *link);
} LinkKind;

struct Link {
    const LinkKind *kind;
    const LinkHooks *hooks; /* set by the job, before the main loop turns */
    gpointer data;
};
