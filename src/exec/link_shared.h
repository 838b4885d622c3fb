/* `--isolation none`: one process that takes several files together, as Mocha does. */
#pragma once

#include "exec/link.h"
#include "exec/worker.h"

typedef struct SharedProcess SharedProcess;

/* Takes worker. */
SharedProcess *shared_process_new(Worker *worker);

/* One file's share of the process. When one is freed before it is done, all end. */
Link *shared_process_open_link(SharedProcess *shared);

/* Says that all its files have been sent. It then lives until its last link is freed. */
void shared_process_go(SharedProcess *shared);
