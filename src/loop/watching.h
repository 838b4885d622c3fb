/* The loop's watch on the project: which folders it covers, and git's state for the header. */
#pragma once

#include "base/wakeup.h"
#include "event/publisher.h"
#include "scan/scan.h"

typedef struct Watching Watching;

typedef struct {
    /* As `changed` in watch/watcher.h, but without git's own files. */
    void (*saved)(const GPtrArray *paths, gint64 since_us, gpointer data);

    /* More folders are watched now, and files may have come into them before that. */
    void (*ready)(gpointer data);
    gpointer data;
} WatchingHooks;

/* config is borrowed until the first scan. With shows_git it keeps the branch and the dirty mark up
 * to date, and wakes wakeup when it has looked. */
Watching *watching_new(const Config *config, Git *git, gboolean shows_git, Publisher *publisher,
                       Wakeup *wakeup, const WatchingHooks *hooks);
void watching_free(Watching *watching);

/* scan is borrowed until the next call. The one before is still there during this one. */
void watching_take_scan(Watching *watching, const Scan *scan);

void watching_add_path(Watching *watching, const char *path);

/* The rules on what git ignores have changed. */
void watching_reconsider(Watching *watching);

/* From now on it watches the folders that git ignores too. */
void watching_cover_ignored(Watching *watching);

gboolean watching_is_ready(const Watching *watching);

/* Reads the events that are waiting. Returns whether `saved` has more to tell. */
gboolean watching_is_pending(Watching *watching);

/* As watcher_catch_up. */
void watching_catch_up(Watching *watching);

/* Whether perch itself writes path: its cache, a report, or the file behind its stdout. */
gboolean watching_is_own_output(const Watching *watching, const char *path);

void watching_refresh_git(Watching *watching);

/* NULL outside a repository. */
const char *watching_branch(const Watching *watching);
gboolean watching_is_dirty(const Watching *watching);

/* Its keys are the paths that may differ from HEAD. NULL until git has first been looked at. */
GHashTable *watching_uncommitted(const Watching *watching);

/* The branch, if HEAD has moved to another since the last call, or NULL. */
const char *watching_take_switch(Watching *watching);
