/* The jobs in one kept runner. Each has a Link of its own. */
#pragma once

#include "exec/link.h"
#include "exec/worker.h"

typedef struct KeptLinks KeptLinks;

typedef struct {
    void (*send)(const cJSON *message, gpointer data);
    Worker *(*worker)(gpointer data); /* NULL while there is no process */
    void (*closed)(gpointer data);    /* the runner is done with a job */

    /* It has not ended a job that it was told to kill. Returns FALSE to give it more time. */
    gboolean (*stuck)(gpointer data);
} KeptLinksHooks;

KeptLinks *kept_links_new(const KeptLinksHooks *hooks, gpointer data);

/* They have all ended. */
void kept_links_free(KeptLinks *links);

Link *kept_links_open(KeptLinks *links);
gboolean kept_links_are_empty(const KeptLinks *links);

/* Returns whether the message belonged to one of them. */
gboolean kept_links_receive(KeptLinks *links, const cJSON *message);

/* Ends every link, since the process is going. */
void kept_links_end(KeptLinks *links, const LinkEnd *end);
