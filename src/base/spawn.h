/* Starts a program under a supervisor, so that it and all its descendants end when perch lets go of
 * it, or dies. */
#pragma once

#include <glib.h>

typedef struct {
    char *const *argv;
    const char *dir;
    char *const *env;    /* the whole environment; NULL for perch's own */
    gboolean over_stdio; /* the socket is its stdout, and not only the descriptor in PERCH_FD */
} ChildSpec;

/* perch's ends, which the caller closes. Closing control ends the program. */
typedef struct {
    GPid supervisor; /* the caller reaps it */
    int control, socket;
    int output; /* its stderr, and its stdout unless that is the socket */
} Spawned;

/* input is a descriptor for its stdin. With -1 that is the socket under over_stdio, and otherwise
 * empty. It may be called from any thread. */
gboolean spawn_supervised(const ChildSpec *spec, int input, Spawned *spawned, GError **error);

/* The supervisor's wait status as a shell would give it. */
int spawn_exit_code(int status);
