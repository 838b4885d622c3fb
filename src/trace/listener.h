/* The thread that answers every traced process. Each call that the filter stops waits for it, so it
 * shares nothing with the main loop but footprints. It starts with the first trace, and sleeps
 * while nothing is traced. */
#pragma once

#include "trace/footprint.h"

/* The address at which processes join the footprint, for listener_close to free. NULL, with an
 * error that follows "since ", if there can be no listener. */
char *listener_open(Footprint *footprint, GError **error);

/* No more can join. Those that have are still answered. */
void listener_close(char *address);

/* The library that belongs in LD_PRELOAD of each program that joins. */
const char *listener_preload(void);
