#include "base/wakeup.h"

struct Wakeup {
    GSourceOnceFunc woken;
    gpointer data;
    guint source;
    int priority; /* of source */
};

Wakeup *wakeup_new(GSourceOnceFunc woken, gpointer data)
{
    return g_memdup2(&(Wakeup){woken, data}, sizeof(Wakeup));
}

void wakeup_free(Wakeup *wakeup)
{
    g_clear_handle_id(&wakeup->source, g_source_remove);
    g_free(wakeup);
}

static gboolean on_ready(gpointer data)
{
    Wakeup *wakeup = data;
    wakeup->source = 0;
    wakeup->woken(wakeup->data);
    return G_SOURCE_REMOVE;
}

static void schedule(Wakeup *wakeup, int priority)
{
    if (wakeup->source && wakeup->priority <= priority)
        return;
    g_clear_handle_id(&wakeup->source, g_source_remove);
    wakeup->priority = priority;
    wakeup->source = g_idle_add_full(priority, on_ready, wakeup, NULL);
}

void wakeup_now(Wakeup *wakeup)
{
    schedule(wakeup, G_PRIORITY_HIGH);
}

void wakeup_soon(Wakeup *wakeup)
{
    schedule(wakeup, G_PRIORITY_DEFAULT_IDLE);
}
