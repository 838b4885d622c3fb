#include "watch/watcher.h"

#include "watch/backend_inotify.h"
#include "watch/backend_poll.h"
#include "watch/settler.h"
#include "watch/watch_set.h"

enum {
    FALLBACK_POLL_MS = 250,
    /* Walks and sweeps take turns this long, and rest between them so that idle sources run. */
    TURN_US = 4000,
    REST_US = 500,
};

static const char NO_INSTANCE[] =
    "The system has no inotify instance to spare, so perch polls for changes.\n"
    "Raise the limit with `sudo sysctl fs.inotify.max_user_instances=1024`, then start it again.";
static const char NO_WATCH[] =
    "The system has no inotify watch to spare, so perch polls some folders until it has.\n"
    "Raise the limit with `sudo sysctl fs.inotify.max_user_watches=524288`.";

struct Watcher {
    GSource source;
    WatchHooks hooks;
    gpointer data;

    WatchSet *set;
    Inotify *inotify; /* NULL when everything is polled */
    Poller *poller;
    Settler *settler;

    GHashTable *unwalked; /* folders to report when the walk ends */
    const char *warning;  /* yet to be given */
    gboolean has_warned;
    gboolean owes_ready;
    gboolean owes_changed;
};

static void on_notice(const char *dir, const char *name, Notice notice, gpointer data)
{
    Watcher *watcher = data;
    g_autofree char *path = g_build_filename(dir, name, NULL);
    PathUse use = watch_set_notice(watcher->set, dir, path, notice);
    gint64 now_us = g_get_monotonic_time();
    settler_follow_removal(watcher->settler, path, notice, use != PATH_UNWANTED, now_us);
    switch (use) {
    case PATH_UNWANTED:
        break;
    case PATH_WANTED:
        settler_note(watcher->settler, path, notice, now_us);
        break;
    case PATH_WANTED_AFTER_WALK:
        g_hash_table_add(watcher->unwalked, g_steal_pointer(&path));
        break;
    }
}

static gboolean skips(const char *dir, gpointer data)
{
    const Watcher *watcher = data;
    return watcher->hooks.skips(dir, watcher->data);
}

static gboolean hand_to_inotify(const char *dir, gpointer data)
{
    Watcher *watcher = data;
    return watcher->inotify && backend_inotify_add(watcher->inotify, dir, TRUE) == INOTIFY_WATCHING;
}

static void watch(const char *dir, const char *name, Interest interest, gpointer data)
{
    Watcher *watcher = data;
    if (interest == INTEREST_NONE) {
        if (watcher->inotify)
            backend_inotify_remove(watcher->inotify, dir);
        poller_remove(watcher->poller, dir);
        return;
    }
    /* A polled folder stays so until a sweep hands it over, which loses no change. */
    if (watcher->inotify && !poller_has(watcher->poller, dir)) {
        if (backend_inotify_add(watcher->inotify, dir, interest > INTEREST_ROUTE) !=
            INOTIFY_REFUSED)
            return;
        if (!watcher->has_warned)
            watcher->warning = NO_WATCH;
    }
    if (g_file_test(dir, G_FILE_TEST_IS_DIR))
        poller_add(watcher->poller, dir, name);
    else
        poller_remove(watcher->poller, dir);
}

/* Reads the kernel's events and takes one turn at polling and walking. */
static void gather(Watcher *watcher)
{
    if (watcher->inotify && !backend_inotify_read(watcher->inotify)) {
        watch_set_revisit(watcher->set);
        g_hash_table_add(watcher->unwalked, g_strdup("/"));
    }
    gint64 deadline_us = g_get_monotonic_time() + TURN_US;
    poller_work(watcher->poller, deadline_us);
    watch_set_walk(watcher->set, deadline_us);
    if (watch_set_is_walking(watcher->set))
        return;

    GHashTableIter iter;
    gpointer dir = NULL;
    g_hash_table_iter_init(&iter, watcher->unwalked);
    while (g_hash_table_iter_next(&iter, &dir, NULL)) {
        settler_note(watcher->settler, dir, NOTICE_APPEARED, g_get_monotonic_time());
        g_hash_table_iter_remove(&iter);
    }
}

static gboolean has_changes(const Watcher *watcher)
{
    return g_hash_table_size(watcher->unwalked) > 0 || settler_is_settling(watcher->settler);
}

static gboolean owes_empty_report(const Watcher *watcher)
{
    return watcher->owes_changed && !has_changes(watcher) && !poller_is_sweeping(watcher->poller);
}

