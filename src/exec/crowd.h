/* `--isolation none`: one process that takes several files together, as Mocha does. */
#pragma once

#include "exec/link.h"
#include "exec/worker.h"

typedef struct Crowd Crowd;

/* Takes worker. */
Crowd *crowd_new(Worker *worker);

/* One file's share of the process. When one is freed before it is done, all end. */
Link *crowd_open_link(Crowd *crowd);

/* Says that all its files have been sent. It then lives until its last link is freed. */
void crowd_go(Crowd *crowd);
