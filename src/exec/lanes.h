/* The jobs in one kept runner. Each has a lane, which is its Link. */
#pragma once

#include "exec/link.h"
#include "exec/worker.h"

typedef struct Lanes Lanes;

typedef struct {
    void (*send)(const cJSON *message, gpointer data);
    Worker *(*worker)(gpointer data); /* NULL while there is no process */
    void (*closed)(gpointer data);    /* the runner is done with a job */
    void (*stuck)(gpointer data);     /* it has not ended a job that it was told to kill */
} LanesHooks;

Lanes *lanes_new(const LanesHooks *hooks, gpointer data);

/* They have all ended. */
void lanes_free(Lanes *lanes);

Link *lanes_open(Lanes *lanes);
gboolean lanes_are_empty(const Lanes *lanes);

/* Returns whether the message belonged to a lane. */
gboolean lanes_receive(Lanes *lanes, const cJSON *message);

/* Ends every lane, since the process is going. */
void lanes_end(Lanes *lanes, const LinkEnd *end);