static void report(Watcher *watcher)
{
    gint64 now_us = g_get_monotonic_time();
    gint64 since_us = now_us;
    g_autoptr(GPtrArray) paths = NULL;
    if (now_us >= settler_due_us(watcher->settler))
        paths =
            settler_take(watcher->settler, now_us, watcher->hooks.holds(watcher->data), &since_us);
    else if (owes_empty_report(watcher))
        paths = g_ptr_array_new();
    if (!paths)
        return;
    watcher->owes_changed = FALSE;
    watcher->hooks.changed(paths, since_us, watcher->data);
}

static void schedule(Watcher *watcher)
{
    gint64 rested_us = g_get_monotonic_time() + REST_US;
    gint64 due_us = MAX(poller_due_us(watcher->poller), rested_us);
    if (watch_set_is_walking(watcher->set))
        due_us = rested_us;
    else if (watcher->owes_ready || watcher->warning || owes_empty_report(watcher))
        due_us = 0;
    due_us = MIN(due_us, settler_due_us(watcher->settler));
    g_source_set_ready_time(&watcher->source, due_us == G_MAXINT64 ? -1 : due_us);
}

static gboolean dispatch(GSource *source, GSourceFunc callback, gpointer unused)
{
    Watcher *watcher = (Watcher *)source;
    gather(watcher);
    if (watcher->warning) {
        watcher->has_warned = TRUE;
        watcher->hooks.warn(g_steal_pointer(&watcher->warning), watcher->data);
    }
    if (watcher->owes_ready && !watch_set_is_walking(watcher->set)) {
        watcher->owes_ready = FALSE;
        watcher->hooks.ready(watcher->data);
    }
    report(watcher);
    schedule(watcher);
    return G_SOURCE_CONTINUE;
}

Watcher *watcher_new(int poll_ms, const WatchHooks *hooks, gpointer data)
{
    static GSourceFuncs funcs = {.dispatch = dispatch};
    static const WatchSetHooks watch_set_hooks = {.skips = skips, .watch = watch};

    Watcher *watcher = (Watcher *)g_source_new(&funcs, sizeof *watcher);
    watcher->hooks = *hooks;
    watcher->data = data;
    watcher->set = watch_set_new(&watch_set_hooks, watcher);
    watcher->poller =
        poller_new(poll_ms > 0 ? poll_ms : FALLBACK_POLL_MS, on_notice, hand_to_inotify, watcher);
    watcher->settler = settler_new();
    watcher->unwalked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (poll_ms <= 0) {
        watcher->inotify = backend_inotify_new(on_notice, watcher);
        if (watcher->inotify)
            g_source_add_unix_fd(&watcher->source, backend_inotify_fd(watcher->inotify), G_IO_IN);
        else
            watcher->warning = NO_INSTANCE;
    }
    g_source_attach(&watcher->source, NULL);
    schedule(watcher);
    return watcher;
}

void watcher_free(Watcher *watcher)
{
    g_source_destroy(&watcher->source);
    watch_set_free(watcher->set);
    g_clear_pointer(&watcher->inotify, backend_inotify_free);
    poller_free(watcher->poller);
    settler_free(watcher->settler);
    g_hash_table_unref(watcher->unwalked);
    g_source_unref(&watcher->source);
}

static void start_walk(Watcher *watcher)
{
    watcher->owes_ready = TRUE;
    g_source_set_ready_time(&watcher->source, 0);
}

void watcher_add_tree(Watcher *watcher, const char *dir)
{
    watch_set_add_tree(watcher->set, dir);
    start_walk(watcher);
}

void watcher_add_path(Watcher *watcher, const char *path)
{
    gint64 poll_due_us = poller_due_us(watcher->poller);
    watch_set_add_path(watcher->set, path);
    if (poller_due_us(watcher->poller) != poll_due_us)
        schedule(watcher);
}

void watcher_reconsider(Watcher *watcher)
{
    watch_set_revisit(watcher->set);
    start_walk(watcher);
}

gboolean watcher_is_pending(Watcher *watcher)
{
    poller_hurry(watcher->poller);
    gather(watcher);
    gboolean is_pending = has_changes(watcher) || poller_is_sweeping(watcher->poller);
    watcher->owes_changed |= is_pending;
    schedule(watcher);
    return is_pending;
}

void watcher_catch_up(Watcher *watcher)
{
    poller_start_over(watcher->poller);
    watcher_is_pending(watcher);
}
