#include "loop/queue.h"

#include "loop/wishes.h"
#include "tree/edit.h"
#include "tree/scope.h"

static gboolean mark_queued(Node *node, gpointer data)
{
    const Unit *unit = data;
    gboolean is_wished =
        unit->wish != WISH_NONE &&
        (node->file || (node->kind == NODE_TEST && wish_selects(unit, unit->wish, node)));
    if (node->activity != ACTIVITY_RUNNING)
        node_set_activity(node, is_wished ? ACTIVITY_QUEUED : ACTIVITY_IDLE);
    return TRUE;
}

void queue_wish(Unit *unit, Wish wish)
{
    Loop *loop = unit->loop;
    if (unit->wish == WISH_NONE) {
        g_ptr_array_add(loop->queue, unit);
        unit->batch = loop->batch;
    }
    gboolean is_wider = wish > unit->wish;
    unit->wish = MAX(unit->wish, wish);
    unit->dormant = FALSE;
    loop->queue_sorted = FALSE;
    if (is_wider && !unit->run) {
        loop->owes_run = TRUE;
        node_walk(unit->node, mark_queued, unit);
    }
}

void queue_drop(Unit *unit)
{
    if (unit->wish == WISH_NONE)
        return;
    GPtrArray *queue = unit->loop->queue;
    if (queue->pdata[queue->len - 1] == unit)
        g_ptr_array_set_size(queue, (int)queue->len - 1);
    else
        g_ptr_array_remove(queue, unit);
    unit->wish = WISH_NONE;
    node_walk(unit->node, mark_queued, unit);
}

/* A group that runs on request is taken in by a single run, or by a scope that names it. */
static gboolean runs_by_itself(const Unit *unit)
{
    guint scoped = 0;
    scope_ids(unit->loop->tree, &scoped);
    return !unit->dormant && (!unit->on_request || !unit->loop->options.watching || scoped > 0);
}

void queue_catch_up(Loop *loop)
{
    gboolean focuses = loop->mode.focus && scope_tally(loop->tree).failing > 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, loop->units);
    for (Unit *unit; g_hash_table_iter_next(&each, NULL, (gpointer *)&unit);) {
        const Node *file = unit->node;
        if ((file->tally.stale == 0 && file->file->listing == FRESHNESS_CURRENT) || unit->run ||
            !runs_by_itself(unit) || !wish_applies(unit, WISH_IF_STALE))
            continue;
        if (!focuses)
            queue_wish(unit, WISH_IF_STALE);
        else if (file->file->is_outdated && wish_applies(unit, WISH_FAILING))
            queue_wish(unit, WISH_FAILING);
    }
}
