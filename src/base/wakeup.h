/* A function that is called from the main loop when asked for: once, however often it was asked
 * for, and never from within the code that asks. */
#pragma once

#include <glib.h>

typedef struct Wakeup Wakeup;

Wakeup *wakeup_new(GSourceOnceFunc woken, gpointer data);
void wakeup_free(Wakeup *wakeup);

/* Before anything else that is waiting. */
void wakeup_now(Wakeup *wakeup);

/* After keys, saves and drawing: for work that has stopped only to let those through. */
void wakeup_soon(Wakeup *wakeup);
