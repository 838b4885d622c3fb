#include "loop/dispatch.h"

#include <string.h>

#include "loop/file_run.h"
#include "loop/fixtures.h"
#include "loop/limits.h"
#include "loop/queue.h"
#include "loop/reuse.h"
#include "loop/sharing.h"
#include "loop/units.h"
#include "loop/wishes.h"

enum {
    MOST_SPARES = 4,
    LOOK_AHEAD = 8, /* queued files whose modules compile while others run */

    /* A replacement's boot would take the processor from the test that the user is waiting for. */
    REFILL_DELAY_MS = 30,
};

struct Dispatch {
    guint batch, started;   /* how many test files have started in that batch */
    RunnerSettings *recent; /* of the file that was started last; may be NULL */
    guint refill_source;
};

Dispatch *dispatch_new(void)
{
    return g_new0(Dispatch, 1);
}

void dispatch_free(Dispatch *dispatch)
{
    g_clear_handle_id(&dispatch->refill_source, g_source_remove);
    g_clear_pointer(&dispatch->recent, runner_settings_unref);
    g_free(dispatch);
}

static int prefer_larger(double a, double b)
{
    return a > b ? 1 : -(a < b);
}

static guint32 shuffled_place(const Unit *unit)
{
    const Config *config = unit->loop->config;
    return config->shuffle ? (guint32)hash_join_int((Hash){unit->node->id}, config->seed).low : 0;
}

/* What the user most wants to see sorts last, since the queue is taken from its end. */
static int compare_urgency(gconstpointer first, gconstpointer second)
{
    const Unit *a = *(Unit *const *)first, *b = *(Unit *const *)second;
    const int orders[] = {
        prefer_larger(a->is_check, b->is_check),
        prefer_larger(file_run_is_continuing(a), file_run_is_continuing(b)),
        prefer_larger(!file_run_is_retrying(a), !file_run_is_retrying(b)),
        prefer_larger(a->batch, b->batch),
        prefer_larger(shuffled_place(a), shuffled_place(b)),
        prefer_larger(a->node->tally.failing > 0, b->node->tally.failing > 0),
        prefer_larger(b->distance, a->distance),
        prefer_larger(a->has_failed, b->has_failed),
        prefer_larger(a->node->result.duration_ms, b->node->result.duration_ms),
    };
    for (gsize i = 0; i < G_N_ELEMENTS(orders); i++) {
        if (orders[i] != 0)
            return orders[i];
    }
    return strcmp(b->node->title, a->node->title);
}

static void refill(Loop *loop)
{
    const RunnerSettings *recent = loop->dispatch->recent;
    if (!loop->options.watching || !recent || loop->ending != ENDING_NOT || loop->suspended)
        return;
    guint spares = loop->queue->len > 0 ? 1 : CLAMP((guint)loop->config->jobs, 2, MOST_SPARES);
    pool_fill(loop->pool, recent, spares, TRUE);
}

static gboolean on_refill(gpointer data)
{
    Loop *loop = data;
    loop->dispatch->refill_source = 0;
    refill(loop);
    return G_SOURCE_REMOVE;
}

void dispatch_prepare(Loop *loop)
{
    const GPtrArray *files = loop->survey->files;
    if (!loop->dispatch->recent && files->len > 0)
        loop->dispatch->recent = runner_settings_ref(((const TestFile *)files->pdata[0])->settings);
    refill(loop);
}

/* Its program is loaded. */
static void start(Unit *unit)
{
    Loop *loop = unit->loop;
    Dispatch *dispatch = loop->dispatch;
    Wish wish = unit->wish;
    if (dispatch->batch != loop->batch)
        dispatch->started = 0;
    dispatch->batch = loop->batch;

    /* One waiting process is kept from a long run, for the next save. */
    gboolean is_backlog = loop->queue->len > 1 && dispatch->started >= (guint)loop->config->jobs;
    queue_drop(unit);
    if (!unit->is_check) {
        dispatch->started++;
        g_autoptr(RunnerSettings) before = dispatch->recent;
        dispatch->recent = runner_settings_ref(unit->settings);
    }
    unit->job_batch = unit->batch;
    file_run_start(unit, wish, is_backlog && loop->options.watching ? 1 : 0);
    if (!dispatch->refill_source && loop->options.watching)
        dispatch->refill_source = g_timeout_add(REFILL_DELAY_MS, on_refill, loop);
}

static void start_together(Unit *first)
{
    Loop *loop = first->loop;
    g_autoptr(GPtrArray) members = sharing_gather(first);
    if (!members)
        return;
    gboolean ready = TRUE;
    for (guint i = 0; i < members->len; i++)
        ready &= program_load(((Unit *)members->pdata[i])->program);
    if (!ready) {
        pool_fill(loop->pool, first->settings, 1, FALSE);
        return;
    }
    for (guint i = 0; i < members->len; i++)
        start(members->pdata[i]);
    pool_go(loop->pool);
    loop_advance(loop);
}

/* Returns FALSE when nothing behind it may start either. */
static gboolean try_start(Unit *unit)
{
    Loop *loop = unit->loop;
    if (!unit->run && !unit->settings->shared && !wish_applies(unit, unit->wish)) {
        queue_drop(unit);
        return TRUE;
    }
    Reuse reuse = unit->reuse_tried_at == loop->batch ? REUSE_NONE : reuse_try(unit);
    if (reuse != REUSE_NONE)
        return reuse == REUSE_DONE;
    unit->reuse_tried_at = loop->batch;
    if (unit->is_check) {
        if (!unit->job && program_load(unit->program))
            start(unit);
        return TRUE;
    }
    const char *failure = NULL;
    if (!fixtures_prepare(unit, &failure))
        return FALSE;
    if (unit->settings->shared) {
        start_together(unit);
        return FALSE;
    }
    if (!limits_have_room(unit))
        return FALSE;
    if (unit->job || !limits_allow(unit))
        return TRUE;
    if (program_load(unit->program)) {
        start(unit);
        return TRUE;
    }
    pool_fill(loop->pool, unit->settings, MIN(loop->queue->len, (guint)loop->config->jobs), FALSE);
    return FALSE;
}

void dispatch_queue(Loop *loop)
{
    GPtrArray *queue = loop->queue;
    if (loop->suspended || queue->len == 0)
        return;
    if (!loop->queue_sorted)
        g_ptr_array_sort(queue, compare_urgency);
    loop->queue_sorted = TRUE;

    gint64 turn_end_us = g_get_monotonic_time() + TURN_US;
    for (guint i = queue->len; i > 0 && try_start(queue->pdata[i - 1]); i--) {
        if (g_get_monotonic_time() > turn_end_us && queue->len < i) {
            loop_advance_soon(loop);
            break;
        }
    }
    for (guint i = 1; i <= MIN(queue->len, LOOK_AHEAD) && g_get_monotonic_time() < turn_end_us; i++)
        program_load(((Unit *)queue->pdata[queue->len - i])->program);
    loop_publish(loop, (Event){EVENT_TREE});
}
