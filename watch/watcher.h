/* Tells which paths changed, once the changes have settled. It knows nothing of tests or git.
 * It lives on the default main context, and does not wake while nothing happens. Every hook is
 * required. `ready`, `changed` and `warn` come only from the main loop, and may call any function
 * here but watcher_free. */
#pragma once

#include <glib.h>

typedef struct Watcher Watcher;

typedef struct {
    /* Whether to stay out of a folder. */
    gboolean (*skips)(const char *dir, gpointer data);

    /* Whether to keep changes back for now. Asked before each batch, up to a bound. */
    gboolean (*holds)(gpointer data);

    /* Every folder of the trees added so far is watched, so they may now be listed. */
    void (*ready)(gpointer data);

    /* Absolute paths, each once, that may have been written, created or removed. A folder stands
     * for all beneath it, and "/" for everything. since_us is the monotonic time of the first
     * event. A file that is still being written, or is in the middle of being replaced, waits. */
    void (*changed)(const GPtrArray *paths, gint64 since_us, gpointer data);

    /* Something that the user should know, such as the setting to raise. */
    void (*warn)(const char *text, gpointer data);
} WatchHooks;

/* With a poll_ms above 0 it polls; it also does where inotify is refused. */
Watcher *watcher_new(int poll_ms, const WatchHooks *hooks, gpointer data);
void watcher_free(Watcher *watcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Watcher, watcher_free)

/* Watches dir and every folder beneath it that is not skipped. The walk takes short turns on the
 * main loop, and ends with `ready`. */
void watcher_add_tree(Watcher *watcher, const char *dir);

/* Watches one path from now on, though it be absent, skipped or outside every tree. For a folder,
 * its entries are reported too. It is cheap when the path is covered already. The caller adds both
 * a symlink and its target. */
void watcher_add_path(Watcher *watcher, const char *path);

/* Asks `skips` again for every folder, and ends with `ready`. */
void watcher_reconsider(Watcher *watcher);

/* Reads the events that are waiting. Returns whether changes are still to be reported, in which
 * case `changed` will be called, if only with no paths. */
gboolean watcher_is_pending(Watcher *watcher);

/* Once nothing is pending again, every change that was made before this call has been reported. The
 * kernel queues an inotify event within the write, so only polling has more to do for that. */
void watcher_catch_up(Watcher *watcher);
