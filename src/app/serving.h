/* Joins a watch's loop to its control socket. */
#pragma once

#include "control/server.h"
#include "loop/loop.h"

/* As server_new. */
Server *serving_start(Loop *loop, char *const *argv);

/* The flags in argv that bear on results, each as one word. The caller frees them. */
GStrv serving_flags(char *const *argv, gboolean with_patterns);
