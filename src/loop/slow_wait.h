/* Names a wait of the loop, in an EVENT_WAIT, once it has lasted for SLOW_WAIT_S. */
#pragma once

#include "event/publisher.h"
#include "exec/pool.h"
#include "loop/turn.h"
#include "program/graph.h"

typedef struct SlowWait SlowWait;

/* The pool and the graph are asked which runner, or which module, it is. */
SlowWait *slow_wait_new(Publisher *publisher, const Pool *pool, const Graph *graph);
void slow_wait_free(SlowWait *slow);

/* Call it after each turn. */
void slow_wait_note(SlowWait *slow, Wait wait);
