#include "watch/settler.h"

#include "base/path.h"

typedef struct {
    gint64 first_us;
    gint64 ripe_us; /* when it may be reported */
    gboolean is_open;
    gboolean is_restless; /* it goes on from one that was cut off */
} Change;

struct Settler {
    GHashTable *changes; /* path to Change */

    /* Only a path that is new to the burst prolongs it, so one busy file delays no other. */
    GHashTable *burst;
    gint64 burst_last_us;

    /* The paths that were reported though they had not come to rest, each to the time of that. */
    GHashTable *cut_off;

    gint64 hold_until_us; /* 0 while nothing holds */
    gint64 recheck_us;
    gint64 removal_until_us;
};

Settler *settler_new(void)
{
    Settler *settler = g_new0(Settler, 1);
    settler->changes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    settler->burst = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    settler->cut_off = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return settler;
}

void settler_free(Settler *settler)
{
    g_hash_table_unref(settler->changes);
    g_hash_table_unref(settler->burst);
    g_hash_table_unref(settler->cut_off);
    g_free(settler);
}

static void join_burst(Settler *settler, const char *path, gint64 now_us)
{
    /* The cap on its size keeps an endless burst from growing the table for ever. */
    enum {
        REMEMBERED_PATHS = 4096
    };

    if (now_us - settler->burst_last_us > SETTLE_BURST_GAP_US)
        g_hash_table_remove_all(settler->burst);
    if (g_hash_table_contains(settler->burst, path))
        return;
    if (g_hash_table_size(settler->burst) < REMEMBERED_PATHS)
        g_hash_table_add(settler->burst, g_strdup(path));
    settler->burst_last_us = now_us;
}

static gint64 wait_after_us(Notice notice)
{
    switch (notice) {
    case NOTICE_OPENED:
    case NOTICE_WRITING:
        return SETTLE_WRITER_SILENCE_US;
    case NOTICE_VANISHED:
        return SETTLE_REPLACE_US;
    case NOTICE_WRITTEN:
    case NOTICE_TOUCHED:
    case NOTICE_APPEARED:
        break;
    }
    return 0;
}

void settler_note(Settler *settler, const char *path, Notice notice, gint64 now_us)
{
    join_burst(settler, path, now_us);
    Change *change = g_hash_table_lookup(settler->changes, path);
    if (!change) {
        change = g_new0(Change, 1);
        change->first_us = now_us;
        const gint64 *cut_off_us = g_hash_table_lookup(settler->cut_off, path);
        change->is_restless = cut_off_us && now_us - *cut_off_us < SETTLE_WRITER_SILENCE_US;
        g_hash_table_remove(settler->cut_off, path);
        g_hash_table_insert(settler->changes, g_strdup(path), change);
    }
    if (notice == NOTICE_TOUCHED && change->is_open)
        return;
    change->is_open = notice == NOTICE_OPENED || notice == NOTICE_WRITING;
    change->is_restless &= change->is_open;
    change->ripe_us = MIN(now_us + wait_after_us(notice), change->first_us + SETTLE_PATH_LIMIT_US);
}

void settler_follow_removal(Settler *settler, const char *path, Notice notice, gboolean is_wanted,
                            gint64 now_us)
{
    gboolean is_installed = path_is_installed(path);
    if (!(is_installed || g_str_has_suffix(path, "/node_modules")) || path_is_tool_cache(path) ||
        notice == NOTICE_TOUCHED)
        return;
    if (notice != NOTICE_VANISHED || !is_installed)
        settler->removal_until_us = 0;
    else if (is_wanted || now_us < settler->removal_until_us)
        settler->removal_until_us = now_us + SETTLE_REMOVAL_GAP_US;
}

/* When the present burst will have paused for long enough, or 0 when it is only a save. */
static gint64 burst_end_us(const Settler *settler)
{
    gint64 extra_paths = (gint64)g_hash_table_size(settler->burst) - SETTLE_SAVE_PATHS;
    if (extra_paths <= 0)
        return 0;
    return settler->burst_last_us + MIN(extra_paths * SETTLE_BURST_STEP_US, SETTLE_BURST_GAP_US);
}

gint64 settler_due_us(const Settler *settler)
{
    if (g_hash_table_size(settler->changes) == 0)
        return G_MAXINT64;

    gint64 ripe_us = G_MAXINT64;
    GHashTableIter iter;
    gpointer value = NULL;
    g_hash_table_iter_init(&iter, settler->changes);
    while (g_hash_table_iter_next(&iter, NULL, &value))
        ripe_us = MIN(ripe_us, ((const Change *)value)->ripe_us);

    gint64 calm_us = CLAMP(burst_end_us(settler), ripe_us, ripe_us + SETTLE_BURST_LIMIT_US);
    return MAX(calm_us, MAX(settler->recheck_us, settler->removal_until_us));
}

static gboolean is_settling(gpointer path, gpointer change, gpointer unused)
{
    return !((const Change *)change)->is_restless;
}

gboolean settler_is_settling(const Settler *settler)
{
    return g_hash_table_find(settler->changes, is_settling, NULL) != NULL;
}

/* A hold that has outlasted its limit counts for nothing until it has been seen to end. */
static gboolean must_hold(Settler *settler, gint64 now_us, gboolean is_held)
{
    if (!is_held)
        settler->hold_until_us = 0;
    else if (settler->hold_until_us == 0)
        settler->hold_until_us = now_us + SETTLE_HOLD_LIMIT_US;
    return now_us < settler->hold_until_us;
}

GPtrArray *settler_take(Settler *settler, gint64 now_us, gboolean is_held, gint64 *since_us)
{
    if (now_us < settler_due_us(settler))
        return NULL;
    if (must_hold(settler, now_us, is_held)) {
        settler->recheck_us = now_us + SETTLE_HOLD_RECHECK_US;
        return NULL;
    }

    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    *since_us = now_us;
    GHashTableIter iter;
    gpointer path = NULL, value = NULL;
    g_hash_table_iter_init(&iter, settler->changes);
    while (g_hash_table_iter_next(&iter, &path, &value)) {
        const Change *change = value;
        if (change->ripe_us > now_us)
            continue;
        *since_us = MIN(*since_us, change->first_us);
        g_ptr_array_add(paths, g_strdup(path));
        if (change->ripe_us == change->first_us + SETTLE_PATH_LIMIT_US)
            g_hash_table_insert(settler->cut_off, g_strdup(path),
                                g_memdup2(&now_us, sizeof now_us));
        g_hash_table_iter_remove(&iter);
    }
    g_ptr_array_sort(paths, path_compare);
    return paths;
}
