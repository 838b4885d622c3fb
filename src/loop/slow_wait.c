#include "loop/slow_wait.h"

#include "base/wait.h"

enum {
    TICK_MS = 250,
    SLOW_TICKS = SLOW_WAIT_S * 1000 / TICK_MS,
};

/* A job may come to wait for its runner or for an import without a turn, so it looks by the tick.
 */
struct SlowWait {
    Publisher *publisher;
    const Pool *pool;
    const Graph *graph;
    Wait wait;
    guint tick_source;
    guint ticks; /* in a row with something to name, since the wait began or was last named */
    char *named; /* may be NULL */
};

/* Each follows "Waiting for ". Tests that run are no wait of perch's own. */
static const char *const subjects[WAIT_COUNT] = {
    [WAIT_SETTINGS] = "the project's settings to be read",
    [WAIT_SEARCH] = "the search for test files",
    [WAIT_COVERAGE] = "Node to measure the files that no test loads",
    [WAIT_WATCHER] = "the project's folders to be watched, or its files to stop changing",
    [WAIT_PRELOADS] = "Node to load its preloads",
    [WAIT_CASES] = "Probara to send the cases of the run",
    [WAIT_GLOBAL_SETUP] = "the global setup",
    [WAIT_GLOBAL_TEARDOWN] = "the global teardown",
};

static char *describe(const SlowWait *slow)
{
    Wait wait = slow->wait;
    char *what = NULL;
    if (wait == WAIT_LISTS || wait == WAIT_SERVER || wait == WAIT_JOBS)
        what = pool_describe_wait(slow->pool);
    if (!what && (wait == WAIT_COMPILER || wait == WAIT_JOBS))
        what = graph_describe_wait(slow->graph);
    return what ? what : g_strdup(subjects[wait]);
}

/* Takes what, which is NULL when the wait is over. */
static void name(SlowWait *slow, char *what)
{
    g_autofree char *before = slow->named;
    slow->named = what;
    slow->ticks = 0;
    if (g_strcmp0(before, what) == 0)
        return;
    g_autofree char *sentence = what ? wait_sentence(what) : NULL;
    publish(slow->publisher, (Event){EVENT_WAIT, .text = sentence});
}

static gboolean on_tick(gpointer data)
{
    SlowWait *slow = data;
    g_autofree char *what = describe(slow);
    if (!what || ++slow->ticks > SLOW_TICKS)
        name(slow, g_steal_pointer(&what));
    return G_SOURCE_CONTINUE;
}

SlowWait *slow_wait_new(Publisher *publisher, const Pool *pool, const Graph *graph)
{
    return g_memdup2(&(SlowWait){publisher, pool, graph}, sizeof(SlowWait));
}

void slow_wait_free(SlowWait *slow)
{
    g_clear_handle_id(&slow->tick_source, g_source_remove);
    g_free(slow->named);
    g_free(slow);
}

void slow_wait_note(SlowWait *slow, Wait wait)
{
    if (wait == slow->wait || wait == WAIT_NEXT_TURN)
        return;
    slow->wait = wait;
    name(slow, NULL);
    if (wait == WAIT_USER)
        g_clear_handle_id(&slow->tick_source, g_source_remove);
    else if (!slow->tick_source)
        slow->tick_source = g_timeout_add(TICK_MS, on_tick, slow);
}
