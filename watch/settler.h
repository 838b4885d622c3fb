/* Decides when changed paths have settled. It does no I/O, and is told the time. */
#pragma once

#include "watch/notice.h"

enum {
    /* Vim, and editors like it, put the new file in place well within this. */
    SETTLE_REPLACE_US = 50 * 1000,
    /* A writer that keeps its file open is given up on after this much silence... */
    SETTLE_WRITER_SILENCE_US = 300 * 1000,
    /* ...and a path that never comes to rest is reported after this long. */
    SETTLE_PATH_LIMIT_US = 1000 * 1000,
    /* One save touches up to this many paths: the file, a temporary, a backup, a swap file, a
     * probe. More make a burst, which must pause for a step per further path, up to the gap. */
    SETTLE_SAVE_PATHS = 5,
    SETTLE_BURST_STEP_US = 1000,
    SETTLE_BURST_GAP_US = 20 * 1000,
    SETTLE_BURST_LIMIT_US = 250 * 1000,
    /* A lock can be stale, or held for as long as a commit message takes to write. */
    SETTLE_HOLD_LIMIT_US = 1000 * 1000,
    SETTLE_HOLD_RECHECK_US = 4 * 1000,
    /* To delete one large package takes less than this. */
    SETTLE_REMOVAL_GAP_US = 3 * 1000 * 1000,
};

typedef struct Settler Settler;

Settler *settler_new(void);
void settler_free(Settler *settler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settler, settler_free)

void settler_note(Settler *settler, const char *path, Notice notice, gint64 now_us);

/* Call it for every notice, wanted or not. From when an installed file that is wanted vanishes,
 * nothing settles until the removal is over: a run would write to the caches in node_modules, and
 * so make `rm -rf node_modules` fail. */
void settler_follow_removal(Settler *settler, const char *path, Notice notice, gboolean is_wanted,
                            gint64 now_us);

/* When settler_take is next worth calling, or G_MAXINT64 when no path is waiting. */
gint64 settler_due_us(const Settler *settler);

/* Whether a path is waiting that is worth waiting for. A file that is written without end, such as
 * a log, is not, though it is still reported from time to time. */
gboolean settler_is_settling(const Settler *settler);

/* The paths that have settled, sorted, and in *since_us the time of their first event. NULL when
 * there are none, or when they are kept back because is_held. The caller unrefs them. */
GPtrArray *settler_take(Settler *settler, gint64 now_us, gboolean is_held, gint64 *since_us);
