/* One connection of the control socket. It never blocks, and has limits on all that it holds. */
#pragma once

#include "base/json.h"

typedef struct Peer Peer;

typedef struct {
    /* Its first line. What follows is dropped. Without bytes, problem says why there is none. */
    void (*heard)(const char *bytes, gsize length, const char *problem, gpointer data);

    /* It has hung up, has had its last line, or is too far behind. The owner frees it. */
    void (*gone)(gpointer data);
} PeerHooks;

/* Takes fd. The hooks are called only from the main loop. */
Peer *peer_new(int fd, const PeerHooks *hooks, gpointer data);
void peer_free(Peer *peer);

void peer_send(Peer *peer, const cJSON *message, gboolean is_last);
