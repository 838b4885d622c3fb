/* A watch's control socket. While another perch has it, this one waits its turn. */
#pragma once

#include "control/request.h"
#include "tree/tree.h"

typedef struct Server Server;

typedef struct {
    const char *address;
    const char *settings;   /* as in a request */
    gboolean is_background; /* it ends when it is long unasked, or another watch wants the socket */

    void (*ask)(const Inquiry *inquiry, gpointer data);
    void (*withdraw)(const Inquiry *inquiry, gpointer data);
    GArray *(*list_callers)(const char *place, gpointer data, GError **error);
    void (*stop)(gpointer data);
    gpointer data;
} ServerOptions;

/* The texts are copied, and tree must outlive it. A background one is NULL if the socket is taken.
 */
Server *server_new(const ServerOptions *options, const Tree *tree);
void server_free(Server *server);

void server_handle(Server *server, const Event *event);
