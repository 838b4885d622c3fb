#include "loop/sharing.h"

#include <string.h>

#include "loop/file_run.h"
#include "loop/queue.h"
#include "loop/units.h"

static gboolean shares_with(const Unit *unit, const Unit *other)
{
    return unit->settings->shared && strcmp(unit->settings->dir, other->settings->dir) == 0;
}

void sharing_widen(Loop *loop)
{
    if (loop->config->isolation != ISOLATION_NONE || !loop->owes_run)
        return;
    g_autoptr(GHashTable) dirs = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < loop->queue->len; i++) {
        const RunnerSettings *settings = ((const Unit *)loop->queue->pdata[i])->settings;
        if (settings->shared)
            g_hash_table_add(dirs, settings->dir);
    }
    g_autoptr(GPtrArray) units = units_list(loop);
    for (guint i = 0; i < units->len; i++) {
        Unit *unit = units->pdata[i];
        if (!unit->settings->shared || !g_hash_table_contains(dirs, unit->settings->dir))
            continue;
        file_run_cancel(unit, GRACE_OUTDATED_MS);
        if (unit->wish == WISH_NONE)
            queue_wish(unit, WISH_ALL);
    }
}

GPtrArray *sharing_gather(const Unit *first)
{
    const Loop *loop = first->loop;
    for (guint i = 0; i < loop->running->len; i++) {
        if (shares_with(loop->running->pdata[i], first))
            return NULL;
    }
    g_autoptr(GPtrArray) units = units_list(loop);
    GPtrArray *members = g_ptr_array_new();
    for (guint i = 0; i < units->len; i++) {
        Unit *unit = units->pdata[i];
        if (unit->wish != WISH_NONE && shares_with(unit, first))
            g_ptr_array_add(members, unit);
    }
    return members;
}
