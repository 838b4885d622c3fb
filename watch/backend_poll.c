#include "watch/backend_poll.h"

#include "watch/listing.h"

struct Poller {
    GHashTable *listings; /* folder to Listing */
    GQueue sweep;         /* the folders still to compare */
    gint64 interval_us;
    gint64 started_us, ended_us, next_us;
    NoticeFunc notice;
    PollerHandover handover;
    gpointer data;
};

Poller *poller_new(int interval_ms, NoticeFunc notice, PollerHandover handover, gpointer data)
{
    Poller *poller = g_new(Poller, 1);
    *poller = (Poller){
        .listings =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)listing_free),
        .interval_us = interval_ms * G_TIME_SPAN_MILLISECOND,
        .notice = notice,
        .handover = handover,
        .data = data,
    };
    return poller;
}

void poller_free(Poller *poller)
{
    g_hash_table_unref(poller->listings);
    g_queue_clear_full(&poller->sweep, g_free);
    g_free(poller);
}

void poller_add(Poller *poller, const char *dir, const char *name)
{
    Listing *listing = g_hash_table_lookup(poller->listings, dir);
    if (!listing) {
        listing = listing_new(dir);
        g_hash_table_insert(poller->listings, g_strdup(dir), listing);
    }
    listing_follow(listing, name);
}

void poller_remove(Poller *poller, const char *dir)
{
    g_hash_table_remove(poller->listings, dir);
}

gboolean poller_has(const Poller *poller, const char *dir)
{
    return g_hash_table_contains(poller->listings, dir);
}

gboolean poller_is_sweeping(const Poller *poller)
{
    return poller->sweep.length > 0;
}

gint64 poller_due_us(const Poller *poller)
{
    if (poller_is_sweeping(poller))
        return 0;
    return g_hash_table_size(poller->listings) > 0 ? poller->next_us : G_MAXINT64;
}

static void enqueue(gpointer dir, gpointer listing, gpointer sweep)
{
    g_queue_push_tail(sweep, g_strdup(dir));
}

void poller_start_over(Poller *poller)
{
    g_queue_clear_full(&poller->sweep, g_free);
    poller->started_us = g_get_monotonic_time();
    g_hash_table_foreach(poller->listings, enqueue, &poller->sweep);
}

void poller_hurry(Poller *poller)
{
    if (g_get_monotonic_time() - poller->ended_us > poller->ended_us - poller->started_us)
        poller->next_us = 0;
}

static void compare(Poller *poller, const char *dir)
{
    Listing *listing = g_hash_table_lookup(poller->listings, dir);
    if (!listing)
        return;
    gboolean is_handed_over = poller->handover(dir, poller->data);
    listing_compare(listing, poller->notice, poller->data);
    if (is_handed_over)
        poller_remove(poller, dir);
}

void poller_work(Poller *poller, gint64 deadline_us)
{
    gint64 now_us = g_get_monotonic_time();
    if (now_us < poller_due_us(poller))
        return;
    if (!poller_is_sweeping(poller))
        poller_start_over(poller);
    do {
        g_autofree char *dir = g_queue_pop_head(&poller->sweep);
        compare(poller, dir);
        poller->ended_us = g_get_monotonic_time();
    } while (poller_is_sweeping(poller) && poller->ended_us < deadline_us);
    poller->next_us = poller->ended_us + poller->interval_us;
}
