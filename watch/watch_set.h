/* The folders that must be watched, and why: they lie in a tree, were asked for by path, or lead to
 * something that was. Since every folder on the way down from "/" is watched for the next name,
 * moves, deletions and replaced symlinks all show as a notice about an entry. */
#pragma once

#include "watch/notice.h"

typedef struct WatchSet WatchSet;

/* What is wanted of a folder. Each includes those before it. */
typedef enum {
    INTEREST_NONE,
    INTEREST_ROUTE, /* the coming and going of some entries */
    INTEREST_SOME,  /* writes to some entries */
    INTEREST_ALL,   /* all that happens to any entry */
} Interest;

typedef struct {
    gboolean (*skips)(const char *dir, gpointer data);

    /* Watch what dir leads to now, or stop at INTEREST_NONE. Below INTEREST_ALL it is called for
     * each name that matters; otherwise name is NULL. dir may be absent, or a file. */
    void (*watch)(const char *dir, const char *name, Interest interest, gpointer data);
} WatchSetHooks;

typedef enum {
    PATH_UNWANTED,
    PATH_WANTED,
    PATH_WANTED_AFTER_WALK, /* a folder, to be reported once all beneath it is watched */
} PathUse;

WatchSet *watch_set_new(const WatchSetHooks *hooks, gpointer data);
void watch_set_free(WatchSet *set);

/* A tree is watched as the walk reaches its folders; a path is watched on return. */
void watch_set_add_tree(WatchSet *set, const char *dir);
void watch_set_add_path(WatchSet *set, const char *path);

/* Has the walk visit everything again. */
void watch_set_revisit(WatchSet *set);

/* Takes in a notice about path, an entry of dir, and says whether it is to be reported. It only
 * plans the walk: no watch changes meanwhile. */
PathUse watch_set_notice(WatchSet *set, const char *dir, const char *path, Notice notice);

/* Goes on with the walk until about deadline_us. */
void watch_set_walk(WatchSet *set, gint64 deadline_us);
gboolean watch_set_is_walking(const WatchSet *set);
