#include "base/wait.h"

#include <stdio.h>

#include "base/text.h"

enum {
    TICK_MS = 500
};

/* It counts ticks, not time, so a stop of any length costs one tick. */
typedef struct {
    guint ticks_left;
    GSourceOnceFunc expired;
    gpointer data;
} Deadline;

static gboolean on_tick(gpointer data)
{
    Deadline *deadline = data;
    if (--deadline->ticks_left > 0)
        return G_SOURCE_CONTINUE;
    deadline->expired(deadline->data);
    return G_SOURCE_REMOVE;
}

guint deadline_add(guint seconds, GSourceOnceFunc expired, gpointer data)
{
    const Deadline deadline = {MAX(seconds, 1) * 1000 / TICK_MS, expired, data};
    /* At the priority of children's messages, so that an answer that is waiting is read too. */
    return g_timeout_add_full(G_PRIORITY_DEFAULT_IDLE, TICK_MS, on_tick,
                              g_memdup2(&deadline, sizeof deadline), g_free);
}

char *wait_sentence(const char *what)
{
    g_autofree char *line = text_line(what);
    return g_strdup_printf("Waiting for %s.", line);
}

void wait_announce(const char *what)
{
    g_autofree char *sentence = wait_sentence(what);
    (void)fprintf(stderr, "perch: %s\n", sentence);
}

typedef struct {
    const char *what;
    guint slow_source, late_source;
    gboolean is_late;
} Wait;

static void on_slow(gpointer data)
{
    Wait *wait = data;
    wait->slow_source = 0;
    wait_announce(wait->what);
}

static void on_late(gpointer data)
{
    Wait *wait = data;
    wait->late_source = 0;
    wait->is_late = TRUE;
}

gboolean wait_at_most(guint seconds, GSourceFunc is_over, gpointer data, const char *what)
{
    g_assert(g_main_depth() == 0);
    Wait wait = {what};
    wait.slow_source = what ? deadline_add(SLOW_WAIT_S, on_slow, &wait) : 0;
    wait.late_source = seconds ? deadline_add(seconds, on_late, &wait) : 0;
    gboolean has_ended = FALSE;
    while (!(has_ended = is_over(data)) && !wait.is_late)
        g_main_context_iteration(NULL, TRUE);
    g_clear_handle_id(&wait.slow_source, g_source_remove);
    g_clear_handle_id(&wait.late_source, g_source_remove);
    return has_ended;
}

void wait_until(GSourceFunc is_over, gpointer data, const char *what)
{
    wait_at_most(0, is_over, data, what);
}
